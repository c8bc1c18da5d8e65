package probe

import (
	"cmp"
	"slices"

	"github.com/passmcp/passmcp-action/internal/record"
)

const maxTimedTools = 10

// probePerformance times repeated calls one after another, and then sends a burst.
func (r *run) probePerformance() error {
	c, pacing := r.sessions[0], r.settings.Pacing
	quick := slices.DeleteFunc(slices.Clone(r.answered), func(call toolCall) bool { return call.first.Timings.Total >= slowCall })
	quick = quick[:min(len(quick), maxTimedTools)]
	c.repeat(c.liveness(record.Sample), pacing.Samples)
	for _, call := range quick {
		c.repeat(call.request(record.Sample), pacing.Samples)
	}
	if pacing.Concurrency < 2 {
		return nil
	}
	burst := c.liveness(record.Burst)
	if len(quick) > 0 {
		burst = slices.MinFunc(quick, func(a, b toolCall) int { return cmp.Compare(a.first.Timings.Total, b.first.Timings.Total) }).request(record.Burst)
	}
	together(slices.Repeat([]func(){func() { c.repeat(burst, pacing.Samples) }}, pacing.Concurrency)...)
	return nil
}

// repeat sends a request again and again, until one gets no answer.
func (c *client) repeat(q request, times int) {
	for range times {
		if c.send(q).Failure != nil {
			return
		}
	}
}
