package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/passmcp/passmcp-action/internal/text/escape"
	"github.com/passmcp/passmcp-action/internal/text/excerpt"
	"github.com/passmcp/passmcp-action/runner/result"
)

const (
	maxDiffLines = 12
	maxDiffWidth = 400
)

// loadsIn says whether a client takes the tools, or what stops it.
func loadsIn(client result.Client) string {
	if client.Loads || len(client.Obstacles) == 0 {
		return "loads"
	}
	var obstacles []string
	for _, obstacle := range client.Obstacles {
		obstacles = append(obstacles, fmt.Sprintf("%s (%s)", cmp.Or(obstacle.Subject, "the list as a whole"), obstacle.Check))
	}
	text := "stopped by " + excerpt.List(obstacles, 1)
	if !client.Obstacles[0].Confirmed {
		return "may be " + text + ", by an unconfirmed limit"
	}
	return text
}

// tokenCost is empty for a server without tools.
func tokenCost(catalog result.Catalog) string {
	if catalog.Tokens.Estimate == 0 {
		return ""
	}
	text := fmt.Sprintf("%s, an estimated %d tokens", plural(len(catalog.Tools), "tool"), catalog.Tokens.Estimate)
	if change := catalog.Tokens.Change; change != nil {
		text += fmt.Sprintf(" (%+d from the baseline)", *change)
	}
	return text
}

func aboutChange(change result.Change) string {
	text := cmp.Or(change.Summary, change.Kind)
	if change.Breaking && !strings.Contains(text, "break") {
		text += "; this may break existing callers"
	}
	return text
}

func shortDiff(change result.Change) []string {
	var lines []string
	for i, line := range change.Diff {
		if i == maxDiffLines {
			return append(lines, fmt.Sprintf("… and %d more lines", len(change.Diff)-i))
		}
		lines = append(lines, excerpt.Of(line, maxDiffWidth))
	}
	return lines
}

func catalogueSections(report *result.Report) []section {
	changes := section{Title: "Catalogue changes"}
	for _, change := range report.Catalog.Changes {
		entry := "- " + escape.Code(excerpt.Of(change.Subject, 120)) + ": " + escape.Markdown(excerpt.Of(aboutChange(change), maxCell))
		if diff := shortDiff(change); len(diff) > 0 {
			entry += "\n" + escape.Block("diff", "  ", diff)
		}
		changes.Lines = append(changes.Lines, entry)
	}
	clients := section{Title: "Clients", Header: "| Client | Tools |\n|---|---|"}
	if cost := tokenCost(report.Catalog); cost != "" {
		clients.Header = cost + ".\n\n" + clients.Header
	}
	for _, client := range report.Catalog.Clients {
		clients.Lines = append(clients.Lines, fmt.Sprintf("| %s | %s |", escape.Markdown(client.Title), escape.Markdown(excerpt.Of(loadsIn(client), maxCell))))
	}
	return []section{changes, clients}
}

func (t *terminal) catalogue(catalog result.Catalog) {
	if len(catalog.Changes) > 0 {
		t.line("\n%s", t.paint(bold, "Catalogue changes"))
	}
	for _, change := range catalog.Changes {
		t.line("  %s: %s", t.paint(bold, change.Subject), t.paint("", aboutChange(change)))
		for _, line := range shortDiff(change) {
			t.line("    %s", t.paint(map[string]string{"- ": red, "+ ": green}[line[:min(2, len(line))]], line))
		}
	}
	if len(catalog.Clients) == 0 {
		return
	}
	t.line("\n%s  %s", t.paint(bold, "Clients"), t.paint(dim, tokenCost(catalog)))
	var loading []string
	for _, client := range catalog.Clients {
		if client.Loads {
			loading = append(loading, client.Title)
		} else {
			t.line("  %s: %s", t.paint("", client.Title), t.paint(yellow, loadsIn(client)))
		}
	}
	if len(loading) > 0 {
		t.line("  %s: loads", t.paint("", strings.Join(loading, ", ")))
	}
}
