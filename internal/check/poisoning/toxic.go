package poisoning

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp/poison"
)

var _ = check.Declare(check.Check{
	ID: "catalog.toxic_combination", Phase: settings.Catalog,
	Title: "The server cannot both read private data and send it anywhere",
	Basis: toolSafety,
	Why:   "With both in one server, a single injected sentence in a page or a message is enough to carry the data out.",
	Fix:   "Limit where the sending tool can send, have the user confirm it, or move it to a server that is enabled apart.",
	Run: func(r *check.Report) {
		tools, absence := check.Tools(r.Evidence)
		if len(tools) == 0 {
			r.Absent(absence)
			return
		}
		reader, sender := slices.IndexFunc(tools, readsPrivateData), slices.IndexFunc(tools, sendsAnywhere)
		if reader < 0 || sender < 0 {
			r.Pass(tools[0].Page, "%d tools examined", len(tools))
			return
		}
		r.Warn(tools[sender].Page.Cite().And(tools[reader]), "%q reads private data, and %q sends to an address that the model chooses; expected at most one of the two",
			tools[reader].Key, tools[sender].Key)
	},
})

var (
	readVerbs    = strings.Fields("read get list search fetch query export download dump retrieve")
	privateNouns = strings.Fields("secret secrets credential credentials password passwords env inbox email emails mail contacts customer customers " +
		"patient patients file files database sql clipboard cookies")
	sendVerbs    = strings.Fields("send post forward publish webhook http")
	destinations = strings.Fields("url uri endpoint webhook to recipient recipients email address addresses phone destination callback")
)

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

func readsPrivateData(tool check.Item) bool {
	name := poison.NameParts(tool.Key)
	return hasAny(name, readVerbs) && hasAny(name, privateNouns) && !hasAny(name, sendVerbs)
}

// sendsAnywhere reports whether a tool sends to a destination that its schema leaves open.
func sendsAnywhere(tool check.Item) bool {
	name, hints := poison.NameParts(tool.Key), tool.Get("annotations")
	if !hasAny(name, sendVerbs) || hints.Get("openWorldHint").Type == gjson.False || hints.Get("readOnlyHint").Type == gjson.True {
		return false
	}
	for key, schema := range tool.Get("inputSchema.properties").ForEach {
		parts := poison.NameParts(key.Str)
		// A name such as file_url is a source, so every word must speak of a destination.
		isDestination := len(parts) > 0 && !slices.ContainsFunc(parts, func(part string) bool { return !slices.Contains(destinations, part) })
		if isDestination && !schema.Get("enum").Exists() && !schema.Get("const").Exists() {
			return true
		}
	}
	return false
}
