package probe

import (
	"context"
	"sync"
	"time"

	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/wire"
)

const (
	// foreignOrigin is under a name that RFC 2606 keeps from ever existing.
	foreignOrigin = "https://passmcp-probe.invalid"
	// fenceGrace lets the answer to an invalid frame arrive just after that of the request sent behind it.
	fenceGrace = 20 * time.Millisecond
)

// probeProtocol sends requests that the server must refuse, each beside one that it must serve.
func (r *run) probeProtocol() error {
	r.inEachSession(func(c *client) {
		control := c.send(c.liveness(record.Liveness))
		if control.Failure != nil {
			return
		}
		probes := []func(){func() { c.sendInvalidFrames(control.Event) }}
		for _, q := range c.protocolRequests() {
			q.control = control.Event
			probes = append(probes, func() { c.send(q) })
		}
		together(probes...)
	})
	return nil
}

func (c *client) protocolRequests() []request {
	edited := func(label record.Label, edit func(*wire.Request)) request {
		q := c.liveness(label)
		q.edit = edit
		return q
	}
	echo := c.liveness(record.IDEcho)
	echo.id = `"passmcp-echo"`
	requests := []request{echo, {label: record.UnknownMethod, method: "passmcp/no-such-method"}}
	if c.declares("tools") {
		requests = append(requests,
			request{label: record.NamelessCall, method: "tools/call", params: object{}},
			request{label: record.UnknownTool, method: "tools/call", params: object{"name": "passmcp_no_such_tool", "arguments": object{}}})
	}
	if c.kind != record.Stdio {
		requests = append(requests, edited(record.ForeignOrigin, withHeader("Origin", foreignOrigin)))
	}
	if c.state().sessionID != "" {
		requests = append(requests, edited(record.BogusSession, withHeader("Mcp-Session-Id", "passmcp-"+c.run.traceID)))
	}
	if c.kind != record.Stdio && c.isStateless() {
		requests = append(requests, edited(record.WrongMethodTag, withHeader("Mcp-Method", "tools/list")))
	}
	return requests
}

func (c *client) sendInvalidFrames(control *record.Event) {
	// The line is wrong, not merely unfinished, so that a server which reads a stream of JSON cannot wait for more.
	malformed := request{label: record.MalformedJSON, method: c.liveness("").method, frame: []byte(`{"jsonrpc":"2.0","id":1,"method":}`), control: control}
	if c.kind == record.Streamable {
		c.send(malformed)
	} else if throwaway := c.sibling(); throwaway != nil {
		throwaway.sendFenced(malformed)
		throwaway.close()
	}
}

// sendFenced sends a frame that may get no answer, and a valid request behind it, which ends the wait.
func (c *client) sendFenced(q request) (answer, fence reply) {
	ctx, stop := context.WithCancelCause(c.run.ctx)
	sent := make(chan struct{})
	markSent, edit := sync.OnceFunc(func() { close(sent) }), q.edit
	q.ctx, q.edit = ctx, func(out *wire.Request) {
		if out.OnSent = markSent; edit != nil {
			edit(out)
		}
	}
	together(func() {
		defer stop(wire.ErrEnough)
		answer = c.send(q)
	}, func() {
		<-sent
		fence = c.send(c.liveness(record.Fence))
		_ = wire.Sleep(ctx, fenceGrace) // it ends early once the frame is answered
		stop(wire.ErrEnough)
	})
	fence.Control = answer.Seq
	return answer, fence
}
