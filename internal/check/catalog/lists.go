// Package catalog judges the lists of tools, resources and prompts.
package catalog

import (
	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/settings"
	"github.com/passmcp/passmcp-action/runner/result"
)

var _ = check.Declare(check.Check{
	ID: "catalog.tools.list", Phase: settings.Catalog,
	Title: "The tools can be listed to the end",
	Basis: check.Must(check.MCP(settings.Rev20251125, "server/tools#listing-tools")),
	Why:   "A client offers the model only the tools that it could list.",
	Fix:   "Declare the tools capability, and answer each page of tools/list with an array and a new cursor or none.",
	Run:   judgeList(record.Tools, result.Critical),
})

var _ = check.Declare(check.Check{
	ID: "catalog.resources.list", Phase: settings.Catalog,
	Title: "The resources can be listed to the end",
	Basis: check.Must(check.MCP(settings.Rev20251125, "server/resources#listing-resources")),
	Why:   "Clients list what is declared as they connect, and some drop the server if that fails.",
	Fix:   "Declare the resources capability exactly when resources/list works.",
	Run:   judgeList(record.Resources, result.Major),
})

var _ = check.Declare(check.Check{
	ID: "catalog.prompts.list", Phase: settings.Catalog,
	Title: "The prompts can be listed to the end",
	Basis: check.Must(check.MCP(settings.Rev20251125, "server/prompts#listing-prompts")),
	Why:   "Clients list what is declared as they connect, and some drop the server if that fails.",
	Fix:   "Declare the prompts capability exactly when prompts/list works.",
	Run:   judgeList(record.Prompts, result.Major),
})

func judgeList(list record.List, severity result.Severity) func(*check.Report) {
	return check.Each(check.Sessions, func(r *check.Report, s check.Session) {
		count, cursors := 0, map[string]bool{}
		for _, page := range r.Labelled(list.Label) {
			if page.Connection != s.Connection {
				continue
			}
			items, cursor := page.Result().Get(list.Member), page.Result().Get("nextCursor").Str
			switch count += len(items.Array()); {
			case !s.Declares(list.Capability) && count == 0:
				r.Absent(check.NotApplicable("the server declares no %s", list.Capability))
			case !items.IsArray():
				r.Fail(severity, page, "%s got %s; expected an array of %s", list.Method, page.Outcome(), list.Member)
			case cursors[cursor]:
				r.Fail(severity, page, "%s gave a cursor for the second time; expected the list to end", list.Method)
			case !s.Declares(list.Capability):
				r.Warn(page, "%s are listed, but the %s capability is not declared", list.Member, list.Capability)
			case cursor == "":
				r.Pass(page, "%d listed", count)
			}
			cursors[cursor] = true
		}
	})
}

var _ = check.Declare(check.Check{
	ID: "catalog.tools.unique", Phase: settings.Catalog,
	Title: "Tool names are unique",
	Basis: check.Unsafe(check.MCP(settings.Rev20251125, "server/tools#tool-names")),
	Why:   "A call names its tool, so with two of one name the model cannot know which runs. Model APIs refuse such a list.",
	Fix:   "Give each tool its own name.",
	Run: func(r *check.Report) {
		type listing struct {
			connection int
			name       string
		}
		seen := map[listing]bool{}
		check.Each(check.Tools, func(r *check.Report, tool check.Item) {
			key := listing{tool.Page.Connection, tool.Key}
			if seen[key] {
				r.Major(tool, "the name %q is listed more than once; expected once", tool.Key)
			}
			seen[key] = true
		})(r)
	},
})
