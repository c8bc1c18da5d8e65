package record

import "github.com/tidwall/gjson"

// Labels of the catalog phase. Each page of a list is one event.
const (
	ListTools     Label = "list-tools"
	ListResources Label = "list-resources"
	ListTemplates Label = "list-templates"
	ListPrompts   Label = "list-prompts"
)

// List describes one of the lists that make up a catalogue.
type List struct {
	Label  Label
	Method string
	// Capability declares the list, and Member holds it in a result.
	Capability, Member string
	// Kind and the item's Key member make its subject, as in "tool:NAME".
	Kind, Key string
}

// The lists of a catalogue.
var (
	Tools     = List{ListTools, "tools/list", "tools", "tools", "tool", "name"}
	Resources = List{ListResources, "resources/list", "resources", "resources", "resource", "uri"}
	Templates = List{ListTemplates, "resources/templates/list", "resources", "resourceTemplates", "resource_template", "uriTemplate"}
	Prompts   = List{ListPrompts, "prompts/list", "prompts", "prompts", "prompt", "name"}

	Lists = []List{Tools, Resources, Templates, Prompts}
)

// Subject names one of the list's items in events and findings.
func (l List) Subject(key string) string { return l.Kind + ":" + key }

// HasUnusableCursor reports whether a page says that more follows, with a cursor that no client can send back.
func HasUnusableCursor(page gjson.Result) bool {
	kind := page.Get("nextCursor").Type
	return kind != gjson.Null && kind != gjson.String
}

// SavedOpening labels the event that stands in for the handshake where the catalogue comes from a file.
const SavedOpening Label = "saved-opening"

// File is the transport of a catalogue that comes from a file.
const File = "file"

// RelistTools labels the first page of the tools, asked for again to see whether their order holds.
const RelistTools Label = "relist-tools"

// Labels of the probes of the skills extension.
const (
	ListSkills      Label = "list-skills"
	GetSkill        Label = "get-skill"
	GetUnknownSkill Label = "get-unknown-skill"
	ReadSkillFile   Label = "read-skill-file"
)

// Skills is the list of the skills extension. It is not among Lists, since only a server that declares it is asked.
var Skills = List{ListSkills, "skills/list", `extensions.io\.modelcontextprotocol/skills`, "skills", "skill", "uri"}

// SkillManual is the file that a skill's URI names.
const SkillManual = "SKILL.md"

// SkillFileFact is on each read of a skill's file.
const SkillFileFact Fact[SkillFile] = "skill-file"

// SkillFile is what a read of one file of a skill gave.
type SkillFile struct {
	// Skill is the URI of the skill's entry.
	Skill string `json:"skill"`
	URI   string `json:"uri"`
	// Served is nil if no content came.
	Served *Digest `json:"served,omitempty"`
	// Text is kept, unlike other resources, because it is instructions that a server publishes. It is empty for a binary.
	Text string `json:"text,omitempty"`
}
