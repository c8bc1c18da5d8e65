package probe

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/mcp/toolrisk"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	maxAloneCalls   = 25
	maxStalledCalls = 3
	// alonePause lets what a call left running happen before the next one starts.
	alonePause  = 15 * time.Millisecond
	soakSamples = 50
)

// probeWatchedResilience makes the calls that watching needs, each series in a process of its own, and then probes
// the phase as for any server.
func (r *run) probeWatchedResilience() error {
	if r.watch != nil {
		together(r.callAlone, r.stallUpstream)
		r.soak()
	}
	return r.probeResilience()
}

// repeatable returns the first call of each read-only tool that answered within a limit, by subject.
func (r *run) repeatable(limit time.Duration) map[string]sentCall {
	r.watch.mu.Lock()
	calls := maps.Clone(r.watch.firstCalls)
	r.watch.mu.Unlock()
	for _, tool := range r.sessions[0].listed[mcp.Tools] {
		if risk, _ := toolrisk.Of(tool); risk != toolrisk.ReadOnly {
			delete(calls, toolSubject(tool))
		}
	}
	maps.DeleteFunc(calls, func(_ string, call sentCall) bool {
		return !call.event.HasResult() || call.event.Timings.Total >= limit
	})
	return calls
}

func toolSubject(tool gjson.Result) string { return mcp.Tools.Subject(tool.Get("name").String()) }

// suspects returns the calls that were in flight when the server did something of interest, the likeliest first.
func (w *watch) suspects(calls map[string]sentCall, interests func(record.Activity) bool) []sentCall {
	w.mu.Lock()
	defer w.mu.Unlock()
	fewestBeside := map[string]int{}
	for _, p := range w.processes {
		for _, a := range p.seen {
			for _, subject := range a.subjects {
				if _, ok := calls[subject]; ok && interests(a.Activity) {
					fewestBeside[subject] = min(cmp.Or(fewestBeside[subject], len(a.subjects)), len(a.subjects))
				}
			}
		}
	}
	var found []sentCall
	for subject := range fewestBeside {
		found = append(found, calls[subject])
	}
	slices.SortFunc(found, func(a, b sentCall) int {
		return cmp.Or(cmp.Compare(fewestBeside[a.subject], fewestBeside[b.subject]), cmp.Compare(a.subject, b.subject))
	})
	return found
}

func (call sentCall) again(label record.Label) request {
	return request{label: label, method: call.method, subject: call.subject, params: call.params, control: call.event}
}

// callAlone finds out which of the tools that ran side by side did what. A new process also repeats what a tool does
// only on its first call.
func (r *run) callAlone() {
	calls := r.watch.suspects(r.repeatable(slowCall), func(a record.Activity) bool { return a.Channel != record.InReply })
	if len(calls) == 0 {
		return
	}
	c := r.sessions[0].sibling()
	if c == nil {
		return
	}
	defer c.close()
	for _, call := range calls[:min(len(calls), maxAloneCalls)] {
		if wire.Sleep(r.ctx, alonePause) != nil || c.send(call.again(record.Alone)).Failure != nil {
			return
		}
	}
}

// stallUpstream uses a new process, which has no connection or cached answer to fall back on.
func (r *run) stallUpstream() {
	if !r.settings.Watch.FaultUpstream {
		return
	}
	calls := r.watch.suspects(r.repeatable(r.settings.Limits.CallTimeout), func(a record.Activity) bool { return a.Proxied })
	if len(calls) == 0 {
		return
	}
	c := r.sessions[0].sibling()
	if c == nil {
		return
	}
	defer c.close()
	relay := r.watch.process(c.number).relay
	if relay == nil {
		return
	}
	relay.Stalled.Store(true)
	// One at a time, since a tool that blocks the process would make the others seem to hang.
	for _, call := range calls[:min(len(calls), maxStalledCalls)] {
		if c.send(call.again(record.UpstreamDown)).Failure != nil {
			return
		}
	}
}

// soak calls the quick tools in turn, or else the cheapest request.
func (r *run) soak() {
	total := r.settings.Watch.Soak
	if total == 0 {
		return
	}
	var soaked record.Soaked
	defer func() { note(r, record.SoakFact, soaked) }()
	c := r.sessions[0].sibling()
	if c == nil {
		soaked.Unmeasured = "another process of the server could not be opened"
		return
	}
	defer c.close()
	process, _ := c.state().transport.(*wire.Stdio)
	if _, ok := process.Process.Resident(); !ok {
		soaked.Unmeasured = "memory is measured only on Linux"
		return
	}
	requests := r.soakRequests(c, total)
	for soaked.Calls < total {
		if answer := c.send(requests[soaked.Calls%len(requests)]); answer.Failure != nil {
			soaked.Failed = answer.Seq
			return
		}
		if soaked.Calls++; soaked.Calls%(total/soakSamples) == 0 {
			resident, _ := process.Process.Resident()
			soaked.Resident = append(soaked.Resident, resident)
		}
	}
}

// soakRequests leaves out the tools that reach beyond the machine, whose upstream did not ask for such a load, and those
// that are too slow for the target's time limit.
func (r *run) soakRequests(c *client, total int) []request {
	calls := r.repeatable(min(slowCall, r.settings.Limits.TargetTimeout/time.Duration(total)))
	for _, call := range r.watch.suspects(calls, record.Activity.LeavesMachine) {
		delete(calls, call.subject)
	}
	var requests []request
	for _, subject := range slices.Sorted(maps.Keys(calls)) {
		requests = append(requests, calls[subject].again(record.Soak))
	}
	if len(requests) == 0 {
		return []request{c.liveness(record.Soak)}
	}
	return requests
}
