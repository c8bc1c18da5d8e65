package probe

import (
	"bytes"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	noSuchTool     = "passmcp_no_such_tool"
	noSuchCursor   = "passmcp-no-such-cursor"
	noSuchResource = "passmcp-probe://no-such-resource"
)

func unknownToolCall(label record.Label) request {
	return request{label: label, method: "tools/call", params: object{"name": noSuchTool, "arguments": object{}}}
}

// messageProbes are well-formed JSON-RPC requests, which every transport can carry.
func (c *client) messageProbes() []request {
	echo := c.liveness(record.IDEcho)
	echo.id = `"passmcp-echo"`
	requests := []request{echo, {label: record.UnknownMethod, method: "passmcp/no-such-method"}}
	if c.declares("tools") {
		requests = append(requests, request{label: record.NamelessCall, method: "tools/call", params: object{}}, unknownToolCall(record.UnknownTool))
	}
	if c.declares("resources") {
		requests = append(requests, request{label: record.UnknownResource, method: "resources/read", params: object{"uri": noSuchResource}})
	}
	if list := c.firstList(); c.declares(list.Capability) {
		requests = append(requests, request{label: record.InvalidCursor, method: list.Method, params: object{"cursor": noSuchCursor}})
		if c.state().revision == mcp.Rev20251125 {
			requests = append(requests, request{label: record.UnwantedTask, method: list.Method, params: object{"task": object{}}})
		}
	}
	if c.declares("tasks.list") && c.state().revision == mcp.Rev20251125 {
		requests = append(requests, request{label: record.InvalidCursor, method: "tasks/list", params: object{"cursor": noSuchCursor}})
	}
	if c.state().revision >= mcp.Rev20250326 && c.declares("prompts") && !c.declares("completions") {
		requests = append(requests, request{label: record.UndeclaredCompletion, method: "completion/complete", params: object{
			"ref": object{"type": "ref/prompt", "name": "passmcp_no_such_prompt"}, "argument": object{"name": "passmcp", "value": ""},
		}})
	}
	if c.isStateless() {
		requests = append(requests, c.statelessProbes()...)
	}
	return requests
}

func (c *client) statelessProbes() []request {
	without := func(label record.Label, key string) request {
		q := c.liveness(label)
		q.params, q.flaw = object{"_meta": object{metaPrefix + key: nil}}, "a request with no "+key+" in _meta"
		return q
	}
	requests := []request{
		without(record.NoClientInfo, "clientInfo"), without(record.IncompleteMeta, "clientCapabilities"),
		{label: record.RemovedMethod, method: "ping"},
		{label: record.RemovedMethod, method: "logging/setLevel", params: object{"level": "emergency"}},
		{label: record.RemovedMethod, method: "resources/unsubscribe", params: object{"uri": noSuchResource}},
	}
	// With no header to say otherwise, a request that names no revision is a valid one of the older generation.
	if c.kind != mcp.Stdio {
		requests = append(requests, without(record.IncompleteMeta, "protocolVersion"))
	}
	return requests
}

func (c *client) unsupportedRevision() request {
	q := c.liveness(record.UnsupportedRevision)
	// A later date, since a dual server may take an earlier one for the older generation.
	const future = "2999-01-01"
	if q.params = (object{"_meta": object{metaPrefix + "protocolVersion": future}}); c.kind != mcp.Stdio {
		q.edit = withHeader("MCP-Protocol-Version", future)
	}
	return q
}

// unknownNotification goes as a frame with no id, so that on a shared stream it collects any answer.
func (c *client) unknownNotification() request {
	const method = "notifications/passmcp/probe"
	q := request{label: record.UnknownNotification, method: method, notification: c.kind == mcp.Streamable}
	q.frame = encodeMessage(request{method: method, notification: true}, nil, "")
	return q
}

// invalidFrames are those that a server may be unable to answer.
func (c *client) invalidFrames() []request {
	valid, revision := c.liveness(""), c.state().revision
	const id = `"passmcp-frame"`
	frame := encodeMessage(valid, []byte(id), revision)
	frames := []request{
		// The line is wrong, not merely unfinished, so that a server which reads a stream of JSON cannot wait for more.
		{label: record.MalformedJSON, method: valid.method, frame: []byte(`{"jsonrpc":"2.0","id":1,"method":}`)},
		{label: record.NotJSONRPC, method: valid.method, id: id, frame: bytes.Replace(frame, []byte(`"2.0"`), []byte(`"1.0"`), 1)},
	}
	if revision == mcp.Rev20250326 && c.kind == mcp.Streamable {
		frames = append(frames, request{label: record.Batch, method: valid.method, frame: []byte("[" + string(frame) + "]")})
	}
	return frames
}
