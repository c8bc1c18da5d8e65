package probe

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/passmcp/passmcp-action/internal/observe"
	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	toolsAtOnce = 8
	// slowCall is the time from which a tool is not called a second time.
	slowCall = time.Second
)

// toolCall is a tool with the arguments that it is called with.
type toolCall struct {
	tool      gjson.Result
	arguments object
	first     reply
}

func (t toolCall) request(label record.Label) request {
	name := t.tool.Get("name").String()
	return request{label: label, method: "tools/call", subject: record.Tools.Subject(name), params: object{"name": name, "arguments": t.arguments}}
}

// probeExecution calls the tools that are safe to call.
func (r *run) probeExecution() error {
	c := r.sessions[0]
	calls := r.planCalls(c.listed[record.Tools])
	var group errgroup.Group
	group.SetLimit(toolsAtOnce)
	for i := range calls {
		group.Go(func() error { return c.exercise(&calls[i]) })
	}
	err := group.Wait()
	r.answered = slices.DeleteFunc(calls, func(call toolCall) bool { return !call.first.Succeeded() })
	return err
}

func (r *run) planCalls(tools []gjson.Result) []toolCall {
	var calls []toolCall
	plan := record.CallPlan{Called: []string{}, NotCalled: map[string]string{}}
	// A name that is listed twice is called only if every entry allows it.
	for _, tool := range tools {
		if reason := r.whyNotCall(tool); reason != "" {
			plan.NotCalled[tool.Get("name").String()] = reason
		}
	}
	planned := map[string]bool{}
	for _, tool := range tools {
		name := tool.Get("name").String()
		if plan.NotCalled[name] != "" || planned[name] {
			continue
		}
		arguments := observe.Arguments(tool.Get("inputSchema"))
		for parameter, value := range r.settings.Calls.Arguments[name] {
			arguments[parameter] = value
		}
		planned[name], plan.Called, calls = true, append(plan.Called, name), append(calls, toolCall{tool: tool, arguments: arguments})
	}
	note(r, record.CallPlanFact, plan)
	return calls
}

func (r *run) whyNotCall(tool gjson.Result) string {
	switch name, calls := tool.Get("name").String(), r.settings.Calls; {
	case slices.Contains(calls.Deny, name):
		return "--deny names it"
	case len(calls.Only) > 0 && !slices.Contains(calls.Only, name):
		return "--only does not name it"
	case tool.Get("execution.taskSupport").String() == "required":
		return "it runs only as a task"
	}
	return observe.WhyNotReadOnly(tool)
}

func (c *client) exercise(call *toolCall) error {
	call.first = c.send(call.request(record.CallTool))
	if call.first.Status == http.StatusUnauthorized {
		return c.run.whyDenied(call.first)
	}
	if !call.first.Succeeded() {
		return nil
	}
	if schema := call.tool.Get("outputSchema"); schema.IsObject() {
		record.ToolResultFact.Set(&call.first.Facts, observe.ToolResult(schema, call.first.result()))
	}
	if omitted := firstNeeded(call.tool.Get("inputSchema")); omitted != "" && call.first.Timings.Total < slowCall {
		lacking := toolCall{tool: call.tool, arguments: maps.Clone(call.arguments)}
		delete(lacking.arguments, omitted)
		q := lacking.request(record.MissingArgument)
		q.control = call.first.Event
		record.OmittedFact.Set(&c.send(q).Facts, omitted)
	}
	return nil
}

// firstNeeded returns a required parameter that has no default, which schema libraries would fill in.
func firstNeeded(schema gjson.Result) string {
	properties := schema.Get("properties").Map()
	for _, name := range schema.Get("required").Array() {
		if !properties[name.String()].Get("default").Exists() {
			return name.String()
		}
	}
	return ""
}
