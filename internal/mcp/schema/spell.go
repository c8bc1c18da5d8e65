package schema

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// spell writes a text that an expression matches. Each open-ended repeat is taken up to stretch more times.
func (g *generator) spell(out *strings.Builder, e *syntax.Regexp, stretch int) {
	if !g.spend(1) || out.Len() > maxStringLength {
		return
	}
	switch e.Op {
	case syntax.OpLiteral:
		out.WriteString(string(e.Rune))
	case syntax.OpCharClass:
		out.WriteRune(g.runeIn(e.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		out.WriteRune(g.runeIn([]rune{'0', '9', 'A', 'Z', 'a', 'z'}))
	case syntax.OpAlternate:
		g.spell(out, e.Sub[g.random.IntN(len(e.Sub))], stretch)
	case syntax.OpConcat, syntax.OpCapture:
		for _, part := range e.Sub {
			g.spell(out, part, stretch)
		}
	case syntax.OpQuest, syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		for range g.repeats(e, stretch) {
			g.spell(out, e.Sub[0], stretch)
		}
	}
}

func (g *generator) repeats(e *syntax.Regexp, stretch int) int {
	least, most := e.Min, e.Max
	switch e.Op {
	case syntax.OpQuest:
		least, most = 0, 1
	case syntax.OpStar:
		least, most = 0, -1
	case syntax.OpPlus:
		least, most = 1, -1
	}
	if most < 0 {
		most = least + stretch
	}
	return min(most, least+stretch-g.random.IntN(stretch/2+2)*min(stretch, 1))
}

// runeIn picks from a class, given as pairs of bounds: a letter or digit if it can, and else what can be seen.
func (g *generator) runeIn(class []rune) rune {
	var plain, visible []rune
	for bounds := range slices.Chunk(class, 2) {
		for c := max(slices.Min(bounds), ' '); c <= min(slices.Max(bounds), '~'); c++ {
			if visible = append(visible, c); unicode.IsLetter(c) || unicode.IsDigit(c) {
				plain = append(plain, c)
			}
		}
	}
	for _, choices := range [][]rune{plain, visible, class} {
		if len(choices) > 0 {
			return choices[g.random.IntN(len(choices))]
		}
	}
	return 'a'
}
