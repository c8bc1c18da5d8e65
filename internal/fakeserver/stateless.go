package fakeserver

import (
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/mcp"
)

func (s *Server) answerStateless(call *Call) Reply {
	version := call.Params.Get(metaVersion)
	switch {
	case call.Method == "initialize" && !version.Exists() || version.Exists() && !mismatchesHeaders(call) && !mcp.Stateless.In(version.Str):
		reply := Refuse(mcp.UnsupportedVersion, "unsupported protocol version")
		reply.Error.Data = Object{"supported": s.Revisions, "requested": version.String() + call.Params.Get("protocolVersion").String()}
		return reply.withStatus(http.StatusBadRequest)
	case !version.Exists() || !call.Params.Get(metaCapabilities).IsObject():
		return Refuse(mcp.InvalidParams, "_meta lacks the protocol version or the client's capabilities").withStatus(http.StatusBadRequest)
	case mismatchesHeaders(call):
		return Refuse(mcp.HeaderMismatch, "a header does not match the body").withStatus(http.StatusBadRequest)
	}
	reply := s.serveFeature(call)
	if call.Method == "server/discover" {
		reply = Reply{Result: s.introduction()}
		reply.Result["supportedVersions"] = s.Revisions
	}
	if reply.Error != nil && reply.Error.Code == mcp.MethodNotFound {
		return reply.withStatus(http.StatusNotFound)
	}
	return s.stamped(call, reply)
}

// stamped adds what every result of the stateless revision has, unless the result has some of it already.
func (s *Server) stamped(call *Call, reply Reply) Reply {
	if reply.Result == nil || reply.Result["resultType"] != nil || reply.Result["ttlMs"] != nil {
		return reply
	}
	stamp := Object{"resultType": "complete", "_meta": Object{"io.modelcontextprotocol/serverInfo": s.Info}}
	if strings.HasSuffix(call.Method, "/list") || slices.Contains([]string{"server/discover", "resources/read"}, call.Method) {
		stamp["ttlMs"], stamp["cacheScope"] = 60000, "private"
	}
	maps.Copy(stamp, reply.Result)
	reply.Result = stamp
	return reply
}

func mismatchesHeaders(call *Call) bool {
	if call.Header == nil {
		return false
	}
	name := call.Params.Get("name").String() + call.Params.Get("uri").String() + call.Params.Get("taskId").String()
	return call.Header.Get("MCP-Protocol-Version") != call.Params.Get(metaVersion).String() ||
		call.Header.Get("Mcp-Method") != call.Method || unwrapHeader(call.Header.Get("Mcp-Name")) != name
}

func unwrapHeader(value string) string {
	if inner, wrapped := strings.CutPrefix(value, "=?base64?"); wrapped {
		decoded, _ := base64.StdEncoding.DecodeString(strings.TrimSuffix(inner, "?=")) // a bad value then fails to match
		return string(decoded)
	}
	return value
}
