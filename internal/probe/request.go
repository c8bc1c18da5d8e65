package probe

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/version"
)

// object is a JSON object to send.
type object = map[string]any

// request is one message to send. All but label and method is optional.
type request struct {
	label  record.Label
	method string
	// params gets the _meta of a stateless revision added. A nil value under _meta leaves that key out.
	params  object
	subject string
	// control is the valid request that this one is compared with.
	control *record.Event
	// flaw says in words what is wrong with an invalid request.
	flaw string

	// id is the JSON of an id of the probe's own choice.
	id           string
	notification bool
	// frame is sent in place of the message. It is taken for one whose id the server cannot read, unless id is set.
	frame []byte
	// edit changes the request last of all.
	edit func(*wire.Request)
	// ctx must derive from the run's.
	ctx context.Context
}

const metaPrefix = "io.modelcontextprotocol/"

func clientInfo() object { return object{"name": "passmcp", "version": version.String()} }

func encode(value any) []byte {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("a probe built a message that cannot be encoded: %v", err))
	}
	return raw
}

// build turns a request into the bytes and headers that the client's revision and transport call for.
func (c *client) build(q request) wire.Request {
	now := c.state()
	out := wire.Request{Body: q.frame, OnMessage: c.answerIfRequest}
	switch {
	case q.id != "":
		out.ID = []byte(q.id)
	case q.notification:
	case q.frame != nil:
		out.Invalid = true
	default:
		out.ID = strconv.AppendInt(nil, c.lastID.Add(1), 10)
	}
	if q.frame == nil {
		out.Body = encodeMessage(q, out.ID, now.revision)
	}
	if c.kind != mcp.Stdio {
		out.Header = c.headers(q, now)
	}
	if q.edit != nil {
		q.edit(&out)
	}
	return out
}

func encodeMessage(q request, id []byte, revision string) []byte {
	params := maps.Clone(q.params)
	if mcp.Stateless.In(revision) && !q.notification {
		meta := object{metaPrefix + "protocolVersion": revision, metaPrefix + "clientInfo": clientInfo(), metaPrefix + "clientCapabilities": object{}}
		given, _ := params["_meta"].(object)
		maps.Copy(meta, given)
		maps.DeleteFunc(meta, func(_ string, value any) bool { return value == nil })
		if params == nil {
			params = object{}
		}
		params["_meta"] = meta
	}
	return encode(struct {
		JSONRPC string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id,omitempty"`
		Method  string          `json:"method"`
		Params  object          `json:"params,omitzero"`
	}{"2.0", id, q.method, params})
}

// namedBy gives the parameter that the Mcp-Name header repeats.
var namedBy = map[string]string{"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}

func (c *client) headers(q request, now state) http.Header {
	header := c.run.baseHeaders(c.identity)
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json, text/event-stream")
	if now.sessionID != "" {
		header.Set("Mcp-Session-Id", now.sessionID)
	}
	if now.revision >= mcp.Rev20250618 && q.method != "initialize" {
		header.Set("MCP-Protocol-Version", now.revision)
	}
	if mcp.Stateless.In(now.revision) && q.method != "" {
		header.Set("Mcp-Method", q.method)
		if name, ok := q.params[namedBy[q.method]].(string); ok {
			header.Set("Mcp-Name", headerValue(name))
		}
	}
	return header
}

// headerValue wraps text that a header cannot carry as it is, or that looks wrapped already.
func headerValue(text string) string {
	unsafe := strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' })
	if unsafe || text != strings.TrimSpace(text) || strings.HasPrefix(text, "=?base64?") {
		return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?="
	}
	return text
}

// withHeader returns an edit that sets a header, or removes it if value is empty.
func withHeader(name, value string) func(*wire.Request) {
	return func(out *wire.Request) {
		if out.Header.Del(name); value != "" {
			out.Header.Set(name, value)
		}
	}
}
