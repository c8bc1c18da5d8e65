package execution

import (
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/probes"
	"github.com/passmcp/passmcp-action/internal/record"
)

// mayAskForInput are the methods that may be answered with input_required.
var mayAskForInput = []string{"tools/call", "resources/read", "prompts/get"}

var inputRequests check.Source[record.Noted[record.InputRequired]] = func(e *check.Evidence) ([]record.Noted[record.InputRequired], check.Absence) {
	var all []record.Noted[record.InputRequired]
	for _, event := range e.Events {
		if asked, ok := record.InputRequiredFact.In(event); ok && event.Kind == record.Exchange {
			all = append(all, record.Noted[record.InputRequired]{Event: event, Value: asked})
		}
	}
	return all, check.NotApplicable("the server asked for no input")
}

var _ = check.Declare(check.Check{
	ID: "protocol.mrtr", Phase: settings.Execution,
	Title: "A result that asks for input can be answered",
	Basis: check.Must(check.MCP(mcp.Rev20260728, "basic/patterns/mrtr#server-requirements-basic-workflow")), Revisions: mcp.With(mcp.InputRequired),
	Why: "A client cannot go on with a result that asks for nothing, or for something that it does not have.",
	Fix: "Give inputRequests or requestState. Ask only for what the request's clientCapabilities declare, and else answer error -32021.",
	Run: check.Each(inputRequests.From(probes.CallTool, probes.ReadResource, probes.GetPrompt), func(r *check.Report, asked record.Noted[record.InputRequired]) {
		method, needs := asked.Event.RPC.Method, asked.Value.Needs
		declared := asked.Event.Request.Parsed().Get(`params._meta.io\.modelcontextprotocol/clientCapabilities`).Map()
		switch {
		case !slices.Contains(mayAskForInput, method):
			r.Major(asked, "%s got input_required, which only %s may", method, strings.Join(mayAskForInput, ", "))
		case len(needs) == 0 && !asked.Value.HasState:
			r.Major(asked, "an input_required result has neither inputRequests nor requestState")
		}
		for _, need := range needs {
			if need == "" {
				r.Major(asked, "inputRequests has an entry that is no request for elicitation, sampling or roots")
			} else if !declared[need].Exists() {
				r.Major(asked, "inputRequests needs %s, which the client did not declare; expected error -32021", need)
			}
		}
	}),
})
