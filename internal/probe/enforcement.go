package probe

import (
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

// maxGuardedTools bounds the tools that are called again without the user's credentials.
const maxGuardedTools = 3

// probeEnforcement repeats what the user is served without the user's credentials, since a guard on the opening
// request says nothing of the later ones.
func (c *client) probeEnforcement() {
	r := c.run
	if c.identity != record.User || r.settings.Mode != settings.Check || !c.declares("tools") {
		return
	}
	// A server may end a session in which it has seen a bad token, and earlier probes may have ended the first.
	if !c.isStateless() {
		if c = c.sibling(); c == nil {
			return
		}
		defer c.close()
	}
	if r.isProtected() {
		c.tryAsStrangers(request{label: record.OwnRequest, method: mcp.Tools.Method})
	}
	tried := 0
	for _, call := range r.answered {
		if tried < maxGuardedTools && call.isRepeatable() && c.tryAsStrangers(call.request(record.OwnRequest)) {
			tried++
		}
	}
	if tried == 0 {
		c.tryAsStrangers(unknownToolCall(record.OwnRequest))
	}
}

// tryAsStrangers sends a request as the user, with no credentials, and with made-up ones. It reports whether the first
// was answered, without which the others show nothing.
func (c *client) tryAsStrangers(q request) bool {
	control := c.send(q)
	isUnknownTool := q.method == "tools/call" && q.subject == ""
	if !control.Succeeded() && (!isUnknownTool || isDenial(control) || !control.Reply().Exists()) {
		return false
	}
	q.label, q.control = record.StrippedRequest, control.Event
	if stripped := c.sendAs(record.Anonymous, q, c.send); !stripped.Succeeded() {
		q.label, q.control = record.ForgedRequest, stripped.Event
		c.sendAs(record.InvalidToken, q, c.send)
	}
	return true
}

// sendAs sends a request on the user's connection with the credentials of another identity.
func (c *client) sendAs(identity record.Identity, q request, send func(request) reply) reply {
	edit := q.edit
	q.edit = func(out *wire.Request) {
		for name := range c.run.baseHeaders(record.User) {
			out.Header.Del(name)
		}
		for name, values := range c.run.baseHeaders(identity) {
			out.Header[name] = values
		}
		if edit != nil {
			edit(out)
		}
	}
	answer := send(q)
	answer.Identity = identity
	return answer
}
