package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	pulseLimit = 10 * time.Second
	// pulsePause lets a server that was only overloaded recover before its second chance.
	pulsePause   = 300 * time.Millisecond
	maxSuspected = 3
)

// health tells a request that broke off from a server that is gone. Once it is gone nothing more is sent or waited
// for, so that one cause gives one finding and one wait.
type health struct {
	// witnesses are the open clients that can take the server's pulse.
	witnesses []*client
	// expendable marks a process that is ours to break. The request that broke it keeps its failure.
	expendable bool

	// lost ends, with the reason, when the server is gone.
	lost context.Context
	lose context.CancelCauseFunc

	// examining is held while the pulse is taken, and new requests wait for it.
	examining sync.Mutex
	confirmed time.Time
	culprit   *record.Event

	mu       sync.Mutex
	inFlight map[*record.Event]bool
}

func newHealth(witnesses ...*client) *health {
	h := &health{witnesses: witnesses, inFlight: map[*record.Event]bool{}}
	h.lost, h.lose = context.WithCancelCause(context.Background())
	return h
}

// watchSessions starts to watch the server: all of it over HTTP, and each session's process over stdio.
func (r *run) watchSessions() {
	if !r.target.IsStdio() {
		r.health.Store(newHealth(r.sessions...))
		return
	}
	for _, c := range r.sessions {
		c.health.Store(newHealth(c))
	}
}

// whyLost is nil while every session's server is there.
func (r *run) whyLost() error {
	for _, c := range r.sessions {
		if h := c.watcher(); h != nil && h.isLost() {
			return context.Cause(h.lost)
		}
	}
	return nil
}

func (c *client) watcher() *health { return cmp.Or(c.health.Load(), c.run.health.Load()) }

func (h *health) isLost() bool { return h.lost.Err() != nil }

// watched makes an exchange and logs it, unless the server is gone.
func (c *client) watched(q request, event *record.Event, out wire.Request) reply {
	r, h, transport := c.run, c.watcher(), c.state().transport
	ctx, stop := context.WithCancelCause(cmp.Or(q.ctx, r.ctx))
	defer stop(nil)
	if h == nil || q.label == record.Pulse || c.closed.Load() && !h.isLost() {
		return r.fill(event, out, transport.Send(ctx, out))
	}
	h.examining.Lock()
	lost := h.isLost()
	h.examining.Unlock()
	if lost {
		if out.OnSent != nil {
			out.OnSent() // a probe may be waiting for it
		}
		return r.fill(event, out, &wire.Exchange{Failure: h.halted()})
	}
	defer context.AfterFunc(h.lost, func() { stop(context.Cause(h.lost)) })()
	if q.method != "" && q.method != "subscriptions/listen" {
		defer h.track(event)()
	}
	answer := r.fill(event, out, transport.Send(ctx, out))
	if c.looksGone(answer) {
		h.examine(event)
	} else if answer.Failed(record.Halted) {
		h.blame(event)
	}
	return answer
}

func (h *health) halted() *record.Failure {
	return &record.Failure{Kind: record.Halted, Message: context.Cause(h.lost).Error()}
}

func (h *health) track(event *record.Event) (done func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.inFlight[event] = true
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.inFlight, event)
	}
}

// suspects returns the requests in flight, oldest first.
func (h *health) suspects(failed *record.Event) []*record.Event {
	h.mu.Lock()
	defer h.mu.Unlock()
	all := maps.Clone(h.inFlight)
	all[failed] = true
	return slices.SortedFunc(maps.Keys(all), func(a, b *record.Event) int { return cmp.Compare(a.Seq, b.Seq) })
}

// looksGone reports whether an answer is one that a dead, stuck or restarted server gives.
func (c *client) looksGone(answer reply) bool {
	if answer.Status == http.StatusNotFound {
		// In the last phase we end sessions ourselves.
		return c.state().sessionID != "" && answer.Control == 0 && answer.Phase != settings.Resilience && slices.Contains(c.run.sessions, c)
	}
	isPage := answer.Status == http.StatusOK && answer.RPC.ID != nil && answer.MediaType() == "text/html" && !answer.Reply().Exists()
	return isPage || answer.Failed(record.TimedOut, record.Closed, record.Unreachable) || answer.Status >= http.StatusInternalServerError
}

// examine takes the pulse after an exchange broke off. If there is none, that exchange says nothing of its request.
func (h *health) examine(failed *record.Event) {
	noticed := time.Now()
	h.examining.Lock()
	defer h.examining.Unlock()
	if !h.isLost() && h.confirmed.Before(noticed) {
		suspects := h.suspects(failed)
		if pulse, gone := h.takePulse(); gone {
			h.declareLost(pulse, suspects)
		}
		h.confirmed = time.Now()
	}
	if h.isLost() && failed != h.culprit {
		failed.Failure = h.halted()
	}
}

// blame gives the request that broke an expendable process its failure, if we stopped waiting for it first.
func (h *health) blame(halted *record.Event) {
	h.examining.Lock()
	defer h.examining.Unlock()
	if halted == h.culprit {
		halted.Failure = &record.Failure{Kind: record.TimedOut, Message: "the process stopped answering"}
	}
}

func (h *health) takePulse() (pulse reply, gone bool) {
	for _, c := range h.witnesses {
		if c.closed.Load() {
			continue
		}
		if pulse, gone = c.pulse(); gone && c.kind != mcp.Stdio && !pulse.Failed(record.TimedOut) && wire.Sleep(c.run.ctx, pulsePause) == nil {
			pulse, gone = c.pulse()
		}
		if gone {
			break
		}
	}
	return pulse, gone
}

// pulse asks in two ways, since the server may be there and only ignore one of them.
func (c *client) pulse() (pulse reply, gone bool) {
	ctx, stop := context.WithCancelCause(c.run.within(pulseLimit))
	defer stop(nil)
	var listed reply
	ask := func(into *reply, q request) func() {
		return func() {
			q.ctx = ctx
			if *into = c.send(q); !c.looksGone(*into) {
				stop(wire.ErrEnough)
			}
		}
	}
	together(ask(&pulse, c.liveness(record.Pulse)), ask(&listed, request{label: record.Pulse, method: c.firstList().Method}))
	return pulse, ctx.Err() == nil
}

func (h *health) declareLost(pulse reply, suspects []*record.Event) {
	var names []string
	for _, e := range suspects[:min(len(suspects), maxSuspected)] {
		names = append(names, fmt.Sprintf("req#%d (%s)", e.Seq, strings.TrimSpace(cmp.Or(e.RPC.Method, string(e.Label))+" "+e.Subject)))
	}
	reason := "the server stopped answering at " + strings.Join(names, " or ")
	if h.expendable {
		h.culprit = suspects[0]
	} else {
		pulse.Label, pulse.Control = record.LastCall, suspects[0].Seq
		record.LostFact.Set(&pulse.Facts, reason)
	}
	h.lose(errors.New(reason + ": the next request got " + pulse.Outcome()))
}

// within returns the run's context, with no more than limit for each call.
func (r *run) within(limit time.Duration) context.Context {
	return wire.WithCallTimeout(r.ctx, min(limit, r.settings.Limits.CallTimeout))
}
