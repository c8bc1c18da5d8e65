package compat_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/runner/result"
)

const draft7 = `"$schema": "http://json-schema.org/draft-07/schema#"`

var (
	days         = ct.Parameter
	draft7Output = ct.OtherTool(`{"outputSchema": {"type": "object", ` + draft7 + `}}`)
)

func input(members string) fake.Option {
	return ct.OtherTool(`{"inputSchema": {"type": "object", ` + members + `}}`)
}

func named(name string) fake.Option { return ct.OtherTool(`{"name": "` + name + `"}`) }

func pattern(text string) fake.Option {
	return days(fmt.Sprintf(`{"type": "string", "pattern": %q}`, text))
}

func tools(count int) fake.Option {
	return func(s *fake.Server) {
		for i := range count - 1 {
			named(fmt.Sprint("lend_", i))(s)
		}
	}
}

func warns(id, detail string, bad, good fake.Option, also ...string) ct.Case {
	return ct.Case{ID: "compat." + id, Want: "warn", Detail: detail, Bad: bad, Good: good, Also: also}
}

func requiring(clients ...string) func(*ct.Rig) {
	return func(r *ct.Rig) { r.Target.Settings.Catalog.Clients = clients }
}

func aliased(alias string) func(*ct.Rig) {
	return func(r *ct.Rig) { r.Target.Settings.Catalog.Alias = alias }
}

var _ = ct.Add(
	warns("root_combinator", "; may be refused by Claude, OpenAI (unconfirmed)", input(`"properties": {}, "anyOf": [{"required": ["a"]}]`), days(`{"anyOf": [{"type": "string"}]}`)),
	warns("array_items", "; refused by VS Code, and may be refused by Gemini", days(`{"type": "array", "items": {"type": "array"}}`), days(`{"type": "array", "items": {}}`)),
	warns("array_items", "by Gemini", input(`"properties": {"a": {"$ref": "#/$defs/a"}}, "$defs": {"a": {"type": "array"}}`),
		input(`"properties": {}, "$defs": {"unused": {"type": "array"}}`), "compat.refs"),
	warns("refs", "anyOf.0", input(`"properties": {"a": {"anyOf": [{"$ref": "#/$defs/a"}]}}, "$defs": {"a": {}}`), nil),
	warns("older_draft", "read as 2020-12", input(draft7+`, "properties": {"a": {"type": "array", "items": [{}]}}`), input(draft7+`, "properties": {}`)),
	warns("output_dialect", "draft-04", ct.OtherTool(`{"outputSchema": {"type": "object", "$schema": "http://json-schema.org/draft-04/schema#"}}`),
		input(draft7+`, "properties": {}`)),
	ct.Case{ID: "compat.output_dialect", Name: "default", Want: "info", Detail: "default of the official TypeScript SDK", Bad: draft7Output},
	ct.Case{ID: "compat.output_dialect", Name: "required", Want: "major", Bad: draft7Output, BadRig: requiring("claude")},
	ct.Case{ID: "compat.boolean_schema", Want: "warn", On: []ct.Setup{ct.StatelessHTTP}, Bad: days(`true`), Good: days(`{"additionalProperties": false}`)},
	warns("type_list", "Gemini", days(`{"type": ["integer", "null"]}`), days(`{"type": "integer"}`)),
	warns("property_names", "may be refused by Claude, Bedrock", input(`"properties": {"since<": {}}`), days(`{"properties": {"since<": {}}}`)),
	warns("property_names", "by Gemini", input(`"properties": {"due-date": {}}`), input(`"properties": {"_due_2": {}}`)),
	warns("patterns", `\p escape`, pattern(`^\p{L}+$`), pattern(`^\\p\.[\[\-]$`)),
	warns("patterns", "lookaround", pattern(`^(?!a)`), pattern(`^(?:a)`)),
	warns("patterns", "LangChain", pattern(`a\:b`), nil),
	warns("patterns", "DeepSeek", pattern(`[a[]`), nil),
	warns("object_properties", "OpenAI", input(`"additionalProperties": false`), input(`"properties": {}`)),
	warns("enums", "not strings", days(`{"type": "integer", "enum": [7, 21]}`), days(`{"type": "string", "enum": ["7"]}`)),
	warns("enums", "empty string", days(`{"type": "string", "enum": [""]}`), nil),
	warns("enums", "no type", days(`{"enum": ["7"]}`), nil),
	warns("tool_names", "by Claude, OpenAI, Bedrock, and may be refused by Cursor", named("books.lend"), named("books-lend")),
	warns("tool_names", "by Gemini", named("2nd_loan"), named("_2nd_loan")),
	warns("name_collision", "find_book", named("find.book"), named("find-books"), "compat.tool_names"),
	warns("name_length", "by Cursor", named(strings.Repeat("a", 59)), named(strings.Repeat("a", 58))),
	ct.Case{
		ID: "compat.name_length", Name: "alias", Want: "warn", Detail: "61 with",
		BadRig: aliased(strings.Repeat("s", 51)), GoodRig: aliased(strings.Repeat("s", 50)),
	},
	warns("empty_description", "Bedrock", ct.OtherTool(`{"description": ""}`), nil, "catalog.tools.descriptions"),
	warns("tool_count", "81 tools", tools(81), tools(80)),
	ct.Case{ID: "compat.array_items", Name: "required", Want: "major", Subject: "tool:lend_book", Bad: days(`{"type": "array"}`), BadRig: requiring("vscode")},
	ct.Case{ID: "compat.array_items", Name: "others required", Want: "warn", Bad: days(`{"type": "array"}`), BadRig: requiring("claude", "cursor")},
)

func TestTheMatrixNamesWhatStopsEachClient(t *testing.T) {
	report := ct.Lint(t, `[
		{"name": "a", "inputSchema": {"type": "object", "properties": {"x": {"$ref": "#/$defs/gone"}}}},
		{"name": "b", "inputSchema": {"type": "object", "properties": {"x": {"type": "array"}, "y": {"type": "array"}}}}
	]`, settings.Expectations{Clients: []string{"cursor"}})
	want := []result.Client{
		{Name: "claude", Title: "Claude", Obstacles: []result.Obstacle{{Subject: "tool:a", Check: "catalog.tools.schema_valid"}}},
		{Name: "openai", Title: "OpenAI", Loads: true},
		{Name: "gemini", Title: "Gemini", Obstacles: []result.Obstacle{{Subject: "tool:b", Check: "compat.array_items"}}},
		{Name: "vscode", Title: "VS Code", Obstacles: []result.Obstacle{{Subject: "tool:b", Check: "compat.array_items", Confirmed: true}}},
		{Name: "cursor", Title: "Cursor", Loads: true, Required: true},
		{Name: "bedrock", Title: "Bedrock", Loads: true},
	}
	if !reflect.DeepEqual(report.Catalog.Clients, want) {
		t.Errorf("got  %+v\nwant %+v", report.Catalog.Clients, want)
	}
	if got := ct.Worst(report, "compat.array_items"); got.Status != result.Warn || got.Points != 0 {
		t.Errorf("got %+v, want a warning that costs nothing", got)
	}
}

func TestAnSDKsDefaultStopsOnlyAClientThatIsRequired(t *testing.T) {
	list := `[{"name": "a", "inputSchema": {"type": "object", "properties": {}}, "outputSchema": {"type": "object", ` + draft7 + `}}]`
	for required, loads := range map[string]bool{"cursor": true, "claude": false} {
		if got := ct.Lint(t, list, settings.Expectations{Clients: []string{required}}).Catalog.Clients[0]; got.Loads != loads {
			t.Errorf("with %s required, got %+v", required, got)
		}
	}
}
