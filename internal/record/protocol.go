package record

// Labels of the protocol and resilience phases.
const (
	// Liveness is the valid request that invalid ones are compared with: ping, or server/discover where ping is gone.
	Liveness Label = "liveness"
	// StandIn is the list request that takes the place of a Liveness that got no result.
	StandIn Label = "stand-in"
	// Fence is a valid request sent behind an invalid frame, so that nothing has to wait for silence.
	Fence               Label = "fence"
	IDEcho              Label = "id-echo"
	UnknownMethod       Label = "unknown-method"
	UnknownNotification Label = "unknown-notification"
	MalformedJSON       Label = "malformed-json"
	// NotJSONRPC is valid JSON that is not a JSON-RPC 2.0 request.
	NotJSONRPC      Label = "not-json-rpc"
	Batch           Label = "batch"
	NamelessCall    Label = "nameless-call"
	UnknownTool     Label = "unknown-tool"
	UnknownResource Label = "unknown-resource"
	InvalidCursor   Label = "invalid-cursor"
	// EmptyCursor follows a nextCursor of "", and got nothing that was not listed already.
	EmptyCursor Label = "empty-cursor"
	// UndeclaredCompletion asks for a completion from a server that declares none.
	UndeclaredCompletion Label = "undeclared-completion"
	// UnwantedTask is a valid list request with a task parameter, which only tool calls can take.
	UnwantedTask Label = "unwanted-task"
	// UnknownOffer is an initialize that offers a revision which does not exist.
	UnknownOffer Label = "unknown-offer"
	// UnsupportedRevision is a stateless request in a revision which does not exist.
	UnsupportedRevision Label = "unsupported-revision"
	IncompleteMeta      Label = "incomplete-meta"
	// NoClientInfo is a valid stateless request that leaves out what is optional.
	NoClientInfo  Label = "no-client-info"
	RemovedMethod Label = "removed-method"

	// Pulse is a valid request sent after one that broke off, to see whether the server is still there.
	Pulse Label = "pulse"
	// LastCall is the valid request that shows whether the server came through the run.
	LastCall Label = "last-call"
	// EndedSession is a request in a session that we have deleted. Its control is the DELETE.
	EndedSession Label = "ended-session"
)

// Labels of the protocol phase that concern HTTP alone.
const (
	ForeignOrigin Label = "foreign-origin"
	// ForeignHost has the Host and Origin that a page has after DNS rebinding.
	ForeignHost Label = "foreign-host"
	// FormPost has a foreign Origin and a content type that a browser sends with no preflight.
	FormPost       Label = "form-post"
	Preflight      Label = "preflight"
	NoAccept       Label = "no-accept"
	GetStream      Label = "get-stream"
	BogusSession   Label = "bogus-session"
	MissingSession Label = "missing-session"
	// StraySession is a stateless request with a session id, which is to be ignored.
	StraySession Label = "stray-session"
	BadVersion   Label = "bad-version-header"
	// WrongRouting has a routing header that is missing or differs from the body.
	WrongRouting Label = "wrong-routing-header"
	// EncodedName has a correct Mcp-Name in base64.
	EncodedName Label = "encoded-name"
)

// Facts of the protocol phase.
const (
	// FlawFact says in words what is wrong with a request, where probes of one label differ.
	FlawFact Fact[string] = "flaw"
	// EventIDsFact holds a digest of each id that the events of an exchange's stream had.
	EventIDsFact Fact[[]string] = "event_ids"
	// LostFact says at which request the server stopped answering. It is on the LastCall that showed it.
	LostFact Fact[string] = "lost"
)
