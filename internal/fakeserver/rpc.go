package fakeserver

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/tidwall/gjson"
)

const (
	metaVersion      = `_meta.io\.modelcontextprotocol/protocolVersion`
	metaCapabilities = `_meta.io\.modelcontextprotocol/clientCapabilities`
)

// Call is one message from the client, valid or not.
type Call struct {
	// Context ends when the client goes away.
	Context context.Context
	Message gjson.Result
	// Malformed reports that the message is not JSON.
	Malformed bool
	Method    string
	Params    gjson.Result
	// Revision is the one agreed on, or the one that a stateless request names.
	Revision string
	// Header is nil on stdio.
	Header http.Header
	// Send sends a notification or request ahead of the reply.
	Send func(message Object)
}

// Reply is the answer to a call. The zero value is none, as for a notification.
type Reply struct {
	Result Object
	Error  *Error
	// ID replaces the call's id, as JSON. Raw replaces the whole message.
	ID, Raw string
	// Status replaces the HTTP status.
	Status int
}

// Error is a JSON-RPC error.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
}

// Hook handles a call. It may ask next for the correct reply.
type Hook func(call *Call, next func() Reply) Reply

// Refuse returns an error reply.
func Refuse(code int, message string) Reply {
	return Reply{Error: &Error{Code: code, Message: message}}
}

// Hang is a hook that never answers.
func Hang(call *Call, _ func() Reply) Reply {
	<-call.Context.Done()
	return Reply{}
}

func (r Reply) withStatus(status int) Reply {
	r.Status = status
	return r
}

func (s *Server) newCall(ctx context.Context, raw []byte, revision string) *Call {
	call := &Call{Context: ctx, Malformed: !json.Valid(raw), Revision: revision}
	if !call.Malformed {
		call.Message = gjson.ParseBytes(raw)
		call.Method, call.Params = call.Message.Get("method").Str, call.Message.Get("params")
	}
	if named := call.Params.Get(metaVersion); named.Exists() && s.speaksStateless() {
		call.Revision = named.String()
	}
	return call
}

func (s *Server) speaksStateless() bool {
	return slices.ContainsFunc(s.Revisions, mcp.Stateless.In)
}

// isStateless reports whether a call is to be served by the rules of the stateless revision.
func (s *Server) isStateless(call *Call) bool {
	return s.speaksStateless() && (call.Params.Get(metaVersion).Exists() || mcp.Stateless.In(call.Header.Get("MCP-Protocol-Version")) ||
		!slices.ContainsFunc(s.Revisions, mcp.Handshake.In))
}

// handle passes a call through the hooks to the correct handling.
func (s *Server) handle(call *Call) Reply {
	var from func(int) Reply
	from = func(i int) Reply {
		if i == len(s.Hooks) {
			return s.answer(call)
		}
		return s.Hooks[i](call, func() Reply { return from(i + 1) })
	}
	if s.isStateless(call) {
		return s.stamped(call, from(0)) // so that a hook need not know the revision
	}
	return from(0)
}

func (s *Server) answer(call *Call) Reply {
	id := call.Message.Get("id")
	switch {
	case call.Malformed:
		return Refuse(mcp.ParseError, "the message is not JSON").withStatus(http.StatusBadRequest)
	case call.Message.IsArray() && mcp.Batches.In(call.Revision):
		return s.answerBatch(call)
	case mcp.IsResponse(call.Message), call.Method != "" && !id.Exists():
		return Reply{}
	case call.Method == "", call.Message.Get("jsonrpc").Str != "2.0", id.Type != gjson.String && id.Type != gjson.Number:
		return Refuse(mcp.InvalidRequest, "the message is not a JSON-RPC request").withStatus(http.StatusBadRequest)
	case s.isStateless(call):
		return s.answerStateless(call)
	case call.Method == "initialize":
		return s.initialize(call)
	case call.Method == "ping":
		return Reply{Result: Object{}}
	}
	return s.serveFeature(call)
}

func (s *Server) answerBatch(batch *Call) Reply {
	var replies []json.RawMessage
	for _, message := range batch.Message.Array() {
		call := s.newCall(batch.Context, []byte(message.Raw), batch.Revision)
		call.Header, call.Send = batch.Header, batch.Send
		if frame := s.handle(call).frame(call); frame != nil {
			replies = append(replies, frame)
		}
	}
	if replies == nil {
		return Reply{}
	}
	return Reply{Raw: string(encode(replies))}
}

func (s *Server) initialize(call *Call) Reply {
	offered := slices.DeleteFunc(slices.Clone(s.Revisions), mcp.Stateless.In)
	agreed := call.Params.Get("protocolVersion").String()
	if !slices.Contains(offered, agreed) {
		agreed = slices.Max(offered)
	}
	result := s.introduction()
	result["protocolVersion"], result["serverInfo"] = agreed, s.Info
	return Reply{Result: result}
}

func (s *Server) introduction() Object {
	result := Object{"capabilities": s.capabilities()}
	if s.Instructions != "" {
		result["instructions"] = s.Instructions
	}
	return result
}

func (s *Server) capabilities() Object {
	if s.Capabilities != nil {
		return maps.Clone(s.Capabilities)
	}
	declared := Object{}
	for name, count := range map[string]int{"tools": len(s.Tools), "resources": len(s.Resources) + len(s.Templates), "prompts": len(s.Prompts)} {
		if count > 0 {
			declared[name] = Object{}
		}
	}
	return declared
}

// frame returns the bytes of a reply, or nil if there is none.
func (r Reply) frame(call *Call) []byte {
	message := Object{"jsonrpc": "2.0", "id": nil}
	if id := call.Message.Get("id"); r.ID != "" {
		message["id"] = json.RawMessage(r.ID)
	} else if id.Exists() {
		message["id"] = json.RawMessage(id.Raw)
	}
	switch {
	case r.Raw != "":
		return []byte(r.Raw)
	case r.Error != nil:
		message["error"] = r.Error
	case r.Result != nil:
		message["result"] = r.Result
	default:
		return nil
	}
	return encode(message)
}
