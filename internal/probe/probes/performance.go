package probes

import (
	"slices"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/probe/message"
)

const maxTimedTools = 10

func timedCalls(s Situation) []Call {
	quick := s.Repeatable()
	return quick[:min(len(quick), maxTimedTools)]
}

// Sample times a liveness call and the quick tools. Each request is repeated.
var Sample = declare(Probe{
	Label: "sample", Phase: settings.Performance,
	Requests: func(s Situation) []message.Request {
		requests := []message.Request{liveness(s)}
		for _, call := range timedCalls(s) {
			requests = append(requests, call.Request(""))
		}
		return requests
	},
})

// Burst sends the quickest call several times at once.
var Burst = declare(Probe{
	Label: "burst", Phase: settings.Performance,
	When: []Condition{{func(s Situation) bool { return s.Settings.Pacing.Concurrency > 1 }, unchecked("--concurrency turns the burst off")}},
	Requests: one(func(s Situation) message.Request {
		if calls := timedCalls(s); len(calls) > 0 {
			return slices.MinFunc(calls, byDuration).Request("")
		}
		return liveness(s)
	}),
})
