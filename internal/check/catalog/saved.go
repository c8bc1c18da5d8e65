package catalog

import (
	"strings"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/record"
)

var _ = check.Declare(check.Check{
	ID: "catalog.saved_shape", Phase: settings.Catalog,
	Title: "The items of a saved list fit the schema of their revision",
	Basis: check.Must(check.MCP(mcp.Rev20251125, "basic#schema")),
	Why:   "Clients throw away a whole list for one member of the wrong type. On a live server, protocol.message_shape reports this.",
	Fix:   "Give the member the type that the schema names. Leave an optional member out instead of sending null.",
	Run: func(r *check.Report) {
		if r.Settings.Mode != settings.Lint {
			r.Absent(check.NotApplicable("the lists come from a server"))
			return
		}
		for _, list := range mcp.Lists {
			for _, page := range r.Labelled(record.LabelOf(list)) {
				judgeSavedPage(r, list, page)
			}
		}
	},
})

func judgeSavedPage(r *check.Report, list mcp.List, page *record.Event) {
	r.Pass(page, "")
	items := page.Result().Get(list.Member).Array()
	faults, _ := record.ShapeFact.Get(page.Received[0].Facts)
	for _, fault := range faults {
		member, isInItem := strings.CutPrefix(fault.Path, "result."+list.Member+"[].")
		if !isInItem || member == "annotations.priority" || fault.Item >= len(items) {
			continue
		}
		item := page.Cite().About(list.Subject(items[fault.Item].Get(list.Key).Str))
		// Programs that save a list often write null for what the server left out.
		if fault.Seen == "null" {
			r.Warn(item, "%s is null; expected %s", member, fault.Expected)
		} else {
			r.Minor(item, "%s is %s; expected %s", member, fault.Seen, fault.Expected)
		}
	}
}
