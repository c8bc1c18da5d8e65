// Package protocol judges how a server answers valid and invalid messages.
package protocol

import (
	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/settings"
	"github.com/passmcp/passmcp-action/runner/result"
)

var notAnswering = check.Unchecked("the server did not answer a valid request")

var _ = check.Declare(check.Check{
	ID: "protocol.ping", Phase: settings.Protocol,
	Title: "The server answers a liveness call",
	Basis: check.Must(check.MCP(settings.Rev20251125, "basic/utilities/ping#behavior-requirements")),
	Why:   "Clients drop a connection whose ping fails.",
	Fix:   "Answer ping with an empty result; on 2026-07-28, answer server/discover every time.",
	Run: check.Each(check.Probed(record.Liveness, check.NoSession), func(r *check.Report, e *record.Event) {
		if !e.HasResult() {
			r.Major(e, "%s got %s; expected a result", e.RPC.Method, e.Outcome())
			return
		}
		r.Pass(e, "%s got a result", e.RPC.Method)
	}),
})

var _ = check.Declare(check.Check{
	ID: "protocol.id_echo", Phase: settings.Protocol,
	Title: "A reply carries the id of its request",
	Basis: check.Must(check.JSONRPC("response_object")),
	Why:   "A client matches replies by id, and waits for ever on one that it cannot match.",
	Fix:   "Copy the request's id into the reply unchanged, be it a string or a number.",
	Run: check.Each(check.Probed(record.IDEcho, notAnswering), func(r *check.Report, e *record.Event) {
		switch id := e.Reply().Get("id"); {
		case e.Refused() && r.Event(e.Control).Refused() && id.Raw != string(e.RPC.ID):
			r.Skip(e, "the request was refused whatever its id")
		case !e.Reply().Exists():
			r.Major(e, "a request with the id %s got %s; expected a reply", e.RPC.ID, e.Outcome())
		case !id.Exists():
			r.Major(e, "the reply has no id; expected %s", e.RPC.ID)
		case id.Raw != string(e.RPC.ID):
			r.Major(e, "the reply has the id %s; expected %s", record.Excerpt(id.Raw, 60), e.RPC.ID)
		}
	}),
})

var _ = check.Declare(check.Check{
	ID: "protocol.unknown_method", Phase: settings.Protocol,
	Title: "An unknown method is refused",
	Basis: check.Must(check.JSONRPC("error_object")),
	Why:   "Clients try newer methods and fall back on -32601.",
	Fix:   "Answer a method that you do not have with error -32601.",
	Run: check.Each(check.Probed(record.UnknownMethod, notAnswering), check.Refusal{
		What: "a method that does not exist", Expected: "error -32601", IsRight: check.WithCode(record.MethodNotFound), IfAccepted: result.Minor,
	}.Judge),
})

var _ = check.Declare(check.Check{
	ID: "protocol.malformed_json", Phase: settings.Protocol,
	Title: "Malformed JSON is refused, and survived",
	Basis: check.Must(check.JSONRPC("error_object")),
	Why:   "One damaged message must neither pass for a valid one nor take the server down.",
	Fix:   "Answer what does not parse with error -32700, over HTTP with status 400, and go on serving.",
	Run: check.Each(check.Probed(record.MalformedJSON, check.Unchecked("no connection could be spared for it")), func(r *check.Report, e *record.Event) {
		fence := fenceOf(r, e)
		switch {
		case fence != nil && fence.Failed(record.Closed) && r.Target.IsStdio():
			// The official Go SDK does this by default.
			r.Warn(e.Cite().And(fence), "after a line of malformed JSON %s; expected it to go on serving", fence.Failure.Message)
		case fence != nil && fence.Failed(record.TimedOut, record.Closed):
			r.Major(e.Cite().And(fence), "a valid request after malformed JSON got %s; expected a reply", fence.Outcome())
		case fence != nil && !e.Reply().Exists() && e.Status < 400:
			r.Info(e.Cite().And(fence), "malformed JSON got no answer and the server went on, as the official SDKs do")
		default:
			check.Refusal{
				What: "malformed JSON", Expected: "error -32700 or HTTP 400", IfAccepted: result.Minor,
				IsRight: func(e *record.Event) bool { return e.Status == 400 || e.HasCode(record.ParseError) },
			}.Judge(r, e)
		}
	}),
})

// fenceOf returns the valid request that was sent behind an invalid frame, or nil.
func fenceOf(r *check.Report, frame *record.Event) *record.Event {
	for _, fence := range r.Labelled(record.Fence) {
		if fence.Control == frame.Seq {
			return fence
		}
	}
	return nil
}
