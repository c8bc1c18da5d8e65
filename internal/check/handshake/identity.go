package handshake

import (
	"unicode/utf8"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
)

var _ = check.Declare(check.Check{
	ID: "handshake.server_info", Phase: settings.Handshake,
	Title: "The server gives its name and version",
	Basis: check.Must(check.MCP(mcp.Rev20251125, "basic/lifecycle#initialization")),
	Why:   "Clients show the name to users, and the version tells which build a fault is in.",
	Fix:   "Set a name and a version where the server is created.",
	Run: check.Each(check.Sessions, func(r *check.Report, s check.Session) {
		switch name, version := s.ServerInfo().Get("name").String(), s.ServerInfo().Get("version").String(); {
		case name == "" && !mcp.Stateless.In(s.Revision):
			r.Minor(s, "serverInfo has no name; expected a name and a version")
		case name == "":
			r.Warn(s, "_meta has no serverInfo with a name; expected a name and a version")
		case version == "":
			r.Warn(s, "serverInfo has no version; expected one")
		default:
			r.Pass(s, "%s %s", name, version)
		}
	}),
})

var _ = check.Declare(check.Check{
	ID: "handshake.instructions", Phase: settings.Handshake,
	Title: "The server says how to use it",
	Basis: check.Advice(check.MCP(mcp.Rev20251125, "basic/lifecycle#initialization")),
	Why:   "Instructions tell a model how the tools work together.",
	Fix:   "Give the server a few sentences of instructions.",
	Run: check.Each(check.Sessions, func(r *check.Report, s check.Session) {
		if length := utf8.RuneCountInString(s.Answer.Result().Get("instructions").String()); length > 0 {
			r.Pass(s, "%d characters of instructions", length)
			return
		}
		r.Info(s, "the server gives no instructions, which are optional")
	}),
})
