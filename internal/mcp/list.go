package mcp

import "github.com/tidwall/gjson"

// List describes one of the lists that make up a catalogue.
type List struct {
	Method string
	// Capability declares the list, and Member holds it in a result.
	Capability, Member string
	// Kind and the item's Key member make its subject, as in "tool:NAME".
	Kind, Key string
}

// The lists of a catalogue.
var (
	Tools     = List{"tools/list", "tools", "tools", "tool", "name"}
	Resources = List{"resources/list", "resources", "resources", "resource", "uri"}
	Templates = List{"resources/templates/list", "resources", "resourceTemplates", "resource_template", "uriTemplate"}
	Prompts   = List{"prompts/list", "prompts", "prompts", "prompt", "name"}

	Lists = []List{Tools, Resources, Templates, Prompts}
)

// Skills is the list of the skills extension. It is not among Lists, since only a server that declares it is asked.
var Skills = List{"skills/list", `extensions.io\.modelcontextprotocol/skills`, "skills", "skill", "uri"}

// SkillManual is the file that a skill's URI names.
const SkillManual = "SKILL.md"

// Subject names one of the list's items in events and findings.
func (l List) Subject(key string) string { return l.Kind + ":" + key }

// HasUnusableCursor reports whether a page says that more follows, with a cursor that no client can send back.
func HasUnusableCursor(page gjson.Result) bool {
	kind := page.Get("nextCursor").Type
	return kind != gjson.Null && kind != gjson.String
}

// Capabilities is what a server declares in its answer to initialize or server/discover.
type Capabilities struct{ gjson.Result }

// CapabilitiesOf returns those of an opening result.
func CapabilitiesOf(result gjson.Result) Capabilities {
	return Capabilities{result.Get("capabilities")}
}

// Declares reports whether there is a capability, given as a path such as "resources.subscribe".
func (c Capabilities) Declares(capability string) bool {
	declared := c.Get(capability)
	return declared.Type != gjson.Null && declared.Type != gjson.False
}

// FirstList returns a list that is declared, or else that of tools.
func (c Capabilities) FirstList() List {
	for _, list := range Lists {
		if c.Declares(list.Capability) {
			return list
		}
	}
	return Tools
}
