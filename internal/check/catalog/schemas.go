package catalog

import (
	"slices"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/mcp/schema"
)

var _ = check.Declare(check.Check{
	ID: "catalog.tools.input_schema", Phase: settings.Catalog,
	Title: "Each input schema describes an object",
	Basis: check.Must(check.MCP(mcp.Rev20251125, "server/tools#tool")),
	Why:   "Clients on the official SDKs discard the whole list when one input schema has another shape.",
	Fix:   `Give the tool an inputSchema with "type": "object", and write {} for a property that takes any value.`,
	Run:   check.Each(check.ParsedTools, func(r *check.Report, tool check.ParsedTool) { judgeRoot(r, tool, tool.Input.Root) }),
})

var _ = check.Declare(check.Check{
	ID: "catalog.tools.output_schema", Phase: settings.Catalog,
	Title: "Output schemas have the shape that the revision allows", Revisions: mcp.With(mcp.OutputSchemas),
	Basis:   check.Must(check.MCP(mcp.Rev20251125, "server/tools#output-schema")),
	Why:     "An output schema lets callers rely on a result. Before 2026-07-28, clients discard a list in which one does not describe an object.",
	Fix:     `Wrap the result in an object, give the outputSchema "type": "object", and write {} for a property that takes any value.`,
	Grouped: true,
	Run: check.Each(check.ParsedTools, func(r *check.Report, tool check.ParsedTool) {
		switch _, isThere := tool.Definition["outputSchema"]; {
		case !isThere:
			r.Info(tool, "there is no output schema, so results cannot be checked")
		case tool.Output == nil:
			r.Major(tool, "outputSchema is null; expected a schema, or no such member")
		case !mcp.FullSchemas.In(tool.Page.Revision) || tool.Output.Root.Keywords == nil:
			judgeRoot(r, tool, tool.Output.Root)
		}
	}),
})

func judgeRoot(r *check.Report, tool check.ParsedTool, root *schema.Node) {
	switch property := root.BooleanProperty(); {
	case root.Value == nil:
		r.Major(tool, "there is no %s; expected a JSON Schema object", root.Path())
	case root.Keywords == nil:
		r.Major(tool, "%s is %s; expected a JSON Schema object", root.Path(), schema.Show(root.Value))
	case !root.Has("type"):
		r.Major(tool, `%s has no type; expected "object"`, root.Path())
	case root.Text("type") != "object":
		r.Major(tool, `%s has the type %s; expected "object"`, root.Path(), schema.Show(root.Keywords["type"]))
	case property != nil && !mcp.FullSchemas.In(tool.Page.Revision):
		r.Major(tool, "%s is %v; expected an object in revision %s", property.Path(), property.Value, tool.Page.Revision)
	}
}

// maxProblems is how many problems of one schema are worded. A finding shows no more.
const maxProblems = 4

var _ = check.Declare(check.Check{
	ID: "catalog.tools.schema_valid", Phase: settings.Catalog,
	Title:   "Schemas are valid JSON Schema",
	Basis:   check.Must(check.MCP(mcp.Rev20260728, "basic#schema-validation")),
	Why:     "One invalid schema makes a model API refuse the whole request, or a client load no tool.",
	Fix:     "Correct the keyword for the schema's dialect, which is 2020-12 unless $schema names another, and define what each $ref names.",
	Grouped: true,
	Run: check.Each(check.ParsedTools, func(r *check.Report, tool check.ParsedTool) {
		for _, tree := range tool.Schemas() {
			if tree.Root.Keywords == nil {
				continue
			}
			if tree.Dialect == schema.Unknown {
				r.Warn(tool, "%s names the unknown dialect %q, so it went unchecked; expected 2020-12", tree.Root.Path(), tree.Root.Text("$schema"))
			}
			problems := 0
			for violation := range tree.Violations(tool.DialectOf(tree)) {
				if r.Major(tool, "%s", violation); problems == maxProblems {
					break
				}
				problems++
			}
			judgeMeaning(r, tool, tree)
		}
	}),
})

// judgeMeaning finds what the meta-schema allows, but cannot have been meant.
func judgeMeaning(r *check.Report, tool check.ParsedTool, tree *schema.Tree) {
	for _, n := range tree.Nodes {
		choices, isEnum := n.Keywords["enum"].([]any)
		switch {
		case n.Ref == schema.Dangling && n.Used:
			r.Major(tool, "%s refers to %q, which the schema does not define", n.Path(), n.Text("$ref"))
		case n.Ref == schema.Dangling:
			r.Warn(tool, "the unused %s refers to %q, which the schema does not define", n.Path(), n.Text("$ref"))
		case !n.Used:
		case n.Ref == schema.External:
			r.Warn(tool, "%s refers to %q, which clients must not fetch; expected a definition in the schema", n.Path(), n.Text("$ref"))
		case n.Keywords["nullable"] == true:
			r.Warn(tool, "%s has OpenAPI's nullable, which JSON Schema ignores", n.Path()).Fix("Drop nullable, and make the property optional with one type.")
		case isEnum && len(choices) == 0:
			r.Warn(tool, "%s has an empty enum, which no value satisfies", n.Path())
		}
		if name := undefinedRequired(n); name != "" {
			r.Warn(tool, "%s requires %q, which is not among its properties", n.Path(), name).Fix("Define the property, or take it out of required.")
		}
	}
}

// undefinedRequired is empty where another schema may define the name.
func undefinedRequired(n *schema.Node) string {
	properties, _ := n.Keywords["properties"].(map[string]any)
	standsAlone := n.Parent == nil || n.Keyword == "properties" || n.Keyword == "items"
	if properties == nil || !standsAlone || slices.ContainsFunc([]string{"allOf", "anyOf", "oneOf", "$ref", "patternProperties", "if"}, n.Has) {
		return ""
	}
	required, _ := n.Keywords["required"].([]any)
	for _, value := range required {
		if name, _ := value.(string); properties[name] == nil {
			return name
		}
	}
	return ""
}
