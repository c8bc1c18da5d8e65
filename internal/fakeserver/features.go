package fakeserver

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/tidwall/gjson"
)

// serveFeature answers the methods that both generations share.
func (s *Server) serveFeature(call *Call) Reply {
	var tools []Object
	for _, tool := range s.Tools {
		tools = append(tools, tool.Definition)
	}
	lists := map[mcp.List][]Object{mcp.Tools: tools, mcp.Resources: s.Resources, mcp.Templates: s.Templates, mcp.Prompts: s.Prompts}
	for list, items := range lists {
		if call.Method == list.Method && (len(items) > 0 || s.capabilities()[list.Capability] != nil) {
			return s.page(call, list.Member, items)
		}
	}
	switch call.Method {
	case "tools/call":
		return s.callTool(call)
	case "resources/read":
		return s.readResource(call)
	case "prompts/get":
		return s.getPrompt(call)
	}
	return s.serveUtility(call)
}

func (s *Server) page(call *Call, member string, items []Object) Reply {
	from, to := 0, len(items)
	if cursor := call.Params.Get("cursor"); cursor.Exists() {
		var err error
		if from, err = strconv.Atoi(cursor.Str); err != nil || from < 0 || from > to {
			return Refuse(mcp.InvalidParams, "invalid cursor")
		}
	}
	result := Object{}
	if s.PageSize > 0 && from+s.PageSize < to {
		to = from + s.PageSize
		result["nextCursor"] = strconv.Itoa(to)
	}
	result[member] = append([]Object{}, items[from:to]...)
	return Reply{Result: result}
}

func (s *Server) callTool(call *Call) Reply {
	i := slices.IndexFunc(s.Tools, func(tool Tool) bool { return tool.Definition["name"] == call.Params.Get("name").Value() })
	if i < 0 {
		return Refuse(mcp.InvalidParams, "unknown tool")
	}
	tool, arguments := s.Tools[i], call.Params.Get("arguments")
	schema := gjson.GetBytes(encode(tool.Definition), "inputSchema")
	if mismatchesParamHeaders(call, schema) {
		return Refuse(mcp.HeaderMismatch, "a header does not match its argument").withStatus(http.StatusBadRequest)
	}
	if problem := checkArguments(schema, arguments); problem != "" && !tool.Unvalidated {
		return Reply{Result: ToolError(problem)}
	}
	if tool.Run == nil {
		return Reply{Result: Text("Done.")}
	}
	return Reply{Result: tool.Run(arguments)}
}

func checkArguments(schema, arguments gjson.Result) string {
	given, properties := arguments.Map(), schema.Get("properties").Map()
	for _, name := range schema.Get("required").Array() {
		if !given[name.String()].Exists() {
			return "The argument " + name.String() + " is required. Add it and call again."
		}
	}
	kinds := map[string]gjson.Type{"string": gjson.String, "number": gjson.Number, "integer": gjson.Number, "object": gjson.JSON, "array": gjson.JSON}
	for name, value := range given {
		kind := properties[name].Get("type").String()
		if expected, known := kinds[kind]; known && value.Type != expected || kind == "boolean" && !value.IsBool() {
			return "The argument " + name + " must be of type " + kind + ". Correct it and call again."
		}
	}
	return ""
}

func (s *Server) readResource(call *Call) Reply {
	uri := call.Params.Get("uri").String()
	if slices.ContainsFunc(s.Resources, func(resource Object) bool { return resource["uri"] == uri }) {
		return Reply{Result: Object{"contents": []Object{{"uri": uri, "mimeType": "text/plain", "text": "Open from nine to five."}}}}
	}
	reply := Refuse(mcp.ResourceNotFound, "resource not found")
	if reply.Error.Data = (Object{"uri": uri}); mcp.Stateless.In(call.Revision) {
		reply.Error.Code = mcp.InvalidParams
	}
	return reply
}

func (s *Server) getPrompt(call *Call) Reply {
	i := slices.IndexFunc(s.Prompts, func(prompt Object) bool { return prompt["name"] == call.Params.Get("name").Value() })
	if i < 0 {
		return Refuse(mcp.InvalidParams, "unknown prompt")
	}
	given := call.Params.Get("arguments").Map()
	for _, name := range gjson.GetBytes(encode(s.Prompts[i]), "arguments.#(required==true)#.name").Array() {
		if !given[name.String()].Exists() {
			return Refuse(mcp.InvalidParams, "missing argument "+name.String())
		}
	}
	return Reply{Result: Object{"messages": []Object{{"role": "user", "content": Object{"type": "text", "text": "Name a book to read next."}}}}}
}
