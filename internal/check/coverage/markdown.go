package coverage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/mcp"
)

const introduction = `# Coverage of the MCP specification

<!-- Generated from internal/check/coverage by: go test ./internal/check/coverage -update -->

Each row is a MUST or SHOULD that binds a server, or a few that stand or fall together, with the checks that cover it or
the reason why none does. The rows are a model's reading of the five revisions, in its own words. Rules for clients,
intermediaries and custom transports are left out. A check covers a rule on what a run sees: a tool that is not called
shows nothing. ` + "`passmcp checks show ID`" + ` explains a check.

`

// Markdown returns docs/spec-coverage.md.
func Markdown() string {
	var page strings.Builder
	page.WriteString(introduction + "| Standing | MUST | SHOULD |\n|---|---:|---:|\n")
	for _, s := range []standing{checked, hidden, unprovoked, unsafe, open} {
		fmt.Fprintf(&page, "| %s | %d | %d |\n", s, count(s, "MUST"), count(s, "SHOULD"))
	}
	for _, t := range topics() {
		fmt.Fprintf(&page, "\n## %s\n\nSee [%s](%s).\n\n| Level | Revisions | Requirement | Covered by |\n|---|---|---|---|\n", t.title, t.page.Section, t.page.URL)
		for _, r := range t.requirements {
			fmt.Fprintf(&page, "| %s | %s | %s | %s |\n", r.level, span(r.revisions), r.text, r.cover())
		}
	}
	return page.String()
}

func count(s standing, level string) (n int) {
	for _, t := range topics() {
		for _, r := range t.requirements {
			if r.standing == s && r.level == level {
				n++
			}
		}
	}
	return n
}

func span(revisions []string) string {
	switch first, last := slices.Min(revisions), slices.Max(revisions); {
	case len(revisions) == len(mcp.Revisions):
		return "all"
	case first == last:
		return first
	case last == mcp.Newest():
		return "from " + first
	default:
		return first + " to " + last
	}
}

func (r requirement) cover() string {
	if r.standing == checked {
		return "`" + strings.Join(r.checks, "`, `") + "`"
	}
	return fmt.Sprintf("*%s:* %s", r.standing, r.why)
}
