package record

import "github.com/passmcp/passmcp-action/internal/mcp"

// Labels of the catalog phase. Each page of a list is one event.
const (
	ListTools     Label = "list-tools"
	ListResources Label = "list-resources"
	ListTemplates Label = "list-templates"
	ListPrompts   Label = "list-prompts"
)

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

var listLabels = map[mcp.List]Label{
	mcp.Tools: ListTools, mcp.Resources: ListResources, mcp.Templates: ListTemplates, mcp.Prompts: ListPrompts, mcp.Skills: ListSkills,
}

// LabelOf returns the label of a list's pages.
func LabelOf(list mcp.List) Label { return listLabels[list] }
