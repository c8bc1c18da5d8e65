package catalog_test

import (
	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
)

func titleParameter(schema string) fake.Option {
	return fake.EditTool(`{"inputSchema": {"type": "object", "required": ["title"], "properties": {"title": ` + schema + `}}}`)
}

var _ = ct.Add(
	ct.Case{
		ID: "catalog.tools.descriptions", Want: "warn", Subject: "tool:find_book",
		Bad: fake.EditTool(`{"description": null}`), Good: fake.EditTool(`{"description": "Finds a book."}`),
	},
	ct.Case{
		ID: "catalog.semantic.ambiguity", Want: "warn", Subject: "tool:find_book", Detail: "title",
		Bad: titleParameter(`{"type": "string"}`), Good: titleParameter(`{"type": "string", "enum": ["Emma", "Ulysses"]}`),
	},
)
