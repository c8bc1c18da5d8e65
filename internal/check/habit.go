package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/text/excerpt"
	"github.com/passmcp/passmcp-action/runner/result"
)

const (
	// maxApart is how many items get a warning each from a check of a habit.
	maxApart = 5
	maxNamed = 12
)

// Habit is Each for what a server tends to do in every item or none. Where it warns of many items, or notes more
// than one, they become one finding that names them, so that they do not bury the rest. Failures stay apart.
func Habit[T record.Citer](source Source[T], judge func(*Report, T)) func(*Report) {
	return func(r *Report) {
		Each(source, judge)(r)
		r.fold(result.Warn, maxApart)
		r.fold(result.Info, 1)
	}
}

func (r *Report) fold(status result.Status, most int) {
	matches := func(v *Verdict) bool { return v.status == status && v.citation.Subject != "" }
	subjects := map[string]bool{}
	for _, v := range r.verdicts {
		if matches(v) {
			subjects[v.citation.Subject] = true
		}
	}
	if len(subjects) <= most {
		return
	}
	first := r.verdicts[slices.IndexFunc(r.verdicts, matches)]
	delete(subjects, first.citation.Subject)
	first.detail = fmt.Sprintf("%s: %s; likewise %s", first.citation.Subject, first.detail, Some(slices.Sorted(maps.Keys(subjects))))
	first.citation.Subject = ""
	r.verdicts = slices.DeleteFunc(r.verdicts, matches)
}

// Some joins the first few of a list of names, and counts the rest.
func Some(names []string) string { return excerpt.List(names, maxNamed) }
