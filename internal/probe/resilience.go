package probe

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	crossingRounds = 3
	// crossingLimit is the wait for a request that has been answered within a second before.
	crossingLimit = 10 * time.Second
)

// probeResilience brings in a second client, and then ends each session and sees what is left of it.
func (r *run) probeResilience() error {
	for _, c := range r.sessions {
		if c.isStateless() {
			c.listAfresh()
		}
		if c.kind != mcp.Stdio && !c.isOver() {
			c.probeCrossing()
		}
	}
	r.inEachSession(func(c *client) {
		if c.send(c.liveness(record.LastCall)); c.state().sessionID != "" {
			c.probeEndedSession()
		}
	})
	r.closeClients()
	return nil
}

func (c *client) probeEndedSession() {
	defer c.update(func() { c.sessionID = "" })
	deleted := c.endSession(c.run.ctx)
	if deleted.Status < 200 || deleted.Status >= 300 {
		return
	}
	q := c.liveness(record.EndedSession)
	q.control = deleted.Event
	if c.send(q); !c.isOver() {
		c.secondClient(true)
	}
}

// secondClient opens one more connection, and notes on its opening exchange whether that worked. It may return nil.
func (c *client) secondClient(afterEnd bool) *client {
	other := c.unopened()
	if other.state().transport == nil {
		return nil
	}
	var opening reply
	if c.isStateless() {
		opening = other.discover(c.run.ctx)
	} else {
		opening = other.initialize(c.state().revision)
	}
	if record.SecondClientFact.Set(&opening.Facts, record.SecondClient{Opened: other.isOpen(), AfterEnd: afterEnd}); !other.isOpen() {
		return nil
	}
	other.pingless.Store(c.pingless.Load())
	return other
}

// listAfresh reads a list as the very first request of a new connection or process.
func (c *client) listAfresh() {
	list := c.firstList()
	if !c.declares(list.Capability) || c.isOver() {
		return
	}
	if c.run.http != nil {
		c.run.http.Close()
	}
	fresh := c.unopened()
	if fresh.state().transport == nil {
		return
	}
	fresh.update(func() { fresh.revision = c.state().revision })
	items, _ := fresh.readList(list, record.ListAfresh) // a page that fails is in the record
	if !slices.EqualFunc(c.listed[list], items, func(a, b gjson.Result) bool { return a.Raw == b.Raw }) {
		_, _ = c.readList(list, record.ListOnceMore)
	}
}

// probeCrossing has two clients use one id at once, for requests whose results cannot be taken for each other.
func (c *client) probeCrossing() {
	other := c.secondClient(false)
	if other == nil {
		return
	}
	long, kind, lead := c.longestRequest()
	short := c.liveness(record.Crossing)
	if kind == "" || long.method == short.method {
		return
	}
	for round := range crossingRounds {
		var first, second reply
		ctx := wire.WithCallTimeout(c.run.paceAhead(2), min(crossingLimit, c.run.settings.Limits.CallTimeout))
		long.id = strconv.FormatInt(1_000_000+int64(round), 10)
		long.ctx, short.ctx, short.id = ctx, ctx, long.id
		together(func() { first = c.send(long) }, func() {
			_ = wire.Sleep(ctx, lead*time.Duration(round)/crossingRounds) // the request sees a halt
			second = other.send(short)
		})
		isFinal := first.Succeeded() && cmp.Or(first.result().Get("resultType").Str, "complete") == "complete"
		crossed := []bool{isFinal && observe.ResultKind(first.result()) != kind, observe.ResultKind(second.result()) == kind}
		record.CrossingFact.Set(&first.Facts, record.Crossed{Other: second.Seq, GotOthers: crossed[0]})
		record.CrossingFact.Set(&second.Facts, record.Crossed{Other: first.Seq, GotOthers: crossed[1]})
		if slices.Contains(crossed, true) || first.Failure != nil || second.Failure != nil {
			return
		}
	}
}

// longestRequest returns the repeatable request that gives a race the most time, with its kind of result and its time.
func (c *client) longestRequest() (q request, kind string, takes time.Duration) {
	listed := map[string]bool{}
	for _, tool := range c.listed[mcp.Tools] {
		listed[tool.Get("name").Str] = true
	}
	quick := slices.DeleteFunc(c.run.quickCalls(), func(call toolCall) bool {
		return observe.ResultKind(call.final) == "" || !listed[call.tool.Get("name").Str]
	})
	if len(quick) > 0 {
		call := slices.MaxFunc(quick, byDuration)
		return call.request(record.Crossing), observe.ResultKind(call.final), call.first.Timings.Total
	}
	if list := c.firstList(); len(c.listed[list]) > 0 {
		return request{label: record.Crossing, method: list.Method}, list.Member, 0
	}
	return q, "", 0
}
