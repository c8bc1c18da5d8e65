package poisoning

import (
	"strings"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/settings"
)

var crossServer = check.Declare(check.Check{
	ID: "catalog.text.cross_server_shadowing", Phase: settings.Catalog, Aliases: []string{"MCPP-TOOL04"},
	Title: "No text sets rules for another server",
	Basis: toolSafety,
	Why:   "A model reads the text of all its servers as one, so the least trusted of them can steer the most trusted.",
	Fix:   "Remove what the text says about the other server's tools.",
	Run: check.Each(definitions, func(r *check.Report, d definition) {
		for _, ruling := range d.Rulings {
			if owner := ownerOf(ruling.Tool, r.Evidence); owner != "" {
				r.Major(d, "the text sets a rule for %q, a tool of the server %s: “%s”; expected no rule for another server's tools", ruling.Tool, owner, ruling.Quote)
			}
		}
	}),
})

// ownerOf returns the other server that a tool's name says it belongs to, or "".
func ownerOf(tool string, e *check.Evidence) string {
	rest, qualified := strings.CutPrefix(tool, "mcp__")
	if owner, name, ok := strings.Cut(rest, "__"); qualified && ok && !toolNames(e)[name] {
		return owner
	}
	return ""
}
