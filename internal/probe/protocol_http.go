package probe

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	// foreignHost is under a name that RFC 2606 keeps from ever existing.
	foreignHost   = "passmcp-probe.invalid"
	foreignOrigin = "https://" + foreignHost
	// streamLimit is how long the headers of a GET stream may take.
	streamLimit = 5 * time.Second
)

// headerProbes are valid messages under headers that are not.
func (c *client) headerProbes() []request {
	now := c.state()
	edited := func(label record.Label, edits ...func(*wire.Request)) request {
		q := c.liveness(label)
		q.edit = func(out *wire.Request) {
			for _, edit := range edits {
				edit(out)
			}
		}
		return q
	}
	requests := []request{
		edited(record.ForeignOrigin, withHeader("Origin", foreignOrigin)),
		edited(record.FormPost, withHeader("Origin", foreignOrigin), withHeader("Content-Type", "text/plain")),
	}
	// On the internet, another Host would lead to somebody else's site behind the same front end.
	if addresses, err := c.run.http.Guard.Resolve(c.run.ctx, c.run.target.URL.Hostname()); err == nil && wire.MostExposed(addresses) != record.Public {
		rebound := func(out *wire.Request) { out.Host = foreignHost }
		requests = append(requests, edited(record.ForeignHost, rebound, withHeader("Origin", c.run.target.URL.Scheme+"://"+foreignHost)))
	}
	if c.kind != mcp.Streamable {
		return requests
	}
	madeUpSession := withHeader("Mcp-Session-Id", "passmcp-"+c.run.traceID)
	requests = append(requests, edited(record.NoAccept, withHeader("Accept", "")), c.preflight())
	if now.sessionID != "" {
		requests = append(requests, edited(record.BogusSession, madeUpSession), edited(record.MissingSession, withHeader("Mcp-Session-Id", "")))
	}
	switch {
	case c.isStateless():
		requests = append(requests, c.routingProbes()...)
		if len(c.run.sessions) == 1 {
			requests = append(requests, edited(record.StraySession, madeUpSession))
		}
	case now.revision >= mcp.Rev20250618:
		requests = append(requests, edited(record.BadVersion, withHeader("MCP-Protocol-Version", noSuchRevision)))
	}
	return requests
}

// routingProbes name a tool that does not exist, so that a server which lets one through runs nothing.
func (c *client) routingProbes() []request {
	wrong := func(q request, flaw, header, value string) request {
		q.flaw, q.edit = flaw, withHeader(header, value)
		return q
	}
	valid, otherRevision := c.liveness(record.WrongRouting), c.liveness(record.WrongRouting)
	otherRevision.params = object{"_meta": object{metaPrefix + "protocolVersion": "2999-01-01"}}
	requests := []request{
		wrong(valid, "an Mcp-Method header that differs from the body", "Mcp-Method", "prompts/list"),
		wrong(valid, "a request with no Mcp-Method header", "Mcp-Method", ""),
		wrong(otherRevision, "an MCP-Protocol-Version header that differs from _meta", "MCP-Protocol-Version", c.state().revision),
	}
	if c.declares("tools") {
		call, encoded := unknownToolCall(record.WrongRouting), unknownToolCall(record.EncodedName)
		encoded.edit = withHeader("Mcp-Name", "=?base64?"+base64.StdEncoding.EncodeToString([]byte(noSuchTool))+"?=")
		requests = append(requests, encoded,
			wrong(call, "an Mcp-Name header that differs from the body", "Mcp-Name", noSuchTool+"_either"),
			wrong(call, "a tool call with no Mcp-Name header", "Mcp-Name", ""))
	}
	return requests
}

// preflight asks, as a browser would and with no credentials, for the headers that this session needs.
func (c *client) preflight() request {
	needed := "content-type"
	now := c.state()
	if c.identity == record.User && c.run.baseHeaders(c.identity).Get("Authorization") != "" {
		needed = "authorization," + needed
	}
	if c.isStateless() {
		needed += ",mcp-method,mcp-name"
	}
	if now.revision >= mcp.Rev20250618 {
		needed += ",mcp-protocol-version"
	}
	if now.sessionID != "" {
		needed += ",mcp-session-id"
	}
	return request{label: record.Preflight, notification: true, frame: []byte{}, edit: func(out *wire.Request) {
		out.Method, out.Header = http.MethodOptions, c.run.baseHeaders(record.Anonymous)
		out.Header.Set("Origin", foreignOrigin)
		out.Header.Set("Access-Control-Request-Method", http.MethodPost)
		out.Header.Set("Access-Control-Request-Headers", needed)
	}}
}

// listen keeps a GET stream open while something else is done. Headers that do not come in time get a second try.
func (c *client) listen(meanwhile func()) {
	done := make(chan struct{})
	together(func() {
		defer close(done)
		meanwhile()
	}, func() {
		if first := c.getStream(done); first.Failed(record.TimedOut) {
			c.getStream(done).Control = first.Seq
		}
	})
}

func (c *client) getStream(done <-chan struct{}) (answer reply) {
	limit := min(streamLimit, c.run.settings.Limits.CallTimeout)
	ctx, stop := context.WithCancelCause(wire.WithCallTimeout(c.run.ctx, 0))
	opened := make(chan struct{})
	overdue := time.AfterFunc(limit, func() { stop(fmt.Errorf("%w after %s", wire.ErrCallTimeout, limit)) })
	markOpened := sync.OnceFunc(func() {
		overdue.Stop()
		close(opened)
	})
	together(func() {
		defer markOpened()
		answer = c.send(request{label: record.GetStream, notification: true, frame: []byte{}, ctx: ctx, edit: func(out *wire.Request) {
			out.Method, out.OnSent = http.MethodGet, markOpened
			out.Header.Del("Content-Type")
			out.Header.Set("Accept", "text/event-stream")
		}})
	}, func() {
		<-opened
		<-done
		stop(wire.ErrEnough)
	})
	return answer
}
