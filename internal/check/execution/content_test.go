package execution_test

import (
	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/mcp"
)

func onRead(reply fake.Reply) fake.Option {
	return fake.When(func(call *fake.Call) bool { return call.Params.Get("uri").Str == "shelf://hours" }, fake.Always(reply))
}

func contentsAt(uri string) fake.Reply {
	return fake.Reply{Result: fake.Object{"contents": []fake.Object{{"uri": uri, "text": "Nine to five."}}}}
}

// onPrompt gives a reply to prompts/get for a name, with or without its argument.
func onPrompt(name string, withGenre bool, reply fake.Reply) fake.Option {
	return fake.When(func(call *fake.Call) bool {
		return call.Method == "prompts/get" && (call.Params.Get("name").Str == "recommend") == (name == "recommend") &&
			call.Params.Get("arguments.genre").Exists() == withGenre
	}, fake.Always(reply))
}

var rendered = fake.Reply{Result: fake.JSON(`{"messages": [{"role": "user", "content": {"type": "text", "text": "Name a book."}}]}`)}

var _ = ct.Add(
	ct.Case{ID: "execution.resources", Name: "unknown", Want: "minor", Subject: "resource:shelf://hours", Bad: onRead(fake.Refuse(mcp.ResourceNotFound, "not found"))},
	ct.Case{ID: "execution.resources", Name: "upstream", Want: "warn", Bad: onRead(fake.Refuse(mcp.InternalError, "no database"))},
	ct.Case{ID: "execution.resources", Name: "empty", Want: "warn", Detail: "no contents", Bad: onRead(fake.Reply{Result: fake.Object{"contents": []any{}}})},
	ct.Case{ID: "execution.resources.uri", Want: "warn", Bad: onRead(contentsAt("shelf://hours2")), Good: onRead(contentsAt("shelf://hours/"))},
	ct.Case{ID: "execution.prompts", Name: "unserved", Want: "major", Bad: onPrompt("recommend", true, fake.Refuse(mcp.MethodNotFound, "no handler"))},
	ct.Case{ID: "execution.prompts", Name: "empty", Want: "warn", Bad: onPrompt("recommend", true, fake.Reply{Result: fake.Object{"messages": []any{}}})},
	ct.Case{ID: "execution.prompts", Name: "choosy", Want: "skip", Bad: onPrompt("recommend", true, fake.Refuse(mcp.InvalidParams, "unknown genre"))},
	ct.Case{ID: "execution.prompts.validation", Want: "warn", Detail: "genre was accepted", Bad: onPrompt("recommend", false, rendered)},
	ct.Case{
		ID: "execution.prompts.validation", Name: "default", Want: "info", Detail: "default of the official Python SDK",
		Bad: onPrompt("recommend", false, fake.Refuse(0, "Missing required arguments: {'genre'}")),
	},
	ct.Case{ID: "execution.prompts.validation", Name: "own", Want: "warn", Bad: onPrompt("recommend", false, fake.Refuse(0, "'genre'"))},
	ct.Case{ID: "execution.prompts.unknown", Name: "default", Want: "info", Detail: "Python SDK", Bad: onPrompt("another", false, fake.Refuse(0, "Unknown prompt: x"))},
	ct.Case{ID: "execution.prompts.unknown", Want: "warn", Detail: "accepted", Bad: onPrompt("another", false, rendered)},
)
