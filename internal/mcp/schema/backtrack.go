package schema

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

const (
	// maxRepeat is how much of a counted repeat is kept, since more copies of it add no new kind of path.
	maxRepeat = 8
	// maxSteps bounds the search in one pattern, and maxStepsInAll in a catalogue.
	maxSteps      = 50_000
	maxStepsInAll = 5_000_000
)

// Backtracking analyses the patterns of one catalogue, with a bound on the work for them all.
type Backtracking struct{ steps int }

// IsExponential reports whether a backtracking engine can take time exponential in the input. That is so when the
// pattern's automaton has two ways from a state back to itself on the same text, and can still fail afterwards.
// The pattern is never run. decided is false if it is too large, or has a back-reference or the like.
func (b *Backtracking) IsExponential(pattern string) (found, decided bool) {
	if !repeatsGroup().MatchString(pattern) {
		return false, true
	}
	if b.steps += len(pattern); len(pattern) > maxAnalysed || b.steps > maxStepsInAll {
		return false, false
	}
	program := compileForAnalysis(pattern)
	if program == nil {
		return false, false
	}
	a := &automaton{program: program, moves: map[uint32]*moves{}}
	defer func() { b.steps += len(program.Inst) + a.steps }()
	for pc, inst := range program.Inst {
		if state := uint32(pc); reads(inst) && !a.after(state).accepts && a.returnsTwoWays(state) { //nolint:gosec // the pattern is short
			return true, true
		}
		if a.steps > maxSteps {
			return false, false
		}
	}
	return false, true
}

var repeatsGroup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\)([*+]|\{\d+,\})`) })

func compileForAnalysis(pattern string) *syntax.Prog {
	rewritten := inGoSyntax(pattern)
	parsed, err := syntax.Parse(rewritten, syntax.Perl)
	if err != nil || rewritten == "" {
		return nil
	}
	shortenRepeats(parsed)
	program, _ := syntax.Compile(parsed.Simplify()) // what parses compiles
	return program
}

// inGoSyntax rewrites a pattern so that Go's parser keeps its ambiguity: it would merge plain groups and like
// alternatives. It is empty where a lookaround in a group might be what rules the ambiguity out.
func inGoSyntax(pattern string) string {
	var out strings.Builder
	depth, inLookaround := 0, false
	for _, t := range tokenize(pattern) {
		text := string(t)
		switch {
		case t.isLookaround() && depth > 0 && !inLookaround:
			return ""
		case text[0] == '(':
			depth, inLookaround, text = depth+1, inLookaround || t.isLookaround(), "("
		case text == ")":
			depth--
		case text == "|":
			text = "()|"
		}
		if !inLookaround {
			out.WriteString(text)
		}
		inLookaround = inLookaround && depth > 0
	}
	return out.String()
}

func shortenRepeats(re *syntax.Regexp) {
	// Engines refuse an empty round of a loop, so (a*)* behaves as (a+)*.
	if (re.Op == syntax.OpStar || re.Op == syntax.OpPlus) && re.Sub[0].Op == syntax.OpCapture && re.Sub[0].Sub[0].Op == syntax.OpStar {
		re.Sub[0].Sub[0].Op = syntax.OpPlus
	}
	if re.Op == syntax.OpRepeat {
		optional := re.Max - re.Min
		if re.Min = min(re.Min, maxRepeat); re.Max >= 0 {
			re.Max = re.Min + min(optional, 2)
		}
	}
	for _, sub := range re.Sub {
		shortenRepeats(sub)
	}
}

func reads(inst syntax.Inst) bool { return len(inst.Rune) > 0 }

// automaton has a state for each instruction that reads a character.
type automaton struct {
	program *syntax.Prog
	moves   map[uint32]*moves
	steps   int
}

// moves is what may follow a state.
type moves struct {
	// next holds a state twice if two ways lead to it.
	next []uint32
	// accepts reports that the match may end here, whatever text follows.
	accepts bool
}

func (a *automaton) after(state uint32) *moves {
	if known := a.moves[state]; known != nil {
		return known
	}
	found := &moves{}
	visits, onPath := map[uint32]int{}, map[uint32]bool{}
	var visit func(pc uint32, asserted bool)
	visit = func(pc uint32, asserted bool) {
		if a.steps++; a.steps > maxSteps || onPath[pc] || visits[pc] == 2 {
			return
		}
		visits[pc]++
		onPath[pc] = true
		switch inst := a.program.Inst[pc]; {
		case reads(inst):
			found.next = append(found.next, pc)
		case inst.Op == syntax.InstMatch:
			found.accepts = found.accepts || !asserted
		case inst.Op == syntax.InstAlt:
			visit(inst.Out, asserted)
			visit(inst.Arg, asserted)
		case inst.Op != syntax.InstFail:
			visit(inst.Out, asserted || inst.Op == syntax.InstEmptyWidth)
		}
		onPath[pc] = false
	}
	visit(a.program.Inst[state].Out, false)
	a.moves[state] = found
	return found
}

// returnsTwoWays walks two copies of the automaton over the same text, from a state until they part and meet there again.
func (a *automaton) returnsTwoWays(state uint32) bool {
	type pair struct {
		left, right uint32
		parted      bool
	}
	queue, seen := []pair{{state, state, false}}, map[pair]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		for i, left := range a.after(at.left).next {
			for j, right := range a.after(at.right).next {
				if a.steps++; a.steps > maxSteps {
					return false
				}
				if next := (pair{left, right, at.parted || i != j}); !seen[next] && a.overlap(left, right) {
					seen[next], queue = true, append(queue, next)
				}
			}
		}
	}
	return seen[pair{state, state, true}]
}

// overlap reports whether two states read a character in common. If so, one of them reads an end of the other's ranges.
func (a *automaton) overlap(left, right uint32) bool {
	l, r := &a.program.Inst[left], &a.program.Inst[right]
	return slices.ContainsFunc(l.Rune, r.MatchRune) || slices.ContainsFunc(r.Rune, l.MatchRune)
}
