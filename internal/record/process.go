package record

// Facts about a stdio server's process.
const (
	LaunchFact Fact[Launch] = "launch"
	ExitFact   Fact[Exit]   = "exit"
)

// Launch is the start of a process.
type Launch struct {
	// Environment names the variables that the process was given.
	Environment []string `json:"environment"`
	Error       string   `json:"error,omitempty"`
}

// Exit is the end of a process.
type Exit struct {
	// Early reports that the process ended before its input was closed.
	Early bool `json:"early,omitempty"`
	// Signalled reports that it outlived its input and had to be stopped.
	Signalled bool `json:"signalled,omitempty"`
	// Leftovers reports that other processes of its group outlived it.
	Leftovers bool   `json:"leftovers,omitempty"`
	Status    string `json:"status"`
	// Stderr is the last of what it wrote there before it was first asked for content.
	Stderr string `json:"stderr,omitempty"`
}
