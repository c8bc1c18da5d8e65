// Package execution judges what happens when tools, resources and prompts are used.
package execution

import (
	"maps"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/settings"
	"github.com/passmcp/passmcp-action/runner/result"
)

var noCall = check.NotApplicable("no tool was called")

var _ = check.Declare(check.Check{
	ID: "execution.tools", Phase: settings.Execution,
	Title: "Read-only tools answer a valid call",
	Basis: check.Must(check.MCP(settings.Rev20251125, "server/tools#calling-tools")),
	Why:   "A tool that hangs or takes the server down stalls the agent that calls it.",
	Fix:   "Answer every call, and report a failure inside the tool as an isError result.",
	Run: func(r *check.Report) {
		check.Each(check.Probed(record.CallTool, noCall), judgeCall)(r)
		for _, plan := range record.CallPlanFact.All(r.Record) {
			for _, name := range slices.Sorted(maps.Keys(plan.Value.NotCalled)) {
				r.Skip(plan.Cite().About(record.Tools.Subject(name)), "not called: %s", plan.Value.NotCalled[name])
			}
		}
	},
})

func judgeCall(r *check.Report, e *record.Event) {
	switch {
	case e.Succeeded():
	case e.Failure != nil, e.Status >= 500, !e.Refused():
		r.Major(e, "a valid call got %s; expected a result", e.Outcome())
	case e.HasCode(record.MethodNotFound):
		r.Major(e, "a call to a listed tool got %s; expected a result", e.Outcome())
	default:
		r.Skip(e, "not exercised: made-up arguments got %s", e.Outcome())
	}
}

var _ = check.Declare(check.Check{
	ID: "execution.content", Phase: settings.Execution,
	Title: "Results match their output schema",
	Basis: check.Must(check.MCP(settings.Rev20251125, "server/tools#output-schema")), Revisions: check.Since(settings.Rev20250618),
	Why: "The official clients validate structuredContent, and throw away a result that does not match.",
	Fix: "Return structuredContent that matches outputSchema, or correct the schema.",
	Run: check.Each(check.Observed(record.ToolResultFact, check.NotApplicable("no tool with an output schema gave a result")),
		func(r *check.Report, call record.Noted[record.ToolResult]) {
			switch seen := call.Value; {
			case !seen.Structured:
				r.Major(call, "the tool has an outputSchema, but its result has no structuredContent")
			case seen.Unchecked != "":
				r.Skip(call, "the result was not validated: %s", seen.Unchecked)
			case seen.Mismatch != "":
				r.Major(call, "structuredContent fails outputSchema at %s", seen.Mismatch)
			}
		}),
})

var _ = check.Declare(check.Check{
	ID: "execution.validation", Phase: settings.Execution,
	Title: "Tools refuse a call that lacks a required argument",
	Basis: check.Must(check.MCP(settings.Rev20251125, "server/tools#security-considerations")),
	Why:   "Models leave arguments out. A tool that runs anyway acts on a value that nobody chose.",
	Fix:   "Validate arguments against inputSchema, or take the parameter out of required.",
	Run: check.Each(check.Probed(record.MissingArgument, check.NotApplicable("no tool that worked has a required argument")),
		func(r *check.Report, e *record.Event) {
			omitted, _ := record.OmittedFact.Get(e.Facts)
			check.Refusal{
				What: "a call without the required " + strings.TrimSpace(omitted), Expected: "an isError result or error -32602", IfAccepted: result.Minor,
				IsRight: func(e *record.Event) bool {
					return e.IsToolError() || e.HasCode(record.InvalidParams, record.HeaderMismatch)
				},
			}.Judge(r, e)
		}),
})
