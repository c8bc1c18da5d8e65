// Package probe talks to a server, phase by phase, and writes down what it saw. It judges nothing.
package probe

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/text/redact"
	"github.com/passmcp/passmcp-action/internal/version"
	"github.com/passmcp/passmcp-action/runner/result"
)

// Environment is what a run takes from outside. The zero value uses the system's network and certificates.
type Environment struct {
	Network wire.Network
	// Pacer is shared by the targets of a run, so that those on one host share its rate.
	Pacer *wire.Pacer
	Roots *x509.CertPool
	Proxy *url.URL
	// Origin goes into the record, so that a replay can make the statement again.
	Origin result.Origin
	// OnPhase is called as each phase starts.
	OnPhase func(settings.Phase)
}

// run is the probing of one target.
type run struct {
	// ctx ends when a limit is passed or the user cancels.
	ctx      context.Context
	halt     context.CancelCauseFunc
	target   *target.Target
	settings settings.Settings
	traceID  string
	log      record.Log
	secrets  *redact.Set
	budget   *wire.Budget
	http     *wire.HTTP

	// phase holds the settings.Phase under way. Readers of shared streams log from their own goroutines.
	phase           atomic.Value
	askedForContent atomic.Bool
	// health watches an HTTP server from the handshake on.
	health atomic.Pointer[health]

	mu      sync.Mutex
	clients []*client

	contacts map[record.Identity]*contact
	oauth    oauthState
	// sessions are the connections that the phases after the handshake use, newest revision first.
	sessions []*client
	// spare is a started stdio process that no session uses.
	spare *client
	watch *watch
	// answered holds the tool calls that worked.
	answered []toolCall
}

// phase probes one phase. An error blocks the run there, unless it is a skip.
type phase struct {
	name  settings.Phase
	probe func(*run) error
	// needs lists the phases that must be probed first, beyond those that open the connection.
	needs []settings.Phase
	// active marks a phase that calls tools or sends invalid requests.
	active bool
}

var phases = []phase{
	{name: settings.Net, probe: (*run).probeNet},
	{name: settings.Discovery, probe: (*run).probeDiscovery},
	{name: settings.Auth, probe: (*run).probeAuth},
	{name: settings.Handshake, probe: (*run).probeHandshake},
	{name: settings.Protocol, probe: (*run).probeProtocol, active: true},
	{name: settings.Catalog, probe: (*run).probeCatalog},
	{name: settings.Execution, probe: (*run).probeExecution, active: true, needs: []settings.Phase{settings.Catalog}},
	{name: settings.Performance, probe: (*run).probePerformance, active: true, needs: []settings.Phase{settings.Catalog, settings.Execution}},
	{name: settings.Resilience, probe: (*run).probeWatchedResilience, active: true, needs: []settings.Phase{settings.Catalog}},
}

// skipError says that a phase does not apply. The run is still complete.
type skipError string

func (e skipError) Error() string { return string(e) }

// keptPastALimit is how many bytes of evidence are kept of a target that has passed a limit.
const keptPastALimit = 2 << 20

// Run probes a target and returns its sealed record. What goes wrong with the server is in the record, not the error.
func Run(ctx context.Context, t *target.Target, env Environment) (*record.Record, error) {
	if t.Saved != nil && t.Settings.Mode != settings.CIMD {
		return recordSaved(t)
	}
	started := time.Now()
	limit := t.Settings.Limits.TargetTimeout
	ctx, cancel := context.WithTimeoutCause(ctx, limit, &wire.LimitError{Flag: "target-timeout", What: "the target took over " + limit.String()})
	defer cancel()
	r := probeWatched(func() *run { return newRun(ctx, t, env) }, env)
	if limit, reached := errors.AsType[*wire.LimitError](context.Cause(r.ctx)); reached {
		r.log.Shed(keptPastALimit, limit.Error())
	}

	header := record.Header{
		Passmcp: version.String(), TraceID: r.traceID, Started: started.UTC(), Duration: time.Since(started), Settings: r.settings,
		Origin: env.Origin,
		Target: record.Target{
			Name: t.Name, Endpoint: t.Endpoint(), Command: t.MaskedCommand(),
			AuthMode: t.Credentials.Mode(), AuthSources: t.Credentials.Sources(),
		},
	}
	if !t.IsStdio() {
		header.Target.Scheme, header.Target.Host = t.URL.Scheme, r.secrets.String(t.URL.Host)
	}
	return r.log.Seal(header, r.secrets)
}

func newRun(ctx context.Context, t *target.Target, env Environment) *run {
	r := &run{target: t, settings: t.Settings, traceID: randomHex(16), secrets: t.Redactor(), contacts: map[record.Identity]*contact{}}
	r.ctx, r.halt = context.WithCancelCause(wire.WithCallTimeout(ctx, r.settings.Limits.CallTimeout))
	r.budget = &wire.Budget{Limits: r.settings.Limits, Halt: r.halt}
	if !t.IsStdio() {
		posture := r.settings.Posture
		r.http = &wire.HTTP{
			Budget: r.budget, Pacer: cmp.Or(env.Pacer, &wire.Pacer{}), RPS: r.settings.Pacing.RPS, Roots: env.Roots, Proxy: env.Proxy,
			Guard: &wire.Guard{
				Network: cmp.Or(env.Network, wire.SystemNetwork), TargetHost: t.URL.Hostname(),
				TrustTarget: r.settings.Mode == settings.Check, AllowPrivate: posture.AllowPrivate, OnlyTargetHost: posture.OnlyNamedHosts,
			},
		}
	}
	return r
}

func (r *run) probePhases(onPhase func(settings.Phase)) {
	defer r.closeClients()
	if r.settings.Mode == settings.CIMD {
		r.lintClient()
		return
	}
	var blockedAt settings.Phase
	for _, p := range phases {
		r.phase.Store(p.name)
		end := record.PhaseEnd{Phase: p.name, Skipped: r.whySkip(p, blockedAt)}
		if end.Skipped == "" {
			if onPhase != nil {
				onPhase(p.name)
			}
			end = r.probePhase(p)
		}
		if end.Blocked != "" && blockedAt == "" {
			blockedAt = p.name
		}
		note(r, record.PhaseFact, end)
	}
	r.probeAfterwards(blockedAt != "")
}

func (r *run) probePhase(p phase) record.PhaseEnd {
	started := time.Now()
	err := r.ctx.Err()
	if err == nil {
		err = p.probe(r)
	}
	if cause := context.Cause(r.ctx); errors.Is(cause, context.Canceled) {
		err = errors.New("the run was cancelled")
	} else if cause != nil {
		err = cause
	} else if lost := r.whyLost(); lost != nil {
		err = lost
	}
	end := record.PhaseEnd{Phase: p.name, Started: started.UTC(), Duration: time.Since(started)}
	if skip, ok := errors.AsType[skipError](err); ok {
		end.Skipped = string(skip)
	} else if err != nil {
		end.Blocked = err.Error()
	}
	return end
}

func (r *run) whySkip(p phase, blockedAt settings.Phase) string {
	switch {
	// The last phase is the one that reports a lost server.
	case blockedAt != "" && (p.name != settings.Resilience || r.whyLost() == nil):
		return fmt.Sprintf("the run stopped in the %s phase", blockedAt.Title())
	case !r.needs(p.name):
		return settings.NotSelected
	case p.active && r.settings.Mode == settings.Scan:
		return "a scan calls no tool and sends no invalid request"
	case p.name == settings.Catalog && len(r.sessions) == 0 && r.settings.Catalog.Baseline != nil:
		return "nothing was compared with the baseline, since " + needsCredentials
	case comesAfter(p.name, settings.Handshake) && len(r.sessions) == 0:
		return needsCredentials
	}
	return ""
}

func (r *run) needs(name settings.Phase) bool {
	return slices.ContainsFunc(phases, func(p phase) bool {
		opensTheWay := comesAfter(p.name, name) && !comesAfter(name, settings.Handshake)
		return r.settings.Selects(p.name) && (p.name == name || opensTheWay || slices.Contains(p.needs, name))
	})
}

func comesAfter(later, earlier settings.Phase) bool {
	return slices.Index(settings.Phases, later) > slices.Index(settings.Phases, earlier)
}

// add numbers an event and files it under the phase under way.
func (r *run) add(event *record.Event) *record.Event {
	event.Phase, _ = r.phase.Load().(settings.Phase)
	return r.log.Add(event)
}

// note logs an observation that belongs to no exchange.
func note[T any](r *run, fact record.Fact[T], value T) *record.Event {
	event := r.add(&record.Event{Kind: record.Note, Label: record.Label(fact)})
	fact.Set(&event.Facts, value)
	return event
}

// together runs independent probes at once, and waits for all.
func together(probes ...func()) {
	var group sync.WaitGroup
	for _, probe := range probes {
		group.Go(probe)
	}
	group.Wait()
}

func randomHex(bytes int) string {
	random := make([]byte, bytes)
	_, _ = rand.Read(random) // it never fails
	return hex.EncodeToString(random)
}
