package handshake_test

import (
	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
)

var _ = ct.Add(
	ct.Case{ID: "handshake.server_info", Name: "name", Want: "minor", Bad: func(s *fake.Server) { s.Info["name"] = "" }},
	ct.Case{ID: "handshake.server_info", Name: "version", Want: "warn", Bad: func(s *fake.Server) { s.Info["version"] = "" }, On: []ct.Setup{ct.HTTP, ct.StatelessHTTP}},
	ct.Case{ID: "handshake.instructions", Want: "info", Bad: func(s *fake.Server) { s.Instructions = "" }},
)
