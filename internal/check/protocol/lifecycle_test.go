package protocol_test

import (
	"net/http"
	"strings"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/mcp"
)

func onUnknownOffer(hook fake.Hook) fake.Option {
	return fake.When(func(call *fake.Call) bool { return call.Params.Get("protocolVersion").Str == "1999-01-01" }, hook)
}

func agreeingOn(revision string) fake.Option {
	return onUnknownOffer(func(_ *fake.Call, next func() fake.Reply) fake.Reply {
		reply := next()
		reply.Result["protocolVersion"] = revision
		return reply
	})
}

func onNotification(prefix string, hook fake.Hook) fake.Option {
	return fake.When(func(call *fake.Call) bool { return strings.HasPrefix(call.Method, "notifications/"+prefix) }, hook)
}

var handshakeTransports = []ct.Setup{ct.HTTP, ct.SSE, ct.Stdio}

var _ = ct.Add(
	ct.Case{
		ID: "protocol.version_negotiation", Name: "echoes", Want: "minor", On: handshakeTransports,
		Bad: agreeingOn("1999-01-01"), Good: onUnknownOffer(fake.Always(fake.Refuse(mcp.InvalidParams, "unsupported protocol version"))),
	},
	ct.Case{ID: "protocol.version_negotiation", Name: "oldest", Want: "warn", Bad: agreeingOn(mcp.Rev20250618)},
	ct.Case{ID: "protocol.version_negotiation", Name: "exits", Want: "major", Detail: "exit status 1", Bad: onUnknownOffer(exit), On: []ct.Setup{ct.Stdio}},
	ct.Case{ID: "protocol.notification_ack", Name: "status", Want: "minor", Detail: "HTTP 204", Bad: onNotification("init", fake.Always(fake.Reply{Status: http.StatusNoContent}))},
	ct.Case{
		ID: "protocol.notification_ack", Name: "refused", Want: "major",
		Bad:  onNotification("init", fake.Always(fake.Reply{Status: http.StatusBadRequest})),
		Good: onNotification("passmcp", fake.Always(fake.Reply{Status: http.StatusBadRequest})),
	},
	// The stray reply must not be taken for that of the next request.
	ct.Case{
		ID: "protocol.notification_ack", Name: "answered", Want: "minor", Detail: "expected no reply", On: []ct.Setup{ct.HTTP, ct.Stdio},
		Bad: fake.With(onNotification("init", noSuchMethod), onNotification("passmcp", noSuchMethod)),
	},
)

var noSuchMethod = fake.Always(fake.Refuse(mcp.MethodNotFound, "no such method"))
