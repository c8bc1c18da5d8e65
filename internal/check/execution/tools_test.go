package execution_test

import (
	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
)

var _ = ct.Add(
	ct.Case{
		ID: "execution.tools", Want: "major", Subject: "tool:find_book", Detail: "timed out", BadRig: ct.Impatient,
		Bad: fake.When(func(call *fake.Call) bool { return call.Params.Get("name").Str == "find_book" }, fake.Hang),
	},
	ct.Case{ID: "execution.content", Name: "missing", Want: "major", Detail: "no structuredContent", Bad: fake.Returning(fake.Text("Shelf 7"))},
	ct.Case{
		ID: "execution.content", Name: "mismatch", Want: "major", Detail: "/properties/shelf/type", On: []ct.Setup{ct.HTTP, ct.StatelessStdio},
		Bad: fake.Returning(fake.Structured(fake.Object{"shelf": "seven"})), Good: fake.Returning(fake.Structured(fake.Object{"shelf": 7, "row": 2})),
	},
	ct.Case{ID: "execution.validation", Want: "minor", Detail: "title", Bad: func(s *fake.Server) { s.Tools[0].Unvalidated = true }},
)
