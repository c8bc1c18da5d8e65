package render

import (
	"fmt"
	"slices"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/runner/result"
)

// mostApart is how many findings of a grouped check are shown one by one, by their status. Failures always are.
var mostApart = map[result.Status]int{result.Warn: check.MostWarningsApart, result.Info: 1}

// Grouped returns findings as reports for people show them: the many warnings or notes of a check that declares itself
// grouped become one entry that names and counts them. New and suppressed ones are kept apart from the rest.
func Grouped(findings []result.Finding, comparison *result.Comparison) []result.Finding {
	type key struct {
		id                string
		status            result.Status
		isNew, suppressed bool
	}
	fresh := map[string]bool{}
	if comparison != nil {
		for _, fingerprint := range comparison.New {
			fresh[fingerprint] = true
		}
	}
	keyOf := func(f result.Finding) key { return key{f.ID, f.Status, fresh[f.Fingerprint], f.Suppressed != nil} }
	groups := map[key][]result.Finding{}
	for _, f := range findings {
		if f.Subject != "" && mostApart[f.Status] > 0 && check.ByID(f.ID).Grouped {
			groups[keyOf(f)] = append(groups[keyOf(f)], f)
		}
	}
	var shown []result.Finding
	done := map[key]bool{}
	for _, f := range findings {
		switch k := keyOf(f); {
		case f.Subject == "" || len(groups[k]) <= mostApart[f.Status]:
			shown = append(shown, f)
		case !done[k]:
			done[k], shown = true, append(shown, asOne(groups[k]))
		}
	}
	return shown
}

func asOne(group []result.Finding) result.Finding {
	one := group[0]
	var others []string
	for _, f := range group[1:] {
		one.Points, others = one.Points+f.Points, append(others, f.Subject)
	}
	slices.Sort(others)
	one.Subject, one.Detail = "", fmt.Sprintf("%s: %s; likewise %s (%d in all)", one.Subject, one.Detail, check.Some(slices.Compact(others)), len(group))
	return one
}

// passedAndNoted returns the findings of a report that are neither defects nor skips.
func passedAndNoted(report *result.Report) []result.Finding {
	return Grouped(slices.DeleteFunc(report.Findings(), func(f result.Finding) bool { return f.Status != result.Pass && f.Status != result.Info }), nil)
}
