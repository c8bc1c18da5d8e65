package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/probe/session"
	"github.com/passmcp/passmcp-action/internal/record"
)

// needs lists the phases that must be probed before a phase, beyond those that open the connection.
var needs = map[settings.Phase][]settings.Phase{
	settings.Execution:   {settings.Catalog},
	settings.Performance: {settings.Catalog, settings.Execution},
	settings.Resilience:  {settings.Catalog},
}

// activePhases call tools or send invalid requests.
var activePhases = []settings.Phase{settings.Protocol, settings.Execution, settings.Performance, settings.Resilience}

// skipError says that a phase does not apply. The run is still complete.
type skipError string

func (e skipError) Error() string { return string(e) }

// schedule decides which phases run, and writes down how each ended.
type schedule struct {
	server  *session.Server
	onPhase func(settings.Phase)
	// sessions are those that the handshake opened.
	sessions  []connection
	blockedAt settings.Phase
	ends      map[settings.Phase]*record.Event
}

// run probes a phase, unless it is to be skipped. An error blocks the run there, unless it is a skipError.
func (o *schedule) run(phase settings.Phase, probe func() error) {
	o.server.Enter(phase)
	end := record.PhaseEnd{Phase: phase, Skipped: o.whySkip(phase)}
	if end.Skipped == "" {
		if o.onPhase != nil {
			o.onPhase(phase)
		}
		end = o.probe(phase, probe)
	}
	if end.Blocked != "" {
		o.blockedAt = cmp.Or(o.blockedAt, phase)
	}
	o.ends[phase] = o.server.Add(record.PhaseFact.Note(end))
}

// resume probes what is left of a phase that ran. An error or a halt blocks the run in that phase.
func (o *schedule) resume(phase settings.Phase, probe func() error) {
	end, _ := record.PhaseFact.Get(o.ends[phase].Facts)
	if o.blockedAt != "" || end.Skipped != "" {
		return
	}
	o.server.Enter(phase)
	if end.Blocked = o.probe(phase, probe).Blocked; end.Blocked != "" {
		o.blockedAt = phase
		record.PhaseFact.Set(&o.ends[phase].Facts, end)
	}
}

// resumeFor is resume for work that has no error of its own, and may be nil.
func (o *schedule) resumeFor(phase settings.Phase, work func()) {
	if work != nil {
		o.resume(phase, func() error {
			work()
			return nil
		})
	}
}

func (o *schedule) whyHalted() error {
	cause := context.Cause(o.server.Context())
	if errors.Is(cause, context.Canceled) {
		return errors.New("the run was cancelled")
	}
	return cause
}

// only probes one phase, and skips the others.
func (o *schedule) only(wanted settings.Phase, probe func() error) {
	for _, phase := range settings.Phases {
		o.server.Enter(phase)
		end := record.PhaseEnd{Phase: phase, Skipped: settings.NotSelected}
		if phase == wanted {
			end = o.probe(phase, probe)
		}
		o.server.Add(record.PhaseFact.Note(end))
	}
}

func (o *schedule) probe(phase settings.Phase, probe func() error) record.PhaseEnd {
	started, err := time.Now(), o.whyHalted()
	if err == nil {
		err = probe()
	}
	end := record.PhaseEnd{Phase: phase, Started: started.UTC(), Duration: time.Since(started)}
	if err = cmp.Or(o.whyHalted(), o.whyLost(), err); err == nil {
		return end
	}
	if skip, ok := errors.AsType[skipError](err); ok {
		end.Skipped = string(skip)
	} else {
		end.Blocked = err.Error()
	}
	return end
}

// whyLost is nil while every session's server is there.
func (o *schedule) whyLost() error {
	for _, c := range o.sessions {
		if err := c.Lost(); err != nil {
			return err
		}
	}
	return nil
}

func (o *schedule) whySkip(phase settings.Phase) string {
	switch chosen := o.server.Settings; {
	// The last phase is the one that reports a lost server.
	case o.blockedAt != "" && (phase != settings.Resilience || o.whyLost() == nil):
		return fmt.Sprintf("the run stopped in the %s phase", o.blockedAt.Title())
	case !isNeeded(phase, chosen):
		return settings.NotSelected
	case chosen.Mode == settings.Scan && slices.Contains(activePhases, phase):
		return "a scan calls no tool and sends no invalid request"
	case phase == settings.Catalog && len(o.sessions) == 0 && chosen.Catalog.Baseline != nil:
		return "nothing was compared with the baseline, since " + needsCredentials
	case phase.ComesAfter(settings.Handshake) && len(o.sessions) == 0:
		return needsCredentials
	}
	return ""
}

// isNeeded reports whether a phase is selected, or one that is selected builds on it.
func isNeeded(phase settings.Phase, chosen *settings.Settings) bool {
	return slices.ContainsFunc(settings.Phases, func(other settings.Phase) bool {
		opensTheWay := other.ComesAfter(phase) && !phase.ComesAfter(settings.Handshake)
		return chosen.Selects(other) && (other == phase || opensTheWay || slices.Contains(needs[other], phase))
	})
}
