package protocol_test

import (
	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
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
	ct.Case{ID: "protocol.invalid_params", Want: "minor", Bad: callOf("", fake.Reply{Result: fake.Text("OK")})},
)
