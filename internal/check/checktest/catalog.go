package checktest

import (
	"slices"
	"testing"

	"github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/runner/result"
)

// OtherTool lists a second tool that nothing calls. members replace those of a faultless definition, and a null removes one.
func OtherTool(members string) fakeserver.Option {
	return func(s *fakeserver.Server) {
		other := fakeserver.New(fakeserver.EditTool(`{"name": "lend_book", "title": "Lend a book", "description": "Lends a book to a reader for three weeks.",
			"annotations": {"readOnlyHint": false, "destructiveHint": false}}`), fakeserver.EditTool(members))
		s.Tools = append(s.Tools, other.Tools[0])
	}
}

// Parameter is OtherTool with one optional parameter, named days.
func Parameter(schema string) fakeserver.Option {
	return OtherTool(`{"inputSchema": {"type": "object", "properties": {"days": ` + schema + `}}}`)
}

// Listing keeps a run to the catalog phase.
func Listing(r *Rig) { r.Target.Settings.Phases = []settings.Phase{settings.Catalog} }

// Saved puts a saved list in the place of the server.
func Saved(list string) func(*Rig) {
	return func(r *Rig) {
		r.T.Helper()
		Listing(r)
		r.Target.Settings.Mode = settings.Lint
		file, err := target.ParseSaved("tools.json", list, r.Target.Settings)
		if err != nil {
			r.T.Fatal(err)
		}
		r.Target.Saved, r.Target.Source = file.Saved, file.Source
	}
}

// Lint judges a saved list.
func Lint(t testing.TB, list string, expected settings.Expectations) *result.Report {
	t.Helper()
	r := &Rig{T: t, Target: &target.Target{Name: "tools", Settings: settings.Default()}}
	r.Target.Settings.Catalog = expected
	Saved(list)(r)
	return r.Report()
}

// Of returns the findings of one check.
func Of(report *result.Report, id string) []result.Finding {
	return slices.DeleteFunc(report.Findings(), func(f result.Finding) bool { return f.ID != id })
}
