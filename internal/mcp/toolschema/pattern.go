package toolschema

import (
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/dlclark/regexp2"
)

const (
	matchLimit      = time.Second
	maxPatternBytes = 8 << 10
)

// pattern is an ECMA-262 regular expression, compiled on first use. One that cannot be used abandons only the
// validations that need it.
type pattern struct {
	source   string
	compiled func() *regexp2.Regexp
}

func newPattern(source string) *pattern {
	return &pattern{source, sync.OnceValue(func() *regexp2.Regexp {
		if len(source) > maxPatternBytes {
			return nil
		}
		compiled, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
		if err != nil {
			return nil
		}
		compiled.MatchTimeout = matchLimit
		return compiled
	})}
}

func (p *pattern) String() string { return p.source }

func (p *pattern) match(text string) (bool, error) {
	if p.compiled() == nil {
		return false, errPattern
	}
	matched, err := p.compiled().MatchString(text)
	if err != nil {
		return false, errTooSlow // regexp2's own error quotes the text
	}
	return matched, nil
}

// MatchString is called by the validator.
func (p *pattern) MatchString(text string) bool {
	matched, err := p.match(text)
	if err != nil {
		panic(abandon{err})
	}
	return matched
}

// outline parses the pattern less its lookarounds, which Go cannot read. What is made from it must be matched again.
func (p *pattern) outline() (*syntax.Regexp, error) {
	var (
		kept    strings.Builder
		depth   int // of groups within a lookaround
		inClass bool
	)
	for rest := p.source; rest != ""; {
		token, size := nextToken(rest)
		dropped := depth > 0
		switch {
		case inClass || token == "[":
			inClass = token != "]"
		case token == "(" && (dropped || opensLookaround(rest)):
			depth, dropped = depth+1, true
		case token == ")" && dropped:
			depth--
		}
		if rest = rest[size:]; !dropped {
			kept.WriteString(token)
		}
	}
	return syntax.Parse(kept.String(), syntax.Perl)
}

// nextToken returns the first byte or escape of a pattern in Go's spelling, and the length that it had.
func nextToken(rest string) (string, int) {
	if rest[0] != '\\' || len(rest) == 1 {
		return rest[:1], 1
	}
	if rest[1] == 'u' && len(rest) >= 6 {
		if _, err := strconv.ParseUint(rest[2:6], 16, 16); err == nil {
			return `\x{` + rest[2:6] + "}", 6
		}
	}
	return rest[:2], 2
}

func opensLookaround(rest string) bool {
	return strings.HasPrefix(rest, "(?=") || strings.HasPrefix(rest, "(?!") || strings.HasPrefix(rest, "(?<=") || strings.HasPrefix(rest, "(?<!")
}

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
