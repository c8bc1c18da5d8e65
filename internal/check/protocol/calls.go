package protocol

import (
	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/settings"
	"github.com/passmcp/passmcp-action/runner/result"
)

var noTools = check.NotApplicable("the server declares no tools")

var _ = check.Declare(check.Check{
	ID: "protocol.unknown_tool", Phase: settings.Protocol,
	Title: "A call to an unknown tool is refused",
	Basis: check.Unsafe(check.MCP(settings.Rev20251125, "server/tools#error-handling")),
	Why:   "A model that misspells a tool's name would be told that its action succeeded.",
	Fix:   "Answer with error -32602.",
	Run: check.Each(check.Probed(record.UnknownTool, noTools), check.Refusal{
		What: "a call to a tool that does not exist", Expected: "error -32602 or an isError result", IfAccepted: result.Major,
		IsRight: func(e *record.Event) bool { return e.Reply().Exists() && e.Status < 500 },
	}.Judge),
})

var _ = check.Declare(check.Check{
	ID: "protocol.invalid_params", Phase: settings.Protocol,
	Title: "A tool call with no name is refused",
	Basis: check.Must(check.JSONRPC("error_object")),
	Why:   "A server that runs a request without checking its shape does something that nobody asked for.",
	Fix:   "Check the parameters of each request, and answer bad ones with error -32602.",
	Run: check.Each(check.Probed(record.NamelessCall, noTools), check.Refusal{
		What: "tools/call with no name", Expected: "error -32602", IfAccepted: result.Minor,
		// On 2026-07-28 the Mcp-Name header is missing too.
		IsRight: check.WithCode(record.InvalidParams, record.HeaderMismatch),
	}.Judge),
})
