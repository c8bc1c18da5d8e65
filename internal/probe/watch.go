package probe

import (
	"cmp"
	"errors"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/passmcp/passmcp-action/internal/mcp/launcher"
	"github.com/passmcp/passmcp-action/internal/probe/process/canary"
	"github.com/passmcp/passmcp-action/internal/probe/process/trace"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/text/excerpt"
	"github.com/passmcp/passmcp-action/internal/text/hostname"
)

var errObstacle = errors.New("the server cannot run traced")

// watch gathers what the processes of a stdio server do. A nil one, for an HTTP server, does nothing.
type watch struct {
	run     *run
	network wire.Network
	began   time.Time
	home    *canary.Home

	// mu guards the rest, and every instance.
	mu    sync.Mutex
	sight record.Sight
	// retry is how to watch the server in a second run, if this one had to be given up.
	retry     *record.Sight
	processes map[int]*instance
	// names holds what DNS said each address is called.
	names map[netip.Addr][]string
	// firstCalls holds each tool's first call, by subject.
	firstCalls map[string]sentCall
}

type sentCall struct {
	request
	event *record.Event
}

// newWatch prepares to watch. What sight says cannot be seen is not tried.
func newWatch(r *run, env Environment, sight record.Sight) *watch {
	if !r.target.IsStdio() {
		return nil
	}
	w := &watch{
		run: r, network: cmp.Or(env.Network, wire.SystemNetwork), began: time.Now(), sight: sight,
		processes: map[int]*instance{}, names: map[netip.Addr][]string{}, firstCalls: map[string]sentCall{},
	}
	commands := launcher.Commands(r.target.Command)
	if i := slices.IndexFunc(commands, launcher.RunsElsewhere); i >= 0 {
		w.sight = outOfSight(commands[i])
	} else if r.settings.Watch.NoTrace {
		w.sight.Untraced = "--no-trace is set"
	}
	if r.settings.Watch.Canaries && !w.sight.Elsewhere {
		var err error
		if w.home, err = canary.Plant(); err != nil {
			w.sight.NoDecoys = "the decoys could not be planted: " + err.Error()
		}
	}
	return w
}

func outOfSight(command []string) record.Sight {
	reason := launcher.Name(command) + " runs the server out of our sight"
	return record.Sight{Elsewhere: true, Untraced: reason, NoProxy: reason, NoDecoys: reason}
}

// probeWatched probes a target, and once more untraced if tracing turns out to change what the server can do.
func probeWatched(start func() *run, env Environment) *run {
	var sight record.Sight
	for {
		r := start()
		r.watch = newWatch(r, env, sight)
		r.probePhases(env.OnPhase)
		retry := r.watch.finish()
		if r.halt(nil); retry == nil {
			return r
		}
		sight = *retry
	}
}

// giveUp ends the run, so that it is made again. The caller holds mu.
func (w *watch) giveUp(sight record.Sight) {
	w.retry = cmp.Or(w.retry, &sight)
	w.run.halt(errObstacle)
}

func (w *watch) add(connection int) *instance {
	w.mu.Lock()
	defer w.mu.Unlock()
	p := &instance{
		watch: w, connection: connection, starting: true,
		launchers: map[*trace.Program]bool{}, seen: map[sighting]*activity{}, kept: map[quota]int{},
	}
	w.processes[connection] = p
	return p
}

func (w *watch) process(connection int) *instance {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.processes[connection]
}

func (w *watch) started(untraced error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if untraced != nil {
		w.sight.Untraced = untraced.Error()
	}
}

// during counts a request as in flight until the returned function is called.
func (w *watch) during(q request, event *record.Event) (done func()) {
	if w == nil || q.notification {
		return func() {}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, called := w.firstCalls[q.subject]; !called && q.label == record.CallTool {
		w.firstCalls[q.subject] = sentCall{q, event}
	}
	p, sent := w.processes[event.Connection], flight{seq: event.Seq, id: string(event.RPC.ID), label: q.label, subject: q.subject}
	p.inFlight = append(p.inFlight, sent)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		p.inFlight = slices.DeleteFunc(p.inFlight, func(f flight) bool { return f == sent })
	}
}

// finish writes down what was seen, once every process has ended. It returns how to run again, if that is needed.
func (w *watch) finish() (retry *record.Sight) {
	if w == nil {
		return nil
	}
	var all []*activity
	for _, connection := range slices.Sorted(maps.Keys(w.processes)) {
		if relay := w.processes[connection].relay; relay != nil {
			relay.Close()
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, p := range w.processes {
		all = slices.AppendSeq(all, maps.Values(p.seen))
	}
	if w.home != nil {
		defer w.home.Remove() //nolint:errcheck // a scratch folder
		all = append(all, w.unseenReads(all)...)
	}
	if w.retry != nil {
		return w.retry
	}
	slices.SortFunc(all, func(a, b *activity) int { return a.At.Compare(b.At) })
	w.nameAddresses(all)
	w.placeFiles(all)
	for _, a := range all {
		a.Target, a.By, a.Channel = w.shown(a.Target), w.shown(a.By), w.shown(a.Channel)
		note(w.run, record.ActivityFact, a.Activity).Connection = a.connection
	}
	note(w.run, record.SightFact, w.sight)
	return nil
}

// unseenReads finds the reads of decoys that only their access times show.
func (w *watch) unseenReads(all []*activity) []*activity {
	var touched []string
	touched, w.sight.AccessTimes = w.home.Touched()
	slices.Sort(touched)
	var reads []*activity
	for _, name := range touched {
		if !slices.ContainsFunc(all, func(a *activity) bool { return a.Action == record.ReadDecoy && a.Target == name }) {
			reads = append(reads, &activity{Activity: record.Activity{Action: record.ReadDecoy, Target: name, At: time.Now().UTC(), Times: 1}})
		}
	}
	return reads
}

// nameAddresses also looks the expected names up, since a hosts file or a resolver's daemon answers unseen.
func (w *watch) nameAddresses(all []*activity) {
	settings := w.run.settings
	lookUp := sync.OnceFunc(func() {
		for _, name := range settings.Watch.Expected {
			if _, err := netip.ParseAddr(name); err == nil || strings.Contains(name, "/") || settings.Posture.OnlyNamedHosts {
				continue
			}
			name = strings.TrimPrefix(name, ".")
			addresses, _ := w.network.LookupNetIP(w.run.ctx, "ip", name) // no answer names nothing
			for _, address := range addresses {
				w.name(address.Unmap(), name)
			}
		}
	})
	for _, a := range all {
		if address, err := netip.ParseAddr(a.Target); err == nil && a.Action == record.Connected {
			if len(w.names[address]) == 0 && a.LeavesMachine() && !a.IsLookUp() && !settings.Watch.Expects(a.Target) {
				lookUp()
			}
			a.Names = w.names[address]
		}
	}
}

const maxNamedAddresses, maxNamesOfAddress = 10000, 8

func (w *watch) name(address netip.Addr, name string) {
	name, known := hostname.Plain(name), w.names[address]
	if len(w.names) < maxNamedAddresses && len(known) < maxNamesOfAddress && !slices.Contains(known, name) {
		w.names[address] = append(known, name)
	}
}

// placeFiles says where each file is, and whether the run changed it for good.
func (w *watch) placeFiles(all []*activity) {
	// A file's time comes from a clock that may lag by a tick.
	since, working, temp := w.began.Add(-20*time.Millisecond), actualPath(w.run.target.Dir), actualPath(os.TempDir())
	written := map[string]bool{}
	for _, a := range all {
		switch a.Action {
		case record.Wrote:
			file, err := os.Lstat(a.Target)
			a.Transient, written[a.Target] = err != nil || !a.moved && file.ModTime().Before(since), true
		case record.Removed:
			a.Transient = written[a.Target]
		default:
			continue
		}
		switch {
		case w.home != nil && isWithin(a.Target, w.home.Dir):
			a.Place = record.Elsewhere
		case isWithin(a.Target, working):
			a.Place = record.WorkingFolder
		case isWithin(a.Target, temp), isWithin(a.Target, "/tmp"), isWithin(a.Target, "/var/tmp"):
			a.Place = record.TempFolder
		default:
			a.Place = record.Elsewhere
		}
	}
}

func actualPath(path string) string {
	path, _ = filepath.Abs(path) // nothing is within ""
	if actual, err := filepath.EvalSymlinks(path); err == nil {
		return actual
	}
	return path
}

func isWithin(path, folder string) bool { return folder != "" && strings.HasPrefix(path, folder+"/") }

// isCache reports whether a path is in a folder where runtimes keep what they can make again.
func isCache(path string) bool {
	return slices.ContainsFunc([]string{"/__pycache__/", "/.cache/", "/.npm/", "/node-compile-cache/", "/v8-compile-cache", "/hsperfdata_"},
		func(folder string) bool { return strings.Contains(path, folder) })
}

const maxShown = 200

// shown masks before it cuts, so that no part of a secret is left, and keeps the user's name out of paths.
func (w *watch) shown(text string) string {
	home, _ := os.UserHomeDir() // nothing is within ""
	if w.home != nil && isWithin(text, w.home.Dir) {
		home = w.home.Dir
	}
	if isWithin(text, home) {
		text = "~" + text[len(home):]
	}
	return excerpt.Of(w.run.secrets.URL(strings.ToValidUTF8(text, "\uFFFD")), maxShown)
}
