package catalog

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/mcp/toolrisk"
	"github.com/passmcp/passmcp-action/internal/text/excerpt"
)

const shortDescription = 20

var _ = check.Declare(check.Check{
	ID: "catalog.tools.descriptions", Phase: settings.Catalog,
	Title:   "Tools say what they do",
	Basis:   check.Advice(check.MCP(mcp.Rev20251125, "server/tools#tool")),
	Why:     "The description is all that a model has to choose a tool by.",
	Fix:     "Say in a sentence or two what the tool does and when to use it.",
	Grouped: true,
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
	Title:   "Required parameters say what they mean",
	Basis:   check.Advice(check.MCP(mcp.Rev20251125, "server/tools#tool")),
	Why:     "A model has to guess the value of a parameter that is not described.",
	Fix:     "Give each required parameter a description, an enum or a format.",
	Grouped: true,
	Run: check.Each(check.Tools, func(r *check.Report, tool check.Item) {
		var vague, elsewhere []string
		properties, description := tool.Get("inputSchema.properties").Map(), excerpt.Of(tool.Get("description").Str, tooLongText)
		for _, name := range tool.Get("inputSchema.required").Array() {
			switch parameter := properties[name.String()]; {
			case !parameter.IsObject(), explainsItself(parameter):
			case speaksOf(description, name.String()):
				elsewhere = append(elsewhere, name.String())
			default:
				vague = append(vague, name.String())
			}
		}
		if len(vague) > 0 {
			r.Warn(tool, "required but not described: %s", check.Some(vague))
		} else if len(elsewhere) > 0 {
			r.Info(tool, "required, and described only in the tool's description: %s", check.Some(elsewhere))
		}
	}),
})

// speaksOf reports whether a description is plainly about a parameter: as `name`, as a docstring's "name:", as in
// "file paths" for filePaths, or as in "by ID" for id. One ordinary word may be there by chance, and does not count.
func speaksOf(description, parameter string) bool {
	words := toolrisk.Words(parameter)
	if len(words) == 0 {
		return false
	}
	spellings := []string{"`" + parameter + "`", " " + parameter + ": ", "\n" + parameter + ": "}
	if len(words) > 1 {
		spellings = append(spellings, parameter, strings.Join(words, " "))
	} else if slices.Contains([]string{"id", "url", "uri"}, words[0]) {
		spellings = append(spellings, " "+strings.ToUpper(parameter))
	}
	return slices.ContainsFunc(spellings, func(spelling string) bool { return strings.Contains(description, spelling) })
}

func explainsItself(parameter gjson.Result) bool {
	for _, keyword := range []string{"description", "enum", "const", "format", "properties", "items.properties", "$ref"} {
		if parameter.Get(keyword).String() != "" {
			return true
		}
	}
	return false
}

var _ = check.Declare(check.Check{
	ID: "catalog.tools.title", Phase: settings.Catalog, Revisions: mcp.With(mcp.ToolAnnotations),
	Title:   "Tools have a title for people",
	Basis:   check.Advice(check.MCP(mcp.Rev20251125, "server/tools#tool")),
	Why:     "Clients show the title when they ask the user to approve a call.",
	Fix:     "Give the tool a title of a few words.",
	Grouped: true,
	Run: check.Each(check.Tools, func(r *check.Report, tool check.Item) {
		if tool.Get("title").Str == "" && tool.Get("annotations.title").Str == "" {
			r.Info(tool, "there is no title")
		}
	}),
})

var _ = check.Declare(check.Check{
	ID: "catalog.prompts.descriptions", Phase: settings.Catalog,
	Title:   "Prompts and their arguments say what they are for",
	Basis:   check.Advice(check.MCP(mcp.Rev20251125, "server/prompts#prompt")),
	Why:     "Users choose a prompt and fill it in by these descriptions.",
	Fix:     "Describe the prompt and each required argument, and give each argument its own name.",
	Grouped: true,
	Run: check.Each(check.Prompts, func(r *check.Report, prompt check.Item) {
		if strings.TrimSpace(prompt.Get("description").Str) == "" {
			r.Warn(prompt, "the prompt has no description; expected a sentence")
		}
		seen := map[string]bool{}
		for _, argument := range prompt.Get("arguments").Array() {
			name := argument.Get("name").String()
			switch described := strings.TrimSpace(argument.Get("description").Str) != ""; {
			case seen[name]:
				r.Warn(prompt, "two arguments are named %q; expected one", name)
			case !described && argument.Get("required").Bool():
				r.Warn(prompt, "the required argument %q has no description", name)
			case !described:
				r.Info(prompt, "the argument %q has no description", name)
			}
			seen[name] = true
		}
	}),
})
