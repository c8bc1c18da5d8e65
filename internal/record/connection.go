package record

import (
	"time"

	"github.com/passmcp/passmcp-action/internal/input/settings"
)

// PhaseFact closes each phase.
var PhaseFact = declare[PhaseEnd]("phase")

// PhaseEnd says how a phase went.
type PhaseEnd struct {
	Phase    settings.Phase `json:"phase"`
	Started  time.Time      `json:"started,omitzero"`
	Duration time.Duration  `json:"duration_ns,omitempty"`
	// Skipped is why the phase did not run.
	Skipped string `json:"skipped,omitempty" mask:"own"`
	// Blocked is why the run could not go on from here. The run is then incomplete.
	Blocked string `json:"blocked,omitempty" mask:"free"`
}

// SessionFact names a connection that the later phases use. A server that speaks both generations has two.
var SessionFact = declare[Session]("session")

// Session is an open connection in one revision.
type Session struct {
	Connection int    `json:"connection"`
	Revision   string `json:"revision" mask:"own"`
	Transport  string `json:"transport" mask:"own"`
	// Opening is the Seq of the initialize or server/discover exchange.
	Opening int `json:"opening"`
	// HasID reports whether the server issued an Mcp-Session-Id.
	HasID bool `json:"has_id,omitempty"`
	// UnprintableID reports that the id has a character outside visible ASCII.
	UnprintableID bool `json:"unprintable_id,omitempty"`
}

// ContactFact sums up an attempt to connect under one identity.
var ContactFact = declare[Contact]("contact")

// Contact is how an attempt to connect ended.
type Contact struct {
	Identity Identity `json:"identity"`
	// Opened reports whether any connection came of it.
	Opened bool `json:"opened"`
	// Denied reports whether the server asked for credentials, or refused those sent.
	Denied bool `json:"denied,omitempty"`
	// Decisive is the Seq of the exchange that shows the outcome best.
	Decisive int `json:"decisive"`
}
