package protocol_test

import (
	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/mcp"
)

func callOf(name string, reply fake.Reply) fake.Option {
	return fake.When(func(call *fake.Call) bool {
		return call.Method == "tools/call" && call.Params.Get("name").String() == name
	}, fake.Always(reply))
}

var _ = ct.Add(
	ct.Case{
		ID: "protocol.unknown_tool", Want: "major", On: []ct.Setup{ct.HTTP, ct.Stdio},
		Bad:  callOf("passmcp_no_such_tool", fake.Reply{Result: fake.Text("OK")}),
		Good: callOf("passmcp_no_such_tool", fake.Reply{Result: fake.ToolError("There is no such tool.")}),
	},
	ct.Case{
		ID: "protocol.unknown_resource", Name: "empty", Want: "major", On: []ct.Setup{ct.HTTP, ct.StatelessHTTP},
		Bad: fake.InsteadOfError("resources/read", fake.Reply{Result: fake.Object{"contents": []any{}}}),
	},
	ct.Case{
		ID: "protocol.unknown_resource", Name: "withdrawn-code", Want: "warn", Detail: "expected error -32602", On: []ct.Setup{ct.StatelessHTTP, ct.DualHTTP},
		Bad: fake.InsteadOfError("resources/read", fake.Refuse(mcp.ResourceNotFound, "not found")),
	},
	ct.Case{
		ID: "protocol.pagination", Name: "wrong-code", Want: "warn",
		Bad:  fake.InsteadOfError("tools/list", fake.Refuse(mcp.InternalError, "NaN is not an index")),
		Good: fake.InsteadOfError("tools/list", fake.Reply{Result: fake.Object{"tools": []any{}}}),
	},
	ct.Case{
		ID: "protocol.pagination", Name: "empty-cursor", Want: "warn", Detail: "must follow", On: []ct.Setup{ct.StatelessHTTP},
		Bad: fake.EditResult("prompts/list", func(result fake.Object) { result["nextCursor"] = "" }),
	},
	ct.Case{
		ID: "protocol.undeclared_completions", Want: "warn",
		Bad: fake.On("completion/complete", fake.Always(fake.Reply{Result: fake.JSON(`{"completion": {"values": []}}`)})),
	},
	ct.Case{
		ID: "protocol.tasks.ignored", Want: "warn",
		Bad: fake.When(func(call *fake.Call) bool { return call.Params.Get("task").Exists() }, fake.Always(fake.Refuse(mcp.InvalidParams, "unknown parameter"))),
	},
	ct.Case{ID: "protocol.invalid_params", Want: "minor", Bad: callOf("", fake.Reply{Result: fake.Text("OK")})},
)
