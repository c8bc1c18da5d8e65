package probe

import (
	"context"
	"sync"
	"time"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	// noSuchRevision is a date before MCP.
	noSuchRevision = "1999-01-01"
	// fenceGrace lets the answer to an invalid frame arrive just after that of the request sent behind it.
	fenceGrace = 20 * time.Millisecond
	// headStart is how long a probe has the server to itself. One that kills the server is then known, and those that
	// hang are waited for together.
	headStart = 100 * time.Millisecond
	// ignoredLimit is the wait for a method that the server may not know, once it has let a whole time limit pass on one.
	ignoredLimit = 3 * time.Second
	// maxBroken is how many processes of one session the probes may break.
	maxBroken = 3
)

// probeProtocol sends requests that the server must refuse, each beside one that it must serve.
func (r *run) probeProtocol() error {
	r.inEachSession(func(c *client) {
		control := c.send(c.liveness(record.Liveness))
		if !control.HasResult() {
			c.pingless.Store(true)
			c.ignoresUnknown.Store(control.Failed(record.TimedOut))
			if control = c.send(c.liveness(record.StandIn)); control.Failure != nil {
				return
			}
		}
		switch c.kind {
		case mcp.Stdio:
			c.probeProcess(control.Event)
		case mcp.SSE:
			c.sendInTurn(append(c.messageProbes(), c.headerProbes()...), control.Event)
			if other := c.secondSession(control.Event); other != nil {
				other.sendInvalidFrames(control.Event)
				other.close()
			}
		default:
			c.probeStreamable(control.Event)
		}
	})
	return nil
}

// probeProcess spares the session's own process, unless the server cannot be started twice.
func (c *client) probeProcess(control *record.Event) {
	left, other := c.messageProbes(), c.secondSession(control)
	if other == nil {
		c.sendInTurn(left, control)
		return
	}
	for broken := 1; other != nil; broken++ {
		h := newHealth(other)
		h.expendable = true
		other.health.Store(h)
		other.ignoresUnknown.Store(c.ignoresUnknown.Load())
		if left = other.sendInTurn(left, control); !h.isLost() {
			other.health.Store(nil) // the fences show what the frames do to it
			other.sendInvalidFrames(control)
		}
		c.ignoresUnknown.Store(other.ignoresUnknown.Load())
		if other.close(); !h.isLost() || broken == maxBroken || h.culprit.Failed(record.TimedOut) {
			return
		}
		other = c.sibling()
	}
}

func (c *client) probeStreamable(control *record.Event) {
	probes := append(c.messageProbes(), c.headerProbes()...)
	if c.isStateless() {
		c.sendInTurn(append(append(probes, c.invalidFrames()...), c.unsupportedRevision()), control)
		c.listen(func() {})
		return
	}
	probes = append(append(probes, c.invalidFrames()...), c.unknownNotification())
	// A session may have one GET stream, and the server may be slow to see that we closed it.
	listener := c.secondSession(control)
	if listener == nil {
		listener = c
	} else {
		defer listener.close()
	}
	listener.listen(func() { c.sendInTurn(probes, control) })
}

// secondSession opens a connection that a probe may break, asking first for a revision that does not exist: some
// servers look at the revision of the first request alone. It is nil if the server allows no second one.
func (c *client) secondSession(control *record.Event) *client {
	other := c.unopened()
	if other.state().transport == nil {
		return nil
	}
	other.update(func() { other.revision = c.state().revision })
	if c.isStateless() {
		q := c.unsupportedRevision()
		q.control = control
		if other.send(q).Failure == nil {
			other.discover(c.run.ctx)
		}
	} else {
		other.offer(record.UnknownOffer, noSuchRevision)
	}
	if other.isOpen() && other.state().revision == c.state().revision {
		other.pingless.Store(c.pingless.Load())
		return other
	}
	other.close()
	return c.sibling()
}

// sendInTurn returns the requests that it did not send because the server was gone.
func (c *client) sendInTurn(requests []request, control *record.Event) (unsent []request) {
	var group sync.WaitGroup
	defer group.Wait()
	for i, q := range requests {
		if h := c.watcher(); h != nil && h.isLost() {
			return requests[i:]
		}
		if q.control = control; c.ignoresUnknown.Load() {
			q.ctx = c.run.within(ignoredLimit)
		}
		answered := make(chan struct{})
		group.Go(func() {
			defer close(answered)
			if c.send(q).Failed(record.TimedOut) && q.label == record.UnknownMethod {
				c.ignoresUnknown.Store(true)
			}
		})
		select {
		case <-answered:
		case <-time.After(headStart):
		}
	}
	return nil
}

// sendInvalidFrames stops at the first frame that ends the connection. The most harmless goes first.
func (c *client) sendInvalidFrames(control *record.Event) {
	frames := c.invalidFrames()
	if !c.isStateless() || c.kind == mcp.Stdio {
		frames = append([]request{c.unknownNotification()}, frames...)
	}
	for _, q := range frames {
		q.control = control
		if _, fence := c.sendFenced(q); fence.Failure != nil {
			return
		}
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
