package observe

import (
	"slices"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/record"
)

var _ = onEveryMessage(func(m Message, facts *record.Facts) {
	message := gjson.ParseBytes(m.Raw)
	if m.Revision == "" || !gjson.ValidBytes(m.Raw) || !mcp.IsResponse(message) && !message.Get("method").Exists() {
		return
	}
	w := &walk{revision: m.Revision}
	if agreed := message.Get("result.protocolVersion").Str; m.Method == "initialize" && mcp.Handshake.In(agreed) {
		w.revision = agreed
	}
	if !utf8.Valid(m.Raw) {
		w.fault("encoding", "not UTF-8", "UTF-8")
	}
	w.visit("", message, envelopeOf(w, m.Method, message))
	if len(w.faults) > 0 {
		record.ShapeFact.Set(facts, w.faults)
	}
	if w.badMetaKey != "" {
		record.MetaKeyFact.Set(facts, w.badMetaKey)
	}
})

// envelopeOf returns the shape of a message that came back for a request of a method.
func envelopeOf(w *walk, asked string, message gjson.Result) shape {
	version, shapes := needs("jsonrpc", oneOfWords("2.0")), mcpShapes()
	method, result, rpcError := message.Get("method"), message.Get("result"), message.Get("error")
	switch {
	case method.Exists() && message.Get("id").Exists():
		return objectOf(version, needs("method", aString), needs("id", anID), allows("params", anyObject))
	case method.Exists():
		params := allows("params", anyObject)
		if i := slices.IndexFunc(shapes.notifications, func(n member) bool { return n.name == method.Str && n.holdsIn(w.revision) }); i >= 0 {
			params.shape, params.required = shapes.notifications[i].shape, shapes.notifications[i].required
		}
		return objectOf(version, needs("method", aString), params)
	case result.Exists() && rpcError.Exists():
		w.fault("error", "present beside result", "only one of the two")
		return objectOf(version)
	case result.Exists():
		return objectOf(version, needs("id", anID), needs("result", shapes.resultOf(w.revision, asked, result)))
	}
	return objectOf(version, needs("id", anID).until(mcp.Rev20250618), allows("id", anID).since(mcp.Rev20251125),
		needs("error", objectOf(needs("code", anInteger), needs("message", aString), dataOf(rpcError.Get("code").Int()))))
}

func dataOf(code int64) member {
	switch code {
	case mcp.UnsupportedVersion:
		return needs("data", objectOf(needs("requested", aString), needs("supported", arrayOf(aString)))).since(mcp.Rev20260728)
	case mcp.MissingCapability:
		return needs("data", objectOf(needs("requiredCapabilities", anyObject))).since(mcp.Rev20260728)
	}
	return allows("data", anyValue)
}

func (s *messageShapes) resultOf(revision, method string, result gjson.Result) shape {
	stateless, kind := mcp.Stateless.In(revision), result.Get("resultType").Str
	switch known, isKnown := s.results[method]; {
	case stateless && kind == "input_required":
		return s.inputRequired
	case mcp.CoreTasks.In(revision) && method == "tools/call" && result.Get("task").Exists():
		return s.createdTask
	case !isKnown, stateless && kind == "task", !mcp.CoreTasks.In(revision) && slices.Contains(taskMethods, method):
		return s.emptyResult // an extension may define the rest
	default:
		return known
	}
}

var taskMethods = []string{"tasks/get", "tasks/cancel", "tasks/list"}
