// Package performance judges how fast a server answers, alone and under a burst.
package performance

import (
	"math"
	"slices"
	"time"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/settings"
)

const (
	slowLiveness = 500 * time.Millisecond
	slowTool     = 2 * time.Second
)

// Series is the answered repeats of one call.
type Series struct {
	record.Citation
	Times []time.Duration
}

// Percentile returns a time that this share of the calls kept to, by the nearest rank.
func (s Series) Percentile(share float64) time.Duration {
	return slices.Sorted(slices.Values(s.Times))[int(math.Ceil(share*float64(len(s.Times))))-1]
}

// Timed gives a series for the liveness call, which has no subject, and for each tool that was repeated.
var Timed = check.Shared(func(e *check.Evidence) ([]Series, check.Absence) {
	var all []Series
	for _, sample := range e.Labelled(record.Sample) {
		if !sample.Reply().Exists() {
			continue
		}
		i := slices.IndexFunc(all, func(s Series) bool { return s.Subject == sample.Subject })
		if i < 0 {
			i, all = len(all), append(all, Series{Citation: record.Citation{Subject: sample.Subject}})
		}
		all[i].Citation, all[i].Times = all[i].And(sample), append(all[i].Times, sample.Timings.Total)
	}
	return all, check.Unchecked("no repeated call was answered")
})

func rounded(d time.Duration) time.Duration { return d.Round(100 * time.Microsecond) }

var _ = check.Declare(check.Check{
	ID: "performance.ping", Phase: settings.Performance,
	Title: "A liveness call is answered within half a second",
	Basis: check.Should(check.MCP(settings.Rev20251125, "basic/utilities/ping#behavior-requirements")),
	Why:   "The time of a call that does no work is paid again by every other call.",
	Fix:   "Look for work that is done on each request, such as a token look-up that is not cached.",
	Run: check.Each(Timed.Where(func(s Series) bool { return s.Subject == "" }, check.Unchecked("no liveness call was answered")),
		func(r *check.Report, s Series) {
			if median := s.Percentile(0.5); median > slowLiveness {
				r.Warn(s, "the median is %s; expected at most %s", rounded(median), slowLiveness)
				return
			}
			r.Pass(s, "p50 %s, p95 %s", rounded(s.Percentile(0.5)), rounded(s.Percentile(0.95)))
		}),
})

var _ = check.Declare(check.Check{
	ID: "performance.tools", Phase: settings.Performance,
	Title: "Repeated tool calls stay under two seconds",
	Basis: check.Advice(check.MCP(settings.Rev20251125, "basic/lifecycle#timeouts")),
	Why:   "An agent waits for each call, and makes many.",
	Fix:   "Cache or page the work, or report progress while it runs.",
	Run: check.Each(Timed.Where(func(s Series) bool { return s.Subject != "" }, check.NotApplicable("no tool was repeated")),
		func(r *check.Report, s Series) {
			if p95 := s.Percentile(0.95); p95 > slowTool {
				r.Warn(s, "p95 is %s; expected at most %s", rounded(p95), slowTool)
			}
		}),
})

var _ = check.Declare(check.Check{
	ID: "performance.concurrency", Phase: settings.Performance,
	Title: "Calls that overlap are all answered",
	Basis: check.Must(check.JSONRPC("response_object")),
	Why:   "Agents call several tools at once.",
	Fix:   "Keep the state of a request out of variables that all requests share.",
	Run: check.Each(check.Probed(record.Burst, check.Unchecked("--concurrency turns the burst off")), func(r *check.Report, e *record.Event) {
		// A call that fails alone too is another check's finding.
		workedAlone := slices.ContainsFunc(r.Labelled(record.Sample), func(alone *record.Event) bool { return alone.Subject == e.Subject && alone.HasResult() })
		if !workedAlone {
			r.Skip(e.Cite().About(""), "the call did not work alone either")
		} else if !e.HasResult() {
			r.Major(e, "one of %d calls at once got %s; expected a result", r.Settings.Pacing.Concurrency, e.Outcome())
		}
	}),
})
