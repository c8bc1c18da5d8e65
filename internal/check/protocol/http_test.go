package protocol_test

import (
	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
)

func anyOrigin(s *fake.Server) { s.AnyOrigin = true }

var _ = ct.Add(
	ct.Case{ID: "protocol.origin", Name: "local", Want: "major", Bad: anyOrigin, On: []ct.Setup{ct.HTTP, ct.StatelessHTTP, ct.DualHTTP, ct.SSE}},
	ct.Case{
		ID: "protocol.origin", Name: "to-be-public", Want: "warn", Bad: anyOrigin,
		BadRig: func(r *ct.Rig) { r.Target.Settings.Posture.Public, r.Target.Settings.Posture.NoLogin = true, true },
	},
	ct.Case{ID: "protocol.bogus_session", Want: "warn", Bad: func(s *fake.Server) { s.AnySession = true }},
	ct.Case{
		ID: "protocol.routing_headers", Want: "major", On: []ct.Setup{ct.StatelessHTTP, ct.DualHTTP},
		Bad: fake.On("server/discover", func(call *fake.Call, next func() fake.Reply) fake.Reply {
			call.Header.Set("Mcp-Method", call.Method)
			return next()
		}),
	},
)
