package record

// Account says what became of one probe.
type Account struct {
	Label Label      `json:"label"`
	State ProbeState `json:"state"`
	// Reason is why it did not apply, or was not sent.
	Reason string `json:"reason,omitempty"`
	// Dropped says that it was not sent although the settings and the server allowed for it, as when the server died.
	Dropped bool `json:"dropped,omitempty"`
	// Answers holds the Seq of each exchange that shows the outcome, for a probe that takes several to get there.
	Answers []int `json:"answers,omitempty"`
}

// ProbeState is what became of a probe.
type ProbeState string

// The states.
const (
	Sent ProbeState = "sent"
	// NotApplicable: the server has no such thing, so nothing went unchecked.
	NotApplicable ProbeState = "not-applicable"
	// NotSent: some or all of its requests were not sent, or the run stopped before their answers came.
	NotSent ProbeState = "not-sent"
)
