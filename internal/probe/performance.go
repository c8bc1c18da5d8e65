package probe

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	maxTimedTools = 10
	// sampleBudget is the time that a tool gets for each sample. A slower one gives fewer samples.
	sampleBudget = 300 * time.Millisecond
	// loadCalls is the least that --allow-load sends in search of a rate limit.
	loadCalls = 200
	// maxRecovery is the longest wait between two looks at a rate limit that names no time.
	maxRecovery = 32 * time.Second
)

// probePerformance times repeated calls one after another, and then sends a burst.
func (r *run) probePerformance() error {
	c, pacing, quick := r.sessions[0], r.settings.Pacing, r.quickCalls()
	c.sample(c.liveness(record.Sample))
	for _, call := range quick[:min(len(quick), maxTimedTools)] {
		c.sample(call.request(record.Sample))
	}
	if pacing.Concurrency < 2 {
		return nil
	}
	burst := c.liveness(record.Burst)
	if len(quick) > 0 {
		burst = slices.MinFunc(quick[:min(len(quick), maxTimedTools)], byDuration).request(record.Burst)
	}
	c.burst(burst)
	return nil
}

// quickCalls returns the calls that may be made again.
func (r *run) quickCalls() []toolCall {
	return slices.DeleteFunc(slices.Clone(r.answered), func(call toolCall) bool { return !call.isRepeatable() })
}

func byDuration(a, b toolCall) int { return cmp.Compare(a.first.Timings.Total, b.first.Timings.Total) }

// sample repeats a request until one gets no answer, or the time for it is spent.
func (c *client) sample(q request) {
	samples := c.run.settings.Pacing.Samples
	left := time.Duration(samples) * sampleBudget
	for taken := 0; taken < samples && (left > 0 || taken < 2); taken++ {
		answer := c.send(q)
		if left -= answer.Timings.Total; answer.Failure != nil {
			return
		}
	}
}

// burst sends waves of calls, and stops after one in which a call was not served. A wave takes its turns at the
// pacer first, and then leaves as one.
func (c *client) burst(q request) {
	r, pacing := c.run, c.run.settings.Pacing
	waves := pacing.Samples
	if pacing.AllowLoad {
		waves = max(waves, (loadCalls+pacing.Concurrency-1)/pacing.Concurrency)
	}
	var unserved, limited atomic.Bool
	for ; waves > 0 && !unserved.Load(); waves-- {
		if q.ctx = wire.Unpaced(r.ctx); !pacing.AllowLoad {
			q.ctx = r.paceAhead(pacing.Concurrency)
		}
		together(slices.Repeat([]func(){func() {
			answer := c.sendOnce(q)
			unserved.CompareAndSwap(false, !answer.Succeeded())
			limited.CompareAndSwap(false, answer.Status == http.StatusTooManyRequests)
		}}, pacing.Concurrency)...)
	}
	// What follows should not be refused for what the burst used up.
	for wait := throttleDelay; limited.Load() && wait <= maxRecovery; wait *= 2 {
		if c.sendOnce(c.liveness(record.Recovery)).Status != http.StatusTooManyRequests || wire.Sleep(r.ctx, wait) != nil {
			return
		}
	}
}

// paceAhead waits for the turns of some requests, and returns a context in which they wait no more.
func (r *run) paceAhead(requests int) context.Context {
	if r.http == nil {
		return r.ctx
	}
	return r.http.PaceAhead(r.ctx, r.target.URL, requests)
}
