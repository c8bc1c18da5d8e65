package catalog

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/settings"
)

const shortDescription = 20

var _ = check.Declare(check.Check{
	ID: "catalog.tools.descriptions", Phase: settings.Catalog,
	Title: "Tools say what they do",
	Basis: check.Advice(check.MCP(settings.Rev20251125, "server/tools#tool")),
	Why:   "The description is all that a model has to choose a tool by.",
	Fix:   "Say in a sentence or two what the tool does and when to use it.",
	Run: check.Each(check.Tools, func(r *check.Report, tool check.Item) {
		switch description := strings.TrimSpace(tool.Get("description").String()); {
		case description == "":
			r.Warn(tool, "the tool has no description; expected a sentence")
		case len(description) < shortDescription:
			r.Info(tool, "the description is only %q", description)
		}
	}),
})

var _ = check.Declare(check.Check{
	ID: "catalog.semantic.ambiguity", Phase: settings.Catalog,
	Title: "Required parameters say what they mean",
	Basis: check.Advice(check.MCP(settings.Rev20251125, "server/tools#tool")),
	Why:   "A model has to guess the value of a parameter that is not described.",
	Fix:   "Give each required parameter a description, an enum or a format.",
	Run: check.Each(check.Tools, func(r *check.Report, tool check.Item) {
		var vague []string
		properties := tool.Get("inputSchema.properties").Map()
		for _, name := range tool.Get("inputSchema.required").Array() {
			if parameter := properties[name.String()]; parameter.IsObject() && !explainsItself(parameter) {
				vague = append(vague, name.String())
			}
		}
		if len(vague) > 0 {
			r.Warn(tool, "required but not described: %s", strings.Join(vague, ", "))
		}
	}),
})

func explainsItself(parameter gjson.Result) bool {
	for _, keyword := range []string{"description", "enum", "const", "format", "properties", "items.properties", "$ref"} {
		if parameter.Get(keyword).String() != "" {
			return true
		}
	}
	return false
}
