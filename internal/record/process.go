package record

// Facts about a stdio server's process.
var (
	LaunchFact = declare[Launch]("launch")
	ExitFact   = declare[Exit]("exit")
	BuildFact  = declare[Build]("build")
)

// Launch is the start of a process.
type Launch struct {
	// Environment names the variables that the process was given.
	Environment []string `json:"environment"`
	Error       string   `json:"error,omitempty" mask:"free"`
	// ClientConfig reports that the command comes from an MCP client's config, and so is the one that people run.
	ClientConfig bool `json:"client_config,omitempty"`
}

// Build is what a server's executable says of how it was built. Only Go programs say so.
type Build struct {
	// Unknown is why there is nothing to say.
	Unknown      string `json:"unknown,omitempty"`
	Go           string `json:"go,omitempty"`
	Module       string `json:"module,omitempty"`
	Version      string `json:"version,omitempty"`
	Checksummed  bool   `json:"checksummed,omitempty"`
	Revision     string `json:"revision,omitempty"`
	Modified     bool   `json:"modified,omitempty"`
	Dependencies int    `json:"dependencies,omitempty"`
	// Unsummed names the dependencies that have no checksum.
	Unsummed []string `json:"unsummed,omitempty"`
}

// Exit is the end of a process.
type Exit struct {
	// Early reports that the process ended before its input was closed.
	Early bool `json:"early,omitempty"`
	// Signalled reports that it outlived its input and had to be stopped.
	Signalled bool `json:"signalled,omitempty"`
	// Halted reports that the run was stopped, so that the process was not given time to leave.
	Halted bool `json:"halted,omitempty"`
	// Leftovers reports that processes which it started outlived it. They have names if it was traced.
	Leftovers     bool     `json:"leftovers,omitempty"`
	LeftoverNames []string `json:"leftover_names,omitempty"`
	Status        string   `json:"status" mask:"own"`
	// Stderr is the last of what it wrote there before it was first asked for content.
	Stderr string `json:"stderr,omitempty" mask:"free"`
}
