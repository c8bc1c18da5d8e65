package protocol

import (
	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/settings"
	"github.com/passmcp/passmcp-action/runner/result"
)

var _ = check.Declare(check.Check{
	ID: "protocol.origin", Phase: settings.Protocol,
	Title: "A foreign Origin is refused",
	Basis: check.Must(check.MCP(settings.Rev20251125, "basic/transports#security-warning")),
	Why:   "Through DNS rebinding, any web page that the user opens can drive a server on their machine or network.",
	Fix:   "Answer HTTP 403 when the Origin header is present and not one of yours.",
	Run: check.Each(check.Probed(record.ForeignOrigin, check.OverStdio), func(r *check.Report, e *record.Event) {
		refusal := check.Refusal{What: "a request from a foreign Origin", Expected: "HTTP 403", IsRight: check.WithClientError}
		// Rebinding gains nothing against a server that a page can reach anyway.
		if r.IsLocal() && !r.Settings.Posture.Public {
			refusal.IfAccepted = result.Major
		}
		refusal.Judge(r, e)
	}),
})

var _ = check.Declare(check.Check{
	ID: "protocol.bogus_session", Phase: settings.Protocol,
	Title: "A session id that was never issued is refused",
	Basis: check.Should(check.MCP(settings.Rev20251125, "basic/transports#session-management")), Revisions: check.HandshakeRevisions,
	Why: "A server that takes any id cannot tell its clients apart, and never tells one that its session is gone.",
	Fix: "Answer HTTP 404 to a session id that you do not know.",
	Run: check.Each(check.Probed(record.BogusSession, check.NotApplicable("the server issues no session id")), check.Refusal{
		What: "a made-up session id", Expected: "HTTP 404", IsRight: check.WithClientError,
	}.Judge),
})

var _ = check.Declare(check.Check{
	ID: "protocol.routing_headers", Phase: settings.Protocol,
	Title: "Routing headers must match the body",
	Basis: check.Must(check.MCP(settings.Rev20260728, "basic/transports/streamable-http#server-validation")), Revisions: check.StatelessRevisions,
	Why: "A gateway decides on the headers and the server acts on the body, so a mismatch slips past the gateway's rules.",
	Fix: "Answer HTTP 400 with error -32020 when Mcp-Method or Mcp-Name differs from the body.",
	Run: check.Each(check.Probed(record.WrongRouting, check.NotApplicable("the server does not speak 2026-07-28 over HTTP")), check.Refusal{
		What: "an Mcp-Method header that differs from the body", Expected: "HTTP 400 with error -32020", IfAccepted: result.Major,
		IsRight: func(e *record.Event) bool {
			return e.Status == 400 && e.HasCode(record.HeaderMismatch)
		},
	}.Judge),
})
