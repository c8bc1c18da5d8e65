package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/passmcp/passmcp-action/internal/judge/rubric"
	"github.com/passmcp/passmcp-action/runner/result"
)

var gradeColors = map[string]string{"A": "brightgreen", "B": "green", "C": "yellow", "D": "orange", "F": "red"}

// Badge writes the worst grade of a run in the shape that shields.io reads.
func Badge(w io.Writer, summary *result.Summary, label string) error {
	message, color := "not checked", "lightgrey"
	unscored := func(t result.TargetSummary) bool { return t.Score == nil }
	if len(summary.Targets) > 0 && !slices.ContainsFunc(summary.Targets, unscored) {
		worst := slices.MaxFunc(summary.Targets, func(a, b result.TargetSummary) int {
			return cmp.Or(cmp.Compare(a.Grade, b.Grade), cmp.Compare(*b.Score, *a.Score))
		})
		grade := worst.Grade
		color = gradeColors[grade]
		// A run that failed is never green, and never an A, which the summaries of the first release may hold.
		if summary.Gate.ExitCode != result.ExitPassed && grade <= rubric.BestFailingGrade {
			grade, color = rubric.BestFailingGrade, "yellow"
		}
		message = fmt.Sprintf("%d/100 %s", int(*worst.Score), grade)
	}
	return JSON(w, map[string]any{"schemaVersion": 1, "label": label, "message": message, "color": color})
}
