package probe

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/mcp/toolrisk"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/text/suggest"
)

// maxRepeatedInOlder bounds the tools, the resources and the prompts that a dual server's older session uses again.
const maxRepeatedInOlder = 5

// probeExecution uses what the server lists. What only reads comes first, so that no change of ours bears on it.
func (r *run) probeExecution() error {
	plan, risks := r.planCalls()
	planned := r.add(&record.Event{Kind: record.Note, Label: record.Label(record.CallPlanFact)})
	defer func() { record.CallPlanFact.Set(&planned.Facts, plan) }()
	if err := whyMisnamed(r.settings.Calls, plan.Listed()); err != nil {
		plan.HoldBack("the settings name a tool that the server does not list")
		return err
	}

	var (
		used    []*usage
		called  = map[string]*toolCall{}
		changes []*toolCall
	)
	for i, c := range r.sessions {
		c.probeUtilities()
		read, unread := c.useContent(i > 0)
		reading, changing := c.chooseCalls(risks, called)
		c.callBeside(reading)
		c.probeCalls(reading, i > 0)
		if i == 0 {
			plan.Unread, r.answered = unread, answered(reading)
		}
		used, changes = append(used, read...), append(changes, changing...)
		for _, call := range reading {
			used = append(used, &call.usage)
		}
	}
	slices.SortStableFunc(changes, func(a, b *toolCall) int { return cmp.Compare(a.risk, b.risk) })
	for _, call := range changes {
		call.make()
		used = append(used, &call.usage)
	}
	return cmp.Or(r.noteUses(used), r.whyCallsRefused(used))
}

// whyMisnamed names a tool that was asked for and is not listed. A name that several targets share may be another's,
// unless that leaves --only with nothing to call here.
func whyMisnamed(calls settings.Calls, listed []string) error {
	isListed := func(name string) bool { return slices.Contains(listed, name) }
	for _, name := range calls.Only {
		if !isListed(name) && (!slices.Contains(calls.Shared, name) || !slices.ContainsFunc(calls.Only, isListed)) {
			return fmt.Errorf("--only names the tool %q, which the server does not list%s", name, suggest.Hint(name, listed))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(calls.Arguments)) {
		if !isListed(name) && !slices.Contains(calls.Shared, name) {
			return fmt.Errorf("arguments are given for the tool %q, which the server does not list%s", name, suggest.Hint(name, listed))
		}
	}
	return nil
}

// planCalls returns the risk of each tool that may be called. Of a name that is listed twice the worst entry counts.
func (r *run) planCalls() (record.CallPlan, map[string]toolrisk.Risk) {
	plan, risks := record.CallPlan{Called: []string{}, NotCalled: map[string]string{}}, map[string]toolrisk.Risk{}
	var names []string
	for _, c := range r.sessions {
		for _, tool := range c.listed[mcp.Tools] {
			name := tool.Get("name").String()
			if _, seen := risks[name]; !seen {
				names = append(names, name)
			}
			risk, reason := c.whyNotCall(tool)
			if risks[name] = max(risks[name], risk); reason != "" {
				plan.NotCalled[name] = reason
			}
		}
	}
	for _, name := range names {
		if plan.NotCalled[name] == "" {
			plan.Called = append(plan.Called, name)
		} else {
			delete(risks, name)
		}
	}
	return plan, risks
}

func (c *client) whyNotCall(tool gjson.Result) (toolrisk.Risk, string) {
	risk, reason := toolrisk.Of(tool)
	switch name, calls := tool.Get("name"), c.run.settings.Calls; {
	case name.Str == "":
		return risk, "it has no name"
	case slices.Contains(calls.Deny, name.Str):
		return risk, "--deny names it"
	case len(calls.Only) > 0 && !slices.Contains(calls.Only, name.Str):
		return risk, "--only does not name it"
	case risk == toolrisk.Destructive && !calls.AllowDestructive:
		return risk, reason + " (--allow-destructive calls it)"
	case risk == toolrisk.Mutating && !calls.AllowDestructive && !calls.AllowMutations:
		return risk, reason + " (--allow-mutations calls it)"
	}
	return risk, ""
}

// chooseCalls picks this session's calls. Of the tools that a newer session has called it repeats a few quick ones.
func (c *client) chooseCalls(risks map[string]toolrisk.Risk, called map[string]*toolCall) (reading, changing []*toolCall) {
	repeated := 0
	for _, tool := range c.listed[mcp.Tools] {
		name := tool.Get("name").Str
		risk, allowed := risks[name]
		if earlier := called[name]; !allowed || earlier != nil && (earlier.client == c || !earlier.isRepeatable() || repeated == maxRepeatedInOlder) {
			continue
		} else if earlier != nil {
			repeated++
		}
		call := &toolCall{client: c, tool: tool, risk: risk}
		if called[name] = call; risk == toolrisk.ReadOnly {
			reading = append(reading, call)
		} else {
			changing = append(changing, call)
		}
	}
	return reading, changing
}

func answered(calls []*toolCall) []toolCall {
	var worked []toolCall
	for _, call := range calls {
		if call.isDirect() {
			worked = append(worked, *call)
		}
	}
	return worked
}

// noteUses writes down how each use ended. A token that is refused now leaves the rest unchecked.
func (r *run) noteUses(used []*usage) (err error) {
	for _, u := range used {
		if u.first.Event == nil {
			continue
		}
		record.UseFact.Set(&u.first.Facts, record.Use{Last: u.last.Seq, Ended: u.ended.UTC(), Done: u.isDone(), Given: u.given, MadeUp: u.madeUp, Behind: u.behind})
		if err == nil && u.last.Status == http.StatusUnauthorized {
			err = r.whyDenied(u.last)
		}
	}
	return err
}

// isOver reports whether nothing more can be learnt from the client.
func (c *client) isOver() bool {
	h := c.watcher()
	return c.run.ctx.Err() != nil || h != nil && h.isLost()
}
