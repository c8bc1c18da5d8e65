package probe

import (
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/mcp/schema"
	"github.com/passmcp/passmcp-action/internal/mcp/toolrisk"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	// slowCall is the time from which a tool is not called a second time.
	slowCall = time.Second
	// onItsHeels is how soon after another a call ends that only waited for it. It is well below patience, by which
	// two tools that are equally slow end apart.
	onItsHeels = 100 * time.Millisecond
	// So many tools at most get a call with a missing argument, a mistyped one, and wrong headers.
	maxMissing, maxMistyped, maxWrongHeaders = 50, 5, 2
)

// toolCall is a tool with the arguments that it is called with.
type toolCall struct {
	usage
	client    *client
	tool      gjson.Result
	risk      toolrisk.Risk
	arguments object
}

func (t toolCall) isRepeatable() bool {
	return t.risk == toolrisk.ReadOnly && t.isDirect() && t.first.Timings.Total < slowCall
}

func (t toolCall) paramHeaders() []schema.ParamHeader {
	return schema.ParamHeaders(t.tool.Get("inputSchema"), t.arguments)
}

func (t toolCall) request(label record.Label) request {
	name := t.tool.Get("name").String()
	return request{
		label: label, method: "tools/call", subject: mcp.Tools.Subject(name), params: object{"name": name, "arguments": t.arguments},
		edit: func(out *wire.Request) {
			if out.Header.Get("Mcp-Method") == "" {
				return // only a request with routing headers has these
			}
			for _, header := range t.paramHeaders() {
				out.Header.Set(header.Name, headerValue(header.Value))
			}
		},
	}
}

// make calls the tool.
func (t *toolCall) make() {
	c, calls := t.client, t.client.run.settings.Calls
	if c.isOver() {
		return
	}
	given := calls.Arguments[t.tool.Get("name").Str]
	t.arguments = schema.Arguments(t.tool.Get("inputSchema").Raw, schema.Recipe{Seed: calls.Seed, FillOptional: calls.FillOptional, Given: given})
	q := t.request(record.CallTool)
	q.params["_meta"] = object{"progressToken": "passmcp-" + strconv.FormatInt(c.lastID.Add(1), 10)}
	c.askForTask(t.tool, q.params)
	t.usage = c.use(q, t.risk == toolrisk.ReadOnly)
	if t.given, t.madeUp = len(given) > 0, len(t.arguments) > len(given); t.final.Exists() {
		record.ToolResultFact.Set(&t.first.Facts, observe.ToolResult(t.tool, t.final, t.first.Revision))
		record.InjectionFact.Set(&t.first.Facts, observe.Injection(t.final))
	}
}

// callBeside calls read-only tools. A server may answer a liveness call and still run one tool at a time, so a call
// that seems to have waited for another is made again alone.
func (c *client) callBeside(calls []*toolCall) {
	uses := make([]func(), len(calls))
	for i, call := range calls {
		uses[i] = call.make
	}
	c.beside(uses)
	slow := slices.DeleteFunc(slices.Clone(calls), func(call *toolCall) bool { return call.first.Event == nil || call.first.Timings.Total < patience })
	var queued []*toolCall
	for i, call := range slow {
		switch ahead := call.waitedFor(slow[:i]); {
		case ahead == nil:
		case ahead.first.Failed(record.TimedOut) && !slices.Contains(queued, ahead):
			call.behind = ahead.first.Subject
		default:
			queued = append(queued, call)
		}
	}
	for _, call := range queued {
		call.first.Label, call.first.Facts, call.usage = record.Queued, nil, usage{}
		call.make()
	}
}

// waitedFor returns the earlier call that may be why this one was slow or got no answer.
func (t toolCall) waitedFor(earlier []*toolCall) *toolCall {
	timedOut := t.first.Failed(record.TimedOut)
	if t.first.Timings.Total < slowCall && !timedOut {
		return nil
	}
	for _, other := range earlier {
		if other.ended.After(t.first.Time) && (timedOut || other.first.Failed(record.TimedOut) || t.ended.Sub(other.ended).Abs() < onItsHeels) {
			return other
		}
	}
	return nil
}

// probeCalls varies the calls that worked. An older session gets one variant of each kind.
func (c *client) probeCalls(calls []*toolCall, isOlder bool) {
	quick := slices.DeleteFunc(slices.Clone(calls), func(call *toolCall) bool { return !call.isRepeatable() })
	var uses []func()
	vary := func(limit int, variants func(toolCall) []request) {
		for _, call := range quick {
			requests := variants(*call)
			for _, q := range requests {
				q.control = call.first.Event
				uses = append(uses, func() { c.send(q) })
			}
			if len(requests) > 0 {
				if limit--; limit == 0 || isOlder {
					return
				}
			}
		}
	}
	vary(maxMissing, toolCall.lackingArgument)
	vary(maxMistyped, toolCall.mistypingArgument)
	if c.isStateless() && c.kind != mcp.Stdio {
		vary(maxWrongHeaders, toolCall.varyingHeaders)
	}
	c.beside(uses)
	c.probeUndeclaredTask(calls)
	c.probeCancellation(quick)
}

func (t toolCall) lackingArgument() []request {
	name := schema.NeededParameter(t.tool.Get("inputSchema"))
	if name == "" {
		return nil
	}
	t.arguments = maps.Clone(t.arguments)
	delete(t.arguments, name)
	q := t.request(record.MissingArgument)
	q.flaw = "a call without the required " + name
	return []request{q}
}

func (t toolCall) mistypingArgument() []request {
	name, value := schema.MistypedArgument(t.tool.Get("inputSchema"))
	if name == "" {
		return nil
	}
	t.arguments = maps.Clone(t.arguments)
	t.arguments[name] = value
	q := t.request(record.MistypedArgument)
	q.flaw = "a call with a value of the wrong type for " + name
	return []request{q}
}

func (t toolCall) varyingHeaders() []request {
	headers := t.paramHeaders()
	if len(headers) == 0 {
		return nil
	}
	header := headers[0]
	with := func(label record.Label, value, flaw string) request {
		q := t.request(label)
		addHeaders := q.edit
		q.flaw, q.edit = "a call "+flaw, func(out *wire.Request) {
			addHeaders(out)
			withHeader(header.Name, value)(out)
		}
		return q
	}
	return []request{
		with(record.WrongParamHeader, headerValue(header.Value+"7"), "whose "+header.Name+" differs from the body"),
		with(record.WrongParamHeader, "", "with no "+header.Name),
		with(record.EncodedParamHeader, "=?base64?"+base64.StdEncoding.EncodeToString([]byte(header.Value))+"?=", "with its "+header.Name+" in base64"),
	}
}
