package record

// File is the transport of a catalogue that comes from a file.
const File = "file"

// SkillFileFact is on each read of a skill's file.
var SkillFileFact = declare[SkillFile]("skill-file")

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
