package result

// CrossTarget is what a run needs, besides the tools, to compare a catalogue with those of its other targets.
type CrossTarget struct {
	// Listing cites the list of tools. It is empty if their names are not to be compared.
	Listing      []string      `json:"listing,omitempty"`
	ForeignRules []ForeignRule `json:"foreign_rules,omitempty"`
}

// ForeignRule is a sentence in a catalogue that sets a rule for a tool that the server does not have.
type ForeignRule struct {
	// Tool is the name that it speaks of, in lower case.
	Tool string `json:"tool"`
	// Subject is the item that has the sentence.
	Subject  string   `json:"subject"`
	Quote    string   `json:"quote"`
	Evidence []string `json:"evidence"`
}
