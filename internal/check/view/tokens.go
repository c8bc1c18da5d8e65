package view

import (
	"encoding/json"
	"strings"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/mcp/schema"
	"github.com/passmcp/passmcp-action/runner/result"
)

const bytesPerToken = 4

// tokensOf estimates the parts of a tool that a client puts before the model.
func tokensOf(definition map[string]any) int {
	shown := map[string]any{}
	for _, member := range []string{"name", "description", "inputSchema"} {
		if value := definition[member]; value != nil && value != "" {
			shown[member] = value
		}
	}
	return (len(schema.Encode(shown)) + bytesPerToken - 1) / bytesPerToken
}

// ToolTokens maps the name of each tool to its estimate.
var ToolTokens = check.Memo(func(e *check.Evidence) map[string]int {
	tools, _ := check.ParsedTools(e)
	tokens := make(map[string]int, len(tools))
	for _, tool := range tools {
		if _, seen := tokens[tool.Key]; !seen {
			tokens[tool.Key] = tokensOf(tool.Definition)
		}
	}
	return tokens
})

// Tokens estimates how much context the tools take, and how that differs from the baseline.
var Tokens = check.Memo(func(e *check.Evidence) (tokens result.Tokens) {
	for _, estimate := range ToolTokens(e) {
		tokens.Estimate += estimate
	}
	if baseline := e.Settings.Catalog.Baseline; baseline != nil && !baseline.Missing {
		change := tokens.Estimate
		for subject, raw := range baseline.Items {
			if strings.HasPrefix(subject, mcp.Tools.Subject("")) {
				var definition map[string]any
				_ = json.Unmarshal(raw, &definition) // what is no object takes no tokens
				change -= tokensOf(definition)
			}
		}
		tokens.Change = &change
	}
	return tokens
})
