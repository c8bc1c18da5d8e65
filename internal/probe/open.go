package probe

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

// farewellLimit bounds the DELETE that only tidies up.
const farewellLimit = 2 * time.Second

// discover opens the client in the stateless revision, if the server speaks it.
func (c *client) discover(ctx context.Context) reply {
	c.update(func() { c.revision = mcp.Rev20260728 })
	answer := c.send(request{label: record.Discover, method: "server/discover", ctx: ctx})
	offersIt := slices.ContainsFunc(answer.result().Get("supportedVersions").Array(), func(v gjson.Result) bool {
		return v.String() == mcp.Rev20260728
	})
	if answer.HasResult() && offersIt {
		c.opening = answer
	}
	return answer
}

// initialize opens the client with a handshake, in the revision that the server answers an offer with.
func (c *client) initialize(offer string) reply {
	c.update(func() { c.revision = offer })
	return c.offer(record.Initialize, offer)
}

func (c *client) offer(label record.Label, revision string) reply {
	answer := c.send(request{
		label: label, method: "initialize",
		params: object{"protocolVersion": revision, "capabilities": object{}, "clientInfo": clientInfo()},
	})
	if !answer.HasResult() {
		return answer
	}
	c.update(func() { c.sessionID = answer.raw.ResponseHeader.Get("Mcp-Session-Id") })
	if agreed := answer.result().Get("protocolVersion").String(); mcp.Handshake.In(agreed) {
		c.update(func() { c.revision = agreed })
		c.opening, answer.Revision = answer, agreed
		c.send(request{label: record.Initialized, method: "notifications/initialized", notification: true})
	}
	return answer
}

// negotiate offers the newest handshake revision. A server should answer with its own, but some refuse instead, and
// are then offered the older ones.
func (c *client) negotiate() reply {
	first := c.initialize(mcp.Rev20251125)
	if !first.HasCode(mcp.InvalidParams, mcp.InvalidRequest, mcp.UnsupportedVersion) {
		return first
	}
	supported := first.Reply().Get("error.data.supported").Array()
	for _, offer := range []string{mcp.Rev20250618, mcp.Rev20250326, mcp.Rev20241105} {
		if len(supported) > 0 && !slices.ContainsFunc(supported, func(v gjson.Result) bool { return v.String() == offer }) {
			continue
		}
		if answer := c.initialize(offer); c.isOpen() {
			return answer
		}
	}
	return first
}

func (c *client) isOpen() bool { return c.opening.Event != nil }

// openStream makes the GET of the HTTP+SSE transport. The client has a transport afterwards if the server speaks it.
func (c *client) openStream() reply {
	r := c.run
	out := wire.Request{URL: r.target.URL.String(), Header: r.baseHeaders(c.identity)}
	out.Header.Set("Accept", "text/event-stream")
	event := r.add(&record.Event{Kind: record.Exchange, Label: record.OpenStream, Connection: c.number, Identity: c.identity})
	stream, exchange := wire.OpenSSE(r.ctx, r.http, out, c.unsolicited)
	if stream != nil {
		if endpoint, err := url.Parse(stream.Endpoint); err == nil {
			for _, values := range endpoint.Query() {
				r.addSessionSecret(values[0])
			}
		}
		c.update(func() { c.transport = stream })
	}
	return r.fill(event, out, exchange)
}

// endSession asks the server to forget the client's session.
func (c *client) endSession(ctx context.Context) reply {
	return c.send(request{label: record.EndSession, notification: true, frame: []byte{}, ctx: ctx, edit: func(out *wire.Request) {
		out.Method = http.MethodDelete
		out.Header.Del("Content-Type")
	}})
}

// sibling opens one more connection like c, which a probe may break. It is nil if the server allows none.
func (c *client) sibling() *client {
	other := c.unopened()
	if other.state().transport == nil || !other.openLike(c) {
		other.close()
		return nil
	}
	other.pingless.Store(c.pingless.Load())
	return other
}

// unopened returns a new connection of c's kind, which has no transport if none could be made.
func (c *client) unopened() *client {
	if c.kind != mcp.Stdio {
		other := c.run.newClient(c.identity, c.kind)
		if c.kind == mcp.SSE {
			other.openStream()
		}
		return other
	}
	// The spare has been asked for the stateless revision, and did not speak it.
	if spare := c.run.takeSpare(); spare != nil {
		return spare
	}
	other, _ := c.run.startProcess() // the launch is in the record
	return other
}

func (c *client) openLike(model *client) bool {
	if model.isStateless() {
		c.discover(c.run.ctx)
	} else {
		c.initialize(model.state().revision)
	}
	return c.isOpen()
}
