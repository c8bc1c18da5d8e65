package probe

import (
	"net/http"
	"net/url"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/mcp/authmeta"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

// issuedID returns the session id that the server gave the client, in a header or in the endpoint of HTTP+SSE.
func (c *client) issuedID() string {
	stream, ok := c.state().transport.(*wire.SSE)
	if !ok {
		return c.opening.raw.ResponseHeader.Get("Mcp-Session-Id")
	}
	if endpoint, err := url.Parse(stream.Endpoint); err == nil {
		for key, values := range endpoint.Query() {
			if authmeta.IsSessionKey(key) {
				return values[0]
			}
		}
	}
	return ""
}

// probeSessionGuard opens a second session, to compare its id with the first, and to see what the id alone can do.
func (c *client) probeSessionGuard() {
	r := c.run
	if c.isStateless() || c.issuedID() == "" && c.kind != mcp.SSE {
		return
	}
	second := c.sibling()
	if c.issuedID() != "" {
		ids, openings := []string{c.issuedID()}, []int{c.opening.Seq}
		if second != nil && second.issuedID() != "" {
			ids, openings = append(ids, second.issuedID()), append(openings, second.opening.Seq)
		}
		seen := observe.SessionIDs(ids)
		seen.Openings = openings
		note(r, record.SessionIDsFact, seen)
	}
	if second != nil && c.identity == record.User && r.settings.Mode == settings.Check && r.isProtected() {
		second.lendSession()
	}
}

// lendSession uses the client's session as somebody who has only learnt its id would. DELETE comes last, as it may work.
func (c *client) lendSession() {
	r, valid := c.run, c.guardedRequest(record.OwnSession)
	control := c.send(valid)
	if !control.HasResult() {
		return
	}
	borrow := func(identity record.Identity, verb string, q request, send func(request) reply) reply {
		q.label, q.control, q.edit = record.BorrowedSession, control.Event, func(out *wire.Request) { out.Method = verb }
		return c.sendAs(identity, q, send)
	}
	borrow(record.Anonymous, http.MethodPost, valid, c.send)
	if other := r.contacts[record.OtherUser]; other != nil && other.opened() {
		borrow(record.OtherUser, http.MethodPost, valid, c.send)
	}
	if c.kind == mcp.Streamable {
		borrow(record.Anonymous, http.MethodGet, request{}, c.peekAtStream)
		if deleted := borrow(record.Anonymous, http.MethodDelete, request{frame: []byte{}, notification: true}, c.send); !deleted.Refused() {
			valid.control = deleted.Event
			c.send(valid)
		}
	}
}

// guardedRequest returns a harmless request that a login stands in front of. Some servers answer a ping for anybody.
func (c *client) guardedRequest(label record.Label) request {
	if c.declares("tools") {
		return request{label: label, method: mcp.Tools.Method}
	}
	return c.liveness(label)
}
