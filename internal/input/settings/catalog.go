package settings

import "encoding/json"

// Expectations are what the user holds a catalogue to.
type Expectations struct {
	// Clients names the model clients that must load the tools.
	Clients []string `json:"clients,omitempty"`
	// Alias is the name that users give the server in their client, which some put before each tool's name.
	Alias string `json:"alias,omitempty"`
	// TokenBudget replaces the usual budget for the tools' definitions.
	TokenBudget int       `json:"token_budget,omitempty"`
	Baseline    *Baseline `json:"baseline,omitempty"`
}

// Baseline is what a lock file says of one target.
type Baseline struct {
	Pinned
	// Missing reports that the file does not have this target. Known then names those that it has.
	Missing bool     `json:"missing,omitempty"`
	Known   []string `json:"known,omitempty"`
	// Approving reports that the run replaces the baseline with what it sees.
	Approving bool `json:"approving,omitempty"`
}

// Pinned is a catalogue as it was approved.
type Pinned struct {
	// ImportedFrom names the other tool's format that it was read from, which pins less than ours.
	ImportedFrom string `json:"imported_from,omitempty"`
	// ClientCapabilities are those that we declared, since a server may list other tools to other clients.
	ClientCapabilities json.RawMessage `json:"client_capabilities,omitempty"`
	// Items maps each subject, such as "tool:NAME" or "instructions", to its definition.
	Items map[string]json.RawMessage `json:"items"`
	// Variants holds a subject's other definitions, such as the one that an older revision gets.
	Variants map[string][]json.RawMessage `json:"variants,omitempty"`
}

// The formats that a baseline may be imported from.
const (
	PassmcpBaseline = "passmcp-baseline/1"
	PostureLock1    = "mcp-posture-lock/1"
	PostureLock2    = "mcp-posture-lock/2"
)

// Instructions is the subject of a server's instructions.
const Instructions = "instructions"
