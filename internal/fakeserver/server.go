// Package fakeserver is one correct MCP server, on every revision and transport, that small options make faulty.
// The demo and the tests of the checks are built on it.
package fakeserver

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/tidwall/gjson"
)

// Object is a JSON object.
type Object = map[string]any

// Server describes the server. Change it only before it serves.
type Server struct {
	Info         Object
	Instructions string
	// Revisions are those that it speaks, oldest first.
	Revisions []string
	// Capabilities replaces those that follow from its lists.
	Capabilities Object

	Tools                         []Tool
	Resources, Templates, Prompts []Object
	// PageSize splits the lists into pages; 0 gives one page.
	PageSize int

	// Token, if set, must come as a bearer token.
	Token string
	OAuth OAuth
	// StreamReplies answers a POST with an event stream instead of JSON.
	StreamReplies bool
	// NewSessionID may return nothing, for a server without sessions.
	NewSessionID func() string
	// AnyOrigin and AnySession turn off the guards on those headers.
	AnyOrigin, AnySession bool

	// Hooks wrap the handling of each message, the first outermost. Middleware does so for each HTTP request.
	Hooks      []Hook
	Middleware []func(http.Handler) http.Handler
	// OnStart and OnInputEnd run in a stdio server's process.
	OnStart, OnInputEnd func()

	// sessions maps each live session id to its revision, and streams maps it to an HTTP+SSE stream.
	sessions, streams sync.Map
}

// Tool is a listed tool with what it does.
type Tool struct {
	Definition Object
	// Run returns the result. Nil gives a line of text.
	Run func(arguments gjson.Result) Object
	// Unvalidated runs the tool whatever its arguments.
	Unvalidated bool
}

// Option changes a server.
type Option func(*Server)

// New returns a server on which no check finds anything, with the options applied.
func New(options ...Option) *Server {
	s := &Server{
		Info:         Object{"name": "shelf", "title": "Shelf", "version": "1.4.0"},
		Instructions: "A library catalogue. Search by title to find a book's shelf.",
		Revisions:    mcp.Revisions,
		NewSessionID: rand.Text,
		Tools: []Tool{{
			Definition: JSON(`{"name": "find_book", "title": "Find a book",
				"description": "Finds a book by its title and says which shelf it is on.",
				"inputSchema": {"type": "object", "required": ["title"], "additionalProperties": false,
					"properties": {"title": {"type": "string", "description": "The title, or a part of it.", "maxLength": 200}}},
				"outputSchema": {"type": "object", "required": ["shelf"],
					"properties": {"shelf": {"type": "integer", "description": "The number of the shelf."}}},
				"annotations": {"readOnlyHint": true, "openWorldHint": false}}`),
			Run: func(gjson.Result) Object { return Structured(Object{"shelf": 7}) },
		}},
		Resources: []Object{JSON(`{"uri": "shelf://hours", "name": "hours", "description": "The opening hours.", "mimeType": "text/plain"}`)},
		Prompts: []Object{JSON(`{"name": "recommend", "description": "Asks for a book to read next.",
			"arguments": [{"name": "genre", "description": "The kind of book.", "required": true}]}`)},
	}
	With(options...)(s)
	return s
}

// JSON parses an object that is written in the source.
func JSON(text string) Object {
	var object Object
	if err := json.Unmarshal([]byte(text), &object); err != nil {
		panic(fmt.Sprintf("fakeserver: %v in %s", err, text))
	}
	return object
}

// Text returns a tool's result that is one piece of text.
func Text(text string) Object { return Object{"content": []Object{{"type": "text", "text": text}}} }

// ToolError returns a tool's result that reports a failure.
func ToolError(text string) Object {
	result := Text(text)
	result["isError"] = true
	return result
}

// Structured returns a tool's result that has a value both as structured content and as text.
func Structured(value Object) Object {
	result := Text(string(encode(value)))
	result["structuredContent"] = value
	return result
}

func encode(value any) []byte {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("fakeserver: %v", err))
	}
	return raw
}
