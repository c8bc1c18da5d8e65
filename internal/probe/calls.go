package probe

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/passmcp/passmcp-action/internal/mcp/toolrisk"
	"github.com/passmcp/passmcp-action/internal/probe/message"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/probe/probes"
	"github.com/passmcp/passmcp-action/internal/probe/session"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

// queuedWithin is how soon after another a call ends that only waited for it. It is well below probes.SoloWindow, by
// which two tools that are equally slow end apart.
const queuedWithin = 100 * time.Millisecond

// toolCall is a planned call, and how it went.
type toolCall struct {
	probes.Call
	client  *session.Client
	request message.Request
	use     use
	// spared says that the call was not made, for the reason notWorthTheWait.
	spared bool
}

// Under a rate limit, so many calls may fail for the server's set-up, with none working between them.
const (
	maxFailedAlike  = 5
	notWorthTheWait = "the server has a rate limit, and the calls before it failed for a missing key or upstream"
)

func (t *toolCall) failedForSetUp() bool {
	if t.First == nil {
		return false
	}
	wording, _ := record.ErrorTextFact.In(t.use.Last.Event)
	return wording.SetUp
}

func (t *toolCall) make() {
	if t.client.IsOver() {
		return
	}
	u := t.client.Use(t.request, t.Risk == toolrisk.ReadOnly)
	t.use.Use, t.First = u, u.First.Event
	t.Direct, t.Task, t.ResultKind = u.IsDirect(), u.Last.Label == record.FollowTask, observe.ResultKind(u.Final)
	if u.Final.Exists() {
		record.ToolResultFact.Set(&t.First.Facts, observe.ToolResult(t.Tool, u.Final, t.First.Revision))
		record.InjectionFact.Set(&t.First.Facts, observe.Injection(u.Final))
	}
}

// madeOf returns those of the calls that were made.
func madeOf(calls []*toolCall) []probes.Call {
	var made []probes.Call
	for _, call := range calls {
		if call.First != nil {
			made = append(made, call.Call)
		}
	}
	return made
}

// callOverlapping calls read-only tools. A server may answer a liveness call and still run one tool at a time, so a
// call that seems to have waited for another is made again alone.
func callOverlapping(c connection, calls []*toolCall) {
	var failedAlike atomic.Int32
	jobs := make([]func(), len(calls))
	for i, call := range calls {
		jobs[i] = func() {
			if call.spared = c.Server.Throttled() && failedAlike.Load() >= maxFailedAlike; call.spared {
				c.ledger.Withdraw(call.request, notWorthTheWait)
				return
			}
			if call.make(); call.use.IsDone() {
				failedAlike.Store(0)
			} else if call.failedForSetUp() {
				failedAlike.Add(1)
			}
		}
	}
	c.overlapping(jobs)
	slow := slices.DeleteFunc(slices.Clone(calls), func(call *toolCall) bool { return call.First == nil || call.First.Timings.Total < probes.SoloWindow })
	var queued []*toolCall
	for i, call := range slow {
		switch ahead := call.waitedFor(slow[:i]); {
		case ahead == nil:
		case ahead.First.Failed(record.TimedOut) && !slices.Contains(queued, ahead):
			call.use.behind = ahead.First.Subject
		default:
			queued = append(queued, call)
		}
	}
	for _, call := range queued {
		call.First.SetAside, call.First.Facts, call.request.Retries = record.Queued, nil, call.First.Seq
		call.First, call.Direct, call.use.Use = nil, false, session.Use{}
		call.make()
	}
}

// waitedFor returns the earlier call that may be why this one was slow or got no answer.
func (t *toolCall) waitedFor(earlier []*toolCall) *toolCall {
	timedOut := t.First.Failed(record.TimedOut)
	if t.First.Timings.Total < probes.SlowCall && !timedOut {
		return nil
	}
	for _, other := range earlier {
		endedTogether := t.use.Ended.Sub(other.use.Ended).Abs() < queuedWithin
		if other.use.Ended.After(t.First.Time) && (timedOut || other.First.Failed(record.TimedOut) || endedTogether) {
			return other
		}
	}
	return nil
}

// varyCalls sends changed copies of the calls that worked, and cancels one.
func varyCalls(c connection) {
	c.overlapping(c.sending(c.plan(probes.Variants.Probes()...)))
	// A task or a refusal comes at once, so a call that runs on is not waited for.
	for _, q := range c.plan(probes.UndeclaredTaskCall) {
		ctx, cancel := context.WithTimeoutCause(c.Server.PaceAhead(1), 2*probes.SlowCall, wire.ErrEnough)
		if answer := c.SendContext(ctx, q); !answer.Reply().Exists() {
			c.Cancel(answer.RPC.ID)
		}
		cancel()
	}
	tryCancellation(c)
}

// tryCancellation cancels a request that was never made and, if a tool takes long enough, one that is running.
func tryCancellation(c connection) {
	for _, q := range c.plan(probes.AfterCancel) {
		if !c.Send(c.Peer().Liveness(record.BeforeCancel)).HasResult() {
			c.ledger.Drop("the session did not answer a valid request before the cancellation either", q)
			return
		}
		cause := c.Cancel(json.RawMessage(`"passmcp-no-such-request"`))
		if call, found := c.known.Cancellable(); found {
			cause = abandon(c.Client, call.Request(record.Abandoned))
			// A handler may trip over the cancellation only when its work is done.
			_ = wire.Sleep(c.Server.Context(), call.First.Timings.Total)
		}
		q.After = cause.Seq
		c.Send(q)
	}
}

// abandon sends a request, and cancels it well before a tool that is worth it can have answered.
func abandon(c *session.Client, q message.Request) *record.Event {
	ctx, stop := context.WithCancelCause(c.Server.PaceAhead(1))
	var (
		sent  session.Reply
		group sync.WaitGroup
	)
	q.ID = `"passmcp-abandoned"`
	group.Go(func() {
		defer stop(nil)
		sent = c.SendContext(ctx, q)
	})
	if wire.Sleep(ctx, probes.SoloWindow/2) == nil {
		c.Cancel(json.RawMessage(q.ID))
	}
	stop(wire.ErrEnough)
	group.Wait()
	return sent.Event
}
