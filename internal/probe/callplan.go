package probe

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/mcp/schema"
	"github.com/passmcp/passmcp-action/internal/mcp/toolrisk"
	"github.com/passmcp/passmcp-action/internal/probe/probes"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/text/suggest"
)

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
func planCalls(sessions []connection) (record.CallPlan, map[string]toolrisk.Risk) {
	plan, risks := record.CallPlan{Called: []string{}, NotCalled: map[string]string{}}, map[string]toolrisk.Risk{}
	var names []string
	for _, c := range sessions {
		for _, tool := range c.known.Lists[mcp.Tools] {
			name := tool.Get("name").String()
			if _, seen := risks[name]; !seen {
				names = append(names, name)
			}
			risk, whyRisky := toolrisk.Of(tool)
			risks[name] = max(risks[name], risk)
			if reason := whyLeftOut(tool, c.Server.Settings.Calls); reason != "" {
				plan.NotCalled[name] = reason
			} else if flag := flagFor(risk, c.Server.Settings.Calls); flag != "" {
				if plan.NotCalled[name] = whyRisky + " (" + flag + " calls it)"; plan.AllowFlag == "" || risk == toolrisk.Mutating {
					plan.AllowFlag = flag
				}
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

func whyLeftOut(tool gjson.Result, calls settings.Calls) string {
	switch name := tool.Get("name").Str; {
	case name == "":
		return "it has no name"
	case slices.Contains(calls.Deny, name):
		return "--deny names it"
	case len(calls.Only) > 0 && !slices.Contains(calls.Only, name):
		return "--only does not name it"
	}
	return ""
}

// flagFor returns the flag that a call of this risk needs and the run lacks, if any.
func flagFor(risk toolrisk.Risk, calls settings.Calls) string {
	switch {
	case calls.AllowDestructive:
	case risk == toolrisk.Destructive:
		return "--allow-destructive"
	case risk == toolrisk.Mutating && !calls.AllowMutations:
		return "--allow-mutations"
	}
	return ""
}

// chooseCalls plans a session's calls. Of the tools that a newer session has called it repeats a few quick ones.
func chooseCalls(c connection, risks map[string]toolrisk.Risk, called map[string]*toolCall) (reading, changing []*toolCall) {
	var (
		chosen   []*toolCall
		calls    []probes.Call
		repeated int
		wanted   = c.Server.Settings.Calls
	)
	for _, tool := range c.known.Lists[mcp.Tools] {
		name := tool.Get("name").Str
		risk, allowed := risks[name]
		if !allowed {
			continue
		}
		if earlier := called[name]; earlier != nil {
			if earlier.client == c.Client || !earlier.IsRepeatable() || repeated == probes.MaxRepeatedInOlder {
				continue
			}
			repeated++
		}
		given := wanted.Arguments[name]
		arguments := schema.Arguments(tool.Get("inputSchema").Raw, schema.Recipe{Seed: wanted.Seed, FillOptional: wanted.FillOptional, Given: given})
		call := &toolCall{
			Call: probes.Call{Tool: tool, Risk: risk, Arguments: arguments}, client: c.Client, use: use{given: len(given) > 0, madeUp: len(arguments) > len(given)},
		}
		called[name], chosen, calls = call, append(chosen, call), append(calls, call.Call)
	}
	for i, q := range c.withCalls(calls).plan(probes.CallTool) {
		if chosen[i].request = q; chosen[i].Risk == toolrisk.ReadOnly {
			reading = append(reading, chosen[i])
		} else {
			changing = append(changing, chosen[i])
		}
	}
	return reading, changing
}
