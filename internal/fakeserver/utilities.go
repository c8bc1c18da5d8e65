package fakeserver

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/tidwall/gjson"
)

// TasksExtension is the name under which the stateless revision declares tasks.
const TasksExtension = "io.modelcontextprotocol/tasks"

var logLevels = strings.Fields("debug info notice warning error critical alert emergency")

// Declaring adds capabilities, from a JSON object, to those that follow from the lists. The server then serves them.
func Declaring(capabilities string) Option {
	return func(s *Server) {
		s.Capabilities = s.capabilities()
		maps.Copy(s.Capabilities, JSON(capabilities))
	}
}

// DeclaresTasks reports whether a stateless request declares the tasks extension.
func (c *Call) DeclaresTasks() bool {
	return c.Params.Get(metaCapabilities + ".extensions." + gjson.Escape(TasksExtension)).Exists()
}

// serveUtility answers the methods of the optional features that the server declares.
func (s *Server) serveUtility(call *Call) Reply {
	declared, stateless := gjson.ParseBytes(encode(s.capabilities())), mcp.Stateless.In(call.Revision)
	switch method := call.Method; {
	case method == "logging/setLevel" && !stateless && declared.Get("logging").Exists():
		if !slices.Contains(logLevels, call.Params.Get("level").Str) {
			return Refuse(mcp.InvalidParams, "unknown level")
		}
		return Reply{Result: Object{}}
	case method == "completion/complete" && declared.Get("completions").Exists():
		if name := call.Params.Get("ref.name"); name.Exists() && !slices.ContainsFunc(s.Prompts, func(prompt Object) bool { return prompt["name"] == name.Str }) {
			return Refuse(mcp.InvalidParams, "unknown prompt")
		}
		return Reply{Result: Object{"completion": Object{"values": []string{"poetry"}}}}
	case (method == "resources/subscribe" || method == "resources/unsubscribe") && !stateless && declared.Get("resources.subscribe").Bool():
		return Reply{Result: Object{}}
	case method == "subscriptions/listen" && stateless:
		call.Notify("notifications/subscriptions/acknowledged", Object{"notifications": call.Params.Get("notifications").Value()})
		return Hang(call, nil)
	case method == "tasks/get" && stateless && !call.DeclaresTasks():
		return Lacking(Object{"extensions": Object{TasksExtension: Object{}}})
	case method == "tasks/get":
		return Refuse(mcp.InvalidParams, "unknown task")
	}
	return Refuse(mcp.MethodNotFound, "method not found")
}

// Notify sends a notification ahead of the reply. In a subscription it is tagged as belonging there.
func (c *Call) Notify(method string, params Object) {
	if c.Method == "subscriptions/listen" {
		params["_meta"] = Object{"io.modelcontextprotocol/subscriptionId": c.Message.Get("id").Value()}
	}
	c.Send(Object{"jsonrpc": "2.0", "method": method, "params": params})
}

// Lacking refuses a stateless request whose client has not declared these capabilities.
func Lacking(capabilities Object) Reply {
	reply := Refuse(mcp.MissingCapability, "the client lacks a capability that this request needs")
	reply.Error.Data = Object{"requiredCapabilities": capabilities}
	return reply.withStatus(http.StatusBadRequest)
}

// mismatchesParamHeaders holds the Mcp-Param headers of a stateless call to its top-level arguments.
func mismatchesParamHeaders(call *Call, schema gjson.Result) bool {
	if call.Header == nil || !mcp.Stateless.In(call.Revision) {
		return false
	}
	arguments := call.Params.Get("arguments").Map()
	for name, property := range schema.Get("properties").Map() {
		header, argument := property.Get("x-mcp-header").Str, arguments[name]
		isToken := header != "" && !strings.ContainsFunc(header, func(c rune) bool { return c <= ' ' || c > '~' || c == ':' })
		if isToken && argument.Type != gjson.JSON && unwrapHeader(call.Header.Get("Mcp-Param-"+header)) != argument.String() {
			return true
		}
	}
	return false
}
