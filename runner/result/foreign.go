package result

// ForeignRule is a sentence in a catalogue that sets a rule for a tool that the server does not have.
type ForeignRule struct {
	// Tool is the name that it speaks of, in lower case.
	Tool string `json:"tool"`
	// Subject is the item that has the sentence.
	Subject  string   `json:"subject"`
	Quote    string   `json:"quote"`
	Evidence []string `json:"evidence"`
}
