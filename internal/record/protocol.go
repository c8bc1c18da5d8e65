package record

// Labels of the protocol and resilience phases.
const (
	// Liveness is the valid request that invalid ones are compared with: ping, or server/discover where ping is gone.
	Liveness Label = "liveness"
	// Fence is a valid request sent behind an invalid frame, so that nothing has to wait for silence.
	Fence          Label = "fence"
	IDEcho         Label = "id-echo"
	UnknownMethod  Label = "unknown-method"
	MalformedJSON  Label = "malformed-json"
	NamelessCall   Label = "nameless-call"
	UnknownTool    Label = "unknown-tool"
	ForeignOrigin  Label = "foreign-origin"
	BogusSession   Label = "bogus-session"
	WrongMethodTag Label = "wrong-method-header"
	// LastCall is the valid request that shows whether the server came through the run.
	LastCall Label = "last-call"
	// EndedSession is a request in a session that we have deleted. Its control is the DELETE.
	EndedSession Label = "ended-session"
)
