package probes

import (
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/message"
	"github.com/passmcp/passmcp-action/internal/record"
)

// Names of things that do not exist.
const (
	// pastRevision is a date before MCP. A dual server may take it for the older generation, which futureRevision avoids.
	pastRevision, futureRevision = "1999-01-01", "2999-01-01"

	noSuchTool     = "passmcp_no_such_tool"
	noSuchPrompt   = "passmcp_no_such_prompt"
	noSuchCursor   = "passmcp-no-such-cursor"
	noSuchResource = "passmcp-probe://no-such-resource"
)

// UnknownToolCall returns a call that runs nothing, even on a server that lets it through.
func UnknownToolCall(label record.Label) message.Request {
	return message.Request{Label: label, Method: "tools/call", Params: message.Object{"name": noSuchTool, "arguments": message.Object{}}}
}

func liveness(s Situation) message.Request { return s.Liveness("") }

// opening stands for whichever request opens a connection in the session's revision.
func opening(Situation) message.Request { return message.Request{} }

// withMeta returns a liveness call with another value for a key of _meta, or without the key if value is nil.
func withMeta(s Situation, key string, value any) message.Request {
	q := liveness(s)
	if q.Params = (message.Object{"_meta": message.Object{mcp.MetaPrefix + key: value}}); value == nil {
		q.Flaw = "a request with no " + key + " in _meta"
	}
	return q
}

// Liveness is the valid request that the invalid ones are compared with: ping, or server/discover where ping is gone.
var Liveness = declare(Probe{Label: "liveness", Phase: settings.Protocol, Requests: one(liveness)})

// IDEcho has a string for its id.
var IDEcho = declare(Probe{
	Label: "id-echo", Phase: settings.Protocol, Group: Messages,
	Requests: one(func(s Situation) message.Request {
		q := liveness(s)
		q.ID = `"passmcp-echo"`
		return q
	}),
})

// UnknownMethod has a method that does not exist.
var UnknownMethod = declare(Probe{
	Label: "unknown-method", Phase: settings.Protocol, Group: Messages,
	Requests: always(message.Request{Method: "passmcp/no-such-method"}),
})

// NamelessCall is a tool call that names no tool.
var NamelessCall = declare(Probe{
	Label: "nameless-call", Phase: settings.Protocol, Group: Messages,
	When:     []Condition{declares("tools")},
	Requests: always(message.Request{Method: "tools/call", Params: message.Object{}}),
})

// UnknownTool calls a tool that does not exist.
var UnknownTool = declare(Probe{
	Label: "unknown-tool", Phase: settings.Protocol, Group: Messages,
	When:     []Condition{declares("tools")},
	Requests: always(UnknownToolCall("")),
})

// UnknownResource reads a resource that does not exist.
var UnknownResource = declare(Probe{
	Label: "unknown-resource", Phase: settings.Protocol, Group: Messages,
	When:     []Condition{declares("resources")},
	Requests: always(message.Request{Method: "resources/read", Params: message.Object{"uri": noSuchResource}}),
})

// InvalidCursor asks for a page with a cursor that the server never issued.
var InvalidCursor = declare(Probe{
	Label: "invalid-cursor", Phase: settings.Protocol, Group: Messages,
	Requests: func(s Situation) (requests []message.Request) {
		if withList.Holds(s) {
			requests = append(requests, message.Request{Method: s.FirstList().Method, Params: message.Object{"cursor": noSuchCursor}})
		}
		if s.Has(mcp.CoreTasks) && s.Declares("tasks.list") {
			requests = append(requests, message.Request{Method: "tasks/list", Params: message.Object{"cursor": noSuchCursor}})
		}
		return requests
	},
	IfNone: withList.Otherwise,
})

// UnwantedTask is a valid list request with a task parameter, which only tool calls can take.
var UnwantedTask = declare(Probe{
	Label: "unwanted-task", Phase: settings.Protocol, Group: Messages,
	When: []Condition{has(mcp.CoreTasks), withList},
	Requests: one(func(s Situation) message.Request {
		return message.Request{Method: s.FirstList().Method, Params: message.Object{"task": message.Object{}}}
	}),
})

// UndeclaredCompletion asks for a completion from a server that declares none.
var UndeclaredCompletion = declare(Probe{
	Label: "undeclared-completion", Phase: settings.Protocol, Group: Messages,
	When: []Condition{
		has(mcp.Completions), declares("prompts"),
		{func(s Situation) bool { return !s.Declares("completions") }, notApplicable("the server declares completions")},
	},
	Requests: always(completion("", promptReference(noSuchPrompt), "passmcp")),
})

// NoClientInfo is a valid stateless request that leaves out what is optional.
var NoClientInfo = declare(Probe{
	Label: "no-client-info", Phase: settings.Protocol, Group: Messages,
	When:     []Condition{has(mcp.Stateless)},
	Requests: one(func(s Situation) message.Request { return withMeta(s, "clientInfo", nil) }),
})

// IncompleteMeta is a stateless request that leaves out what is required.
var IncompleteMeta = declare(Probe{
	Label: "incomplete-meta", Phase: settings.Protocol, Group: Messages,
	When: []Condition{has(mcp.Stateless)},
	Requests: func(s Situation) []message.Request {
		requests := []message.Request{withMeta(s, "clientCapabilities", nil)}
		// With no header to say otherwise, a request that names no revision is a valid one of the older generation.
		if s.OverHTTP() {
			requests = append(requests, withMeta(s, "protocolVersion", nil))
		}
		return requests
	},
})

// RemovedMethod asks for what only the older generation has.
var RemovedMethod = declare(Probe{
	Label: "removed-method", Phase: settings.Protocol, Group: Messages,
	When: []Condition{has(mcp.Stateless)},
	Requests: always(
		message.Request{Method: "ping"},
		message.Request{Method: "logging/setLevel", Params: message.Object{"level": "emergency"}},
		message.Request{Method: "resources/unsubscribe", Params: message.Object{"uri": noSuchResource}},
	),
})

// UnknownOffer is an initialize that offers a revision which does not exist.
var UnknownOffer = declare(Probe{
	Label: "unknown-offer", Phase: settings.Protocol,
	When:     []Condition{{has(mcp.Handshake).Holds, notApplicable("the server takes no handshake")}},
	Requests: always(message.Initialize("", pastRevision)),
})

// UnsupportedRevision is a stateless request in a revision which does not exist.
var UnsupportedRevision = declare(Probe{
	Label: "unsupported-revision", Phase: settings.Protocol,
	When: []Condition{has(mcp.Stateless)},
	Requests: one(func(s Situation) message.Request {
		return withMeta(s, "protocolVersion", futureRevision).WithHeader("MCP-Protocol-Version", futureRevision)
	}),
})

// The frames are declared with the most harmless first, since one that ends the connection keeps the rest from it.

// UnknownNotification goes as a frame with no id, so that on a shared stream it collects any answer.
var UnknownNotification = declare(Probe{
	Label: "unknown-notification", Phase: settings.Protocol, Group: Frames,
	When: []Condition{{func(s Situation) bool { return !s.CancelsByHangingUp() }, notApplicable("the revision has no notification that a client sends over HTTP")}},
	Requests: one(func(s Situation) message.Request {
		q := message.Request{Method: "notifications/passmcp/probe", Notification: true}
		q.Frame, q.Notification = q.Encode(nil, ""), s.Transport == mcp.Streamable
		return q
	}),
})

const frameID = `"passmcp-frame"`

// validFrame returns the bytes of a liveness call, and the method that they have.
func validFrame(s Situation) (frame, method string) {
	q := liveness(s)
	return string(q.Encode([]byte(frameID), s.Revision)), q.Method
}

// MalformedJSON is wrong and not merely unfinished, so that a server which reads a stream of JSON cannot wait for more.
var MalformedJSON = declare(Probe{
	Label: "malformed-json", Phase: settings.Protocol, Group: Frames,
	Requests: one(func(s Situation) message.Request {
		return message.Request{Method: liveness(s).Method, Frame: []byte(`{"jsonrpc":"2.0","id":1,"method":}`)}
	}),
})

// NotJSONRPC is valid JSON that is not a JSON-RPC 2.0 request.
var NotJSONRPC = declare(Probe{
	Label: "not-json-rpc", Phase: settings.Protocol, Group: Frames,
	Requests: one(func(s Situation) message.Request {
		frame, method := validFrame(s)
		return message.Request{Method: method, ID: frameID, Frame: []byte(strings.Replace(frame, `"2.0"`, `"1.0"`, 1))}
	}),
})

// Batch is a batch of one valid request.
var Batch = declare(Probe{
	Label: "batch", Phase: settings.Protocol, Group: Frames,
	When: []Condition{has(mcp.Batches), streamable},
	Requests: one(func(s Situation) message.Request {
		frame, method := validFrame(s)
		return message.Request{Method: method, Frame: []byte("[" + frame + "]")}
	}),
})
