// Package compat finds legal MCP that a model client refuses. Such a finding warns and costs nothing, unless the user
// names that client.
package compat

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/runner/result"
)

// refusal is something in a catalogue, with the limits that it breaks.
type refusal struct {
	record.Citation
	seen   string
	limits []limit
	// defaultOf is the SDK that writes this of itself, if one does.
	defaultOf check.SDK
}

// isRequired reports whether the user named a client that refuses it.
func (f refusal) isRequired(e *check.Evidence) bool {
	return slices.ContainsFunc(f.limits, func(l limit) bool { return slices.Contains(e.Settings.Catalog.Clients, l.name) })
}

// isNote reports an SDK's default that no client is confirmed to refuse, and that the user has not asked about.
func (f refusal) isNote(e *check.Evidence) bool {
	return f.defaultOf != "" && !f.isRequired(e) && !slices.ContainsFunc(f.limits, func(l limit) bool { return l.confirmed })
}

// findings collects what one rule finds.
type findings struct {
	*check.Evidence
	refusals []refusal
	// note is what a pass says.
	note string
}

func (f *findings) refuse(at record.Citer, limits []limit, format string, args ...any) {
	f.refuseDefault("", at, limits, format, args...)
}

func (f *findings) refuseDefault(of check.SDK, at record.Citer, limits []limit, format string, args ...any) {
	if len(limits) > 0 {
		f.refusals = append(f.refusals, refusal{at.Cite(), fmt.Sprintf(format, args...), limits, of})
	}
}

// rule finds the refusals that one check reports.
type rule struct {
	id   string
	find func(*check.Evidence) *findings
}

// rules is filled while the package initialises.
var rules []rule

func addRule(id string, find func(*findings)) rule {
	rules = append(rules, rule{id, check.Memo(func(e *check.Evidence) *findings {
		found := &findings{Evidence: e}
		find(found)
		return found
	})})
	return rules[len(rules)-1]
}

// declare adds a check whose basis is the source of a limit.
func declare(c check.Check, basis limit, find func(*findings)) *check.Check {
	own := addRule(c.ID, find)
	c.Phase, c.Basis = settings.Catalog, check.Client(check.Reference{Section: basis.title + ", as known in " + tableDate, URL: basis.source})
	c.Grouped, c.Free = true, true
	c.Run = func(r *check.Report) {
		tools, absence := check.Tools(r.Evidence)
		switch found := own.find(r.Evidence); {
		case len(tools) == 0:
			r.Absent(absence)
		case len(found.refusals) == 0:
			r.Pass(tools[0].Page, "%s", cmp.Or(found.note, fmt.Sprintf("%d examined", len(tools))))
		default:
			check.Each(func(*check.Evidence) ([]refusal, check.Absence) { return found.refusals, absence }, judge)(r)
		}
	}
	return check.Declare(c)
}

func eachTool(find func(*findings, check.ParsedTool)) func(*findings) {
	return func(f *findings) {
		tools, _ := check.ParsedTools(f.Evidence)
		for _, tool := range tools {
			find(f, tool)
		}
	}
}

func judge(r *check.Report, found refusal) {
	switch detail := found.seen + "; " + refusedBy(found.limits); {
	case found.isRequired(r.Evidence):
		r.Major(found, "%s", detail)
	case found.isNote(r.Evidence):
		r.Default(found.defaultOf, found, "%s", detail)
	default:
		r.Warn(found, "%s", detail)
	}
}

// refusedBy names the clients, and says "may" of those whose vendor has not confirmed the limit.
func refusedBy(limits []limit) string {
	titles := map[bool][]string{}
	for _, l := range limits {
		titles[l.confirmed] = append(titles[l.confirmed], l.title)
	}
	var clauses []string
	if sure := titles[true]; sure != nil {
		clauses = append(clauses, "refused by "+strings.Join(sure, ", "))
	}
	if unsure := titles[false]; unsure != nil {
		clauses = append(clauses, "may be refused by "+strings.Join(unsure, ", ")+" (unconfirmed)")
	}
	return strings.Join(clauses, ", and ")
}

// Matrix says for each client whether it loads the tools. It is nil if there are none.
func Matrix(e *check.Evidence) []result.Client {
	if tools, _ := check.Tools(e); len(tools) == 0 {
		return nil
	}
	obstacles := map[client][]result.Obstacle{}
	for _, r := range rules {
		for _, found := range r.find(e).refusals {
			if found.isNote(e) {
				continue
			}
			for _, l := range found.limits {
				obstacles[l.client] = append(obstacles[l.client], result.Obstacle{Subject: found.Subject, Check: r.id, Confirmed: l.confirmed})
			}
		}
	}
	var matrix []result.Client
	for _, c := range clients {
		slices.SortFunc(obstacles[c], func(a, b result.Obstacle) int {
			return cmp.Or(cmp.Compare(doubt(a), doubt(b)), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Check, b.Check))
		})
		matrix = append(matrix, result.Client{
			Name: c.name, Title: c.title, Loads: len(obstacles[c]) == 0, Required: slices.Contains(e.Settings.Catalog.Clients, c.name),
			Obstacles: slices.Compact(obstacles[c]),
		})
	}
	return matrix
}

func doubt(o result.Obstacle) int {
	if o.Confirmed {
		return 0
	}
	return 1
}
