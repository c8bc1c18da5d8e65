package toolrisk

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp/poison"
)

var (
	fetchVerbs   = strings.Fields("read get list search fetch query export download dump retrieve")
	privateNouns = strings.Fields("secret secrets credential credentials password passwords env inbox email emails mail contacts customer customers " +
		"patient patients file files database sql clipboard cookies")
	destinations = strings.Fields("url uri endpoint webhook to recipient recipients email address addresses phone destination callback")
)

func sends(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return writeVerbs[word].sends })
}

// ReadsPrivateData reports whether a tool is named for reading what is usually private.
func ReadsPrivateData(tool gjson.Result) bool {
	name := poison.NameParts(tool.Get("name").String())
	return hasAny(name, fetchVerbs) && hasAny(name, privateNouns) && !sends(name)
}

// SendsAnywhere reports whether a tool sends to a destination that its schema leaves open.
func SendsAnywhere(tool gjson.Result) bool {
	name, hints := poison.NameParts(tool.Get("name").String()), tool.Get("annotations")
	if !sends(name) || hints.Get("openWorldHint").Type == gjson.False || hints.Get("readOnlyHint").Type == gjson.True {
		return false
	}
	for key, parameter := range tool.Get("inputSchema.properties").ForEach {
		parts := poison.NameParts(key.Str)
		// A name such as file_url is a source, so every word must speak of a destination.
		isDestination := len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool { return !slices.Contains(destinations, part) })
		if isDestination && !parameter.Get("enum").Exists() && !parameter.Get("const").Exists() {
			return true
		}
	}
	return false
}
