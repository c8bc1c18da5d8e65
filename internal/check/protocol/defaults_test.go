package protocol_test

import (
	"net/http"
	"strings"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/mcp"
)

const (
	ofTypeScript = "default of the official TypeScript SDK 1.x"
	ofPython     = "default of the official Python SDK"
	ofGo         = "default of the official Go SDK"
)

var (
	likeGo = onUnknownMethod(func(_ *fake.Call, next func() fake.Reply) fake.Reply {
		reply := next()
		reply.Error.Message = `method not found: "passmcp/no-such-method"`
		return reply
	})
	undecoded = rewriting(func(r *http.Request) { r.Header.Set("Mcp-Name", strings.TrimPrefix(r.Header.Get("Mcp-Name"), "=")) })
)

func onTask(message string) fake.Option {
	return fake.When(func(call *fake.Call) bool { return call.Params.Get("task").Exists() }, fake.Always(fake.Refuse(mcp.InternalError, message)))
}

// The same fault in other words, or on another SDK, is the author's: those twins are here or beside their checks.
var _ = ct.Add(
	ct.Case{
		ID: "protocol.invalid_params", Name: "default", Want: "info", Detail: ofTypeScript,
		Bad: callOf("", fake.Refuse(mcp.InternalError, `[{"code": "invalid_type", "path": ["params", "name"]}]`)),
	},
	ct.Case{ID: "protocol.invalid_params", Name: "own", Want: "warn", Bad: callOf("", fake.Refuse(mcp.InternalError, "Cannot read properties of undefined"))},
	ct.Case{ID: "protocol.tasks.ignored", Name: "default", Want: "info", Detail: ofTypeScript, Bad: onTask("Server does not support task creation (required for tools/list)")},
	ct.Case{ID: "protocol.tasks.ignored", Name: "own", Want: "warn", Bad: onTask("unknown parameter")},
	ct.Case{
		ID: "protocol.unknown_method", Name: "default", Want: "info", Detail: ofPython,
		Bad: onUnknownMethod(fake.Always(fake.Refuse(mcp.InvalidParams, "Invalid request parameters"))),
	},
	ct.Case{ID: "protocol.malformed_json", Name: "default", Want: "info", Detail: ofGo, On: []ct.Setup{ct.Stdio}, Bad: fake.With(likeGo, onMalformed(exit)), Good: likeGo},
	ct.Case{ID: "protocol.missing_session", Name: "default", Want: "info", Detail: ofGo, Bad: fake.With(likeGo, inLastSession), Good: likeGo},
	ct.Case{ID: "protocol.routing_headers", Name: "default", Want: "info", Detail: ofGo, On: statelessHTTP[:1], Bad: fake.With(likeGo, undecoded)},
	ct.Case{
		ID: "protocol.routing_headers", Name: "default that breaks a client", Want: "warn", On: statelessHTTP[:1],
		Bad: fake.With(likeGo, undecoded, ct.OtherTool(`{"name": "prêter"}`)), Also: []string{"compat.tool_names", "catalog.tools.names"},
	},
)
