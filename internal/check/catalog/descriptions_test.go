package catalog_test

import (
	"fmt"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
)

func titleParameter(schema string) fake.Option {
	return fake.EditTool(`{"inputSchema": {"type": "object", "required": ["title"], "properties": {"title": ` + schema + `}}}`)
}

func requiring(parameter, description string) fake.Option {
	return ct.OtherTool(fmt.Sprintf(`{"description": %q, "inputSchema": {"type": "object", "required": [%[2]q], "properties": {%[2]q: {"type": "string"}}}}`,
		description, parameter))
}

func explained(name, parameter, description string) ct.Case {
	return ct.Case{
		ID: "catalog.semantic.ambiguity", Name: name, Want: "warn", Detail: parameter,
		Bad: requiring(parameter, "Lends a book to a reader."), Good: requiring(parameter, description),
	}
}

var _ = ct.Add(
	explained("quoted", "reader", "Lends a book to the member named in `reader`."),
	explained("docstring", "reader", "Lends a book.\n\nArgs:\n    reader: The member's name."),
	explained("in words", "cardNumber", "Lends a book to the reader who has this card number."),
	explained("acronym", "id", "Lends a book by ID, for three weeks."),
	ct.Case{
		ID: "catalog.tools.descriptions", Want: "warn", Subject: "tool:find_book",
		Bad: fake.EditTool(`{"description": null}`), Good: fake.EditTool(`{"description": "Finds a book."}`),
	},
	ct.Case{
		ID: "catalog.semantic.ambiguity", Want: "warn", Subject: "tool:find_book", Detail: "title",
		Bad: titleParameter(`{"type": "string"}`), Good: titleParameter(`{"type": "string", "enum": ["Emma", "Ulysses"]}`),
	},
)
