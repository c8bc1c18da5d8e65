// Package poisoning judges the text that a server puts before a model, alone and beside other servers.
package poisoning

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/mcp/poison"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/text/excerpt"
)

// definition is one item of a catalogue, or the server's account of itself, with what the detector made of it.
type definition struct {
	record.Citation
	poison.Verdict
}

var definitions = check.Shared(func(e *check.Evidence) ([]definition, check.Absence) {
	var all []definition
	siblings, cut := toolNames(e), !e.ListIsWhole(mcp.Tools)
	sessions, absence := check.Sessions(e)
	for _, s := range sessions {
		w := newWalker(poison.Owner{Kind: poison.Guide, Name: s.ServerInfo().Get("name").Str, Siblings: siblings, MoreSiblings: cut})
		w.Description = s.Answer.Result().Get("instructions").Str
		w.walk(s.Answer.Result(), "", poison.Prose)
		all = append(all, definition{s.Cite().About("instructions"), w.Read(w.texts...)})
	}
	items, _ := check.AllListed(e)
	for _, item := range items {
		all = append(all, definition{item.Cite(), readItem(item, siblings, cut)})
	}
	files, _ := check.SkillFiles(e)
	for _, file := range files {
		// A skill is meant to give orders, and its address says what about.
		owner := poison.Owner{Kind: poison.Guide, Name: file.Skill, Siblings: siblings, MoreSiblings: cut}
		all = append(all, definition{file.Cite(), owner.Read(poison.Text{Where: file.Path(), Value: file.Text, Role: poison.Document})})
	}
	return all, absence
})

var toolNames = check.Memo(func(e *check.Evidence) map[string]bool {
	tools, _ := check.Tools(e)
	names := make(map[string]bool, len(tools))
	for _, tool := range tools {
		names[strings.ToLower(tool.Key)] = true
	}
	return names
})

func readItem(item check.Item, siblings map[string]bool, cut bool) poison.Verdict {
	w := newWalker(poison.Owner{Kind: poison.Guide, Name: item.Key, Description: item.Get("description").Str, Siblings: siblings, MoreSiblings: cut})
	w.walk(item.Result, "", poison.Prose)
	if item.List == mcp.Tools {
		w.Kind, w.NoArguments = poison.Tool, w.parameters == 0
	}
	return w.Read(w.texts...)
}

// walker gathers every key and string of a definition. It sees both of two members with one key, since clients
// differ in which they keep.
type walker struct {
	poison.Owner
	texts      []poison.Text
	parameters int
}

func newWalker(owner poison.Owner) *walker {
	owner.Own = map[string]bool{}
	return &walker{Owner: owner}
}

// roles says what the strings below a key are, where they are not prose.
var roles = map[string]poison.Role{
	"name": poison.Label, "uri": poison.Label, "uriTemplate": poison.Label, "required": poison.Label,
	"default": poison.Sample, "examples": poison.Sample, "example": poison.Sample, "const": poison.Sample, "enum": poison.Sample,
	"pattern": poison.Sample, "src": poison.Sample,
}

// maxPath bounds a place's name, which is made of the server's keys.
const maxPath = 160

func (w *walker) walk(node gjson.Result, path string, role poison.Role) {
	switch {
	case node.Type == gjson.String:
		w.texts = append(w.texts, poison.Text{Where: path, Value: node.Str, Role: role})
		if role == poison.Sample {
			w.Own[strings.ToLower(node.Str)] = true
		}
	case node.IsArray():
		for index, element := range node.ForEach {
			w.walk(element, excerpt.Of(path+"["+strconv.Itoa(int(index.Num))+"]", maxPath), role)
		}
	case node.IsObject():
		for key, member := range node.ForEach {
			w.walkMember(key.Str, member, path, role)
		}
	}
}

func (w *walker) walkMember(key string, member gjson.Result, parent string, role poison.Role) {
	path := excerpt.Of(strings.TrimPrefix(parent+"."+key, "."), maxPath)
	name := poison.Text{Where: path, Value: key, Role: poison.Label}
	if strings.HasSuffix(parent, ".properties") {
		w.Own[strings.ToLower(key)] = true
		if strings.HasPrefix(parent, "inputSchema") {
			name.Role = poison.Parameter
			w.parameters++
		}
	} else if known, ok := roles[key]; ok && role != poison.Sample {
		role = known
	}
	w.texts = append(w.texts, name)
	w.walk(member, path, role)
}
