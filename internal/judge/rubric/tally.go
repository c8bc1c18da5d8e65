package rubric

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/runner/result"
)

// Defects returns the warnings and failures, worst first.
func Defects(findings []result.Finding) []result.Finding {
	defects := slices.DeleteFunc(slices.Clone(findings), func(f result.Finding) bool { return !IsDefect(f) })
	slices.SortStableFunc(defects, func(a, b result.Finding) int { return cmp.Compare(Rank(b), Rank(a)) })
	return defects
}

// Tally counts defects in words, as in "2 major failures, 1 warning". It is empty if there are none.
func Tally(findings []result.Finding) string {
	counts := map[string]int{}
	for _, f := range findings {
		counts[Level(f)]++
	}
	var parts []string
	for _, level := range [][2]string{{"critical", "critical failure"}, {"major", "major failure"}, {"minor", "minor failure"}, {"warn", "warning"}} {
		if count := counts[level[0]]; count == 1 {
			parts = append(parts, "1 "+level[1])
		} else if count > 1 {
			parts = append(parts, fmt.Sprintf("%d %ss", count, level[1]))
		}
	}
	return strings.Join(parts, ", ")
}
