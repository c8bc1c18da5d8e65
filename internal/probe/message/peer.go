package message

import (
	"time"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/mcp/schema"
	"github.com/passmcp/passmcp-action/internal/record"
)

// Peer is what is known of the other end of a connection, as far as it shapes a request.
type Peer struct {
	Transport, Revision string
	mcp.Capabilities
	HasSessionID bool
	// Pingless says that the usual liveness call got no result.
	Pingless bool
}

// Has reports whether the connection's revision has a feature.
func (p Peer) Has(feature mcp.Feature) bool { return feature.In(p.Revision) }

// OverHTTP reports whether the transport is one of the two on HTTP.
func (p Peer) OverHTTP() bool { return p.Transport == mcp.Streamable || p.Transport == mcp.SSE }

// CancelsByHangingUp reports whether closing a request's stream takes the place of notifications/cancelled.
func (p Peer) CancelsByHangingUp() bool { return p.Has(mcp.Stateless) && p.OverHTTP() }

// Liveness returns the cheapest valid request.
func (p Peer) Liveness(label record.Label) Request {
	switch list := p.FirstList(); {
	case p.Pingless && p.Declares(list.Capability):
		return Request{Label: label, Method: list.Method}
	case p.Has(mcp.Stateless):
		return Request{Label: label, Method: "server/discover"}
	}
	return Request{Label: label, Method: "ping"}
}

// Guarded returns a harmless request that a login stands in front of. Some servers answer a ping for anybody.
func (p Peer) Guarded(label record.Label) Request {
	if p.Declares(mcp.Tools.Capability) {
		return Request{Label: label, Method: mcp.Tools.Method}
	}
	return p.Liveness(label)
}

const (
	tasksExtension = mcp.MetaPrefix + "tasks"
	taskLifetime   = time.Minute
)

// RunsTasks reports whether the server runs tool calls as tasks.
func (p Peer) RunsTasks() bool {
	if p.Has(mcp.CoreTasks) {
		return p.Declares("tasks.requests.tools.call")
	}
	return p.Has(mcp.Tasks) && p.Declares("extensions."+gjson.Escape(tasksExtension))
}

func declaringTasks() Object {
	return Object{mcp.MetaPrefix + "clientCapabilities": Object{"extensions": Object{tasksExtension: Object{}}}}
}

// AboutTask returns a request about a task, such as tasks/get.
func (p Peer) AboutTask(label record.Label, method, id string) Request {
	q := Request{Label: label, Method: method, Params: Object{"taskId": id}, Routing: map[string]string{"Mcp-Name": HeaderValue(id)}}
	if !p.Has(mcp.CoreTasks) {
		q.Params["_meta"] = declaringTasks()
	}
	return q
}

// ToolCall returns a plain call of a listed tool.
func ToolCall(label record.Label, tool gjson.Result, arguments Object) Request {
	name := tool.Get("name").String()
	q := Request{Label: label, Method: "tools/call", Subject: mcp.Tools.Subject(name), Params: Object{"name": name, "arguments": arguments}, Routing: map[string]string{}}
	for _, header := range schema.ParamHeaders(tool.Get("inputSchema"), arguments) {
		q.Routing[header.Name] = HeaderValue(header.Value)
	}
	return q
}

// FullToolCall returns a call that asks for progress, and lets the server run it as a task.
func (p Peer) FullToolCall(label record.Label, tool gjson.Result, arguments Object) Request {
	q := ToolCall(label, tool, arguments)
	q.Progress = true
	switch support := tool.Get("execution.taskSupport").Str; {
	case !p.RunsTasks():
	case !p.Has(mcp.CoreTasks):
		q.Params["_meta"] = declaringTasks()
	case support == "required", support == "optional":
		q.Params["task"] = Object{"ttl": taskLifetime.Milliseconds()}
	}
	return q
}
