package catalog_test

import (
	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/mcp"
)

const countBooks = `{"name": "count_books", "title": "Count books", "description": "Says how many books the library has.",
	"inputSchema": {"type": "object", "properties": {}}, "annotations": {"readOnlyHint": true}}`

var (
	paged    = fake.With(fake.AddTool(countBooks), func(s *fake.Server) { s.PageSize = 1 })
	numbered = fake.EditResult("tools/list", func(page fake.Object) { page["nextCursor"] = 1 })
	notFound = fake.Always(fake.Refuse(mcp.MethodNotFound, "method not found"))
)

var _ = ct.Add(
	ct.Case{
		ID: "catalog.tools.list", Name: "fails", Want: "critical", Incomplete: true, On: []ct.Setup{ct.Stdio},
		Bad: fake.On("tools/list", fake.Always(fake.Refuse(mcp.InternalError, "boom"))), Good: paged,
	},
	ct.Case{
		ID: "catalog.tools.list", Name: "loops", Want: "critical", Detail: "second time", Incomplete: true,
		Bad:  fake.On("tools/list", fake.Always(fake.Reply{Result: fake.Object{"tools": []any{fake.JSON(countBooks)}, "nextCursor": "again"}})),
		Good: paged,
	},
	ct.Case{ID: "catalog.tools.list", Name: "numbered", Want: "critical", Detail: "not a string", Incomplete: true, Bad: numbered, BadRig: ct.Listing},
	ct.Case{ID: "catalog.tools.list", Name: "numbered-once", Want: "skip", Incomplete: true, Bad: numbered, Also: []string{"protocol.message_shape"}},
	ct.Case{ID: "catalog.tools.list", Name: "numbered-scan", Want: "critical", Incomplete: true, Bad: numbered, BadRig: ct.Scanning},
	ct.Case{
		ID: "catalog.tools.list", Name: "numbered-file", Want: "critical", Incomplete: true,
		BadRig: ct.Saved(`{"tools": [` + countBooks + `], "nextCursor": 1}`),
	},
	ct.Case{ID: "catalog.resources.list", Want: "major", Bad: fake.On("resources/list", notFound)},
	ct.Case{ID: "catalog.prompts.list", Want: "major", Bad: fake.On("prompts/list", notFound)},
	ct.Case{
		ID: "catalog.tools.unique", Want: "major", Subject: "tool:count_books", On: []ct.Setup{ct.HTTP, ct.DualHTTP},
		Bad: fake.With(paged, fake.AddTool(countBooks)), Good: paged,
	},
)
