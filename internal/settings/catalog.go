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

// Baseline is what a lock file holds for one target.
type Baseline struct {
	// Format names the kind of file, which says what it could not pin.
	Format string `json:"format"`
	// Missing reports that the file does not have this target. Known then names those that it has.
	Missing bool     `json:"missing,omitempty"`
	Known   []string `json:"known,omitempty"`
	// Approving reports that the run replaces the baseline with what it sees.
	Approving          bool            `json:"approving,omitempty"`
	ClientCapabilities json.RawMessage `json:"client_capabilities,omitempty"`
	// Items maps each subject, such as "tool:NAME", to its definition.
	Items map[string]json.RawMessage `json:"items,omitempty"`
}
