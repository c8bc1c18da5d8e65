package probes

import (
	"cmp"
	"slices"
	"sync"

	"github.com/passmcp/passmcp-action/internal/probe/message"
	"github.com/passmcp/passmcp-action/internal/record"
)

// Ledger keeps count of what a run means to send, so that the record can say what became of each probe. The zero value
// is ready, and it is safe for concurrent use.
type Ledger struct {
	mu      sync.Mutex
	entries map[record.Label]*entry
}

type entry struct {
	// planned is how many exchanges make the probe whole.
	planned int
	// dropped is why some were not sent.
	dropped string
	// nothing is why there was nothing to send. Of several sessions, the one that met the most conditions says it best.
	nothing Reason
	met     int
	answers []int
}

func (l *Ledger) change(label record.Label, change func(*entry)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.entries == nil {
		l.entries = map[record.Label]*entry{}
	}
	if l.entries[label] == nil {
		l.entries[label] = &entry{met: -1}
	}
	change(l.entries[label])
}

// Plan returns the requests of the probes that apply. Each must then be sent, or the probe counts as not sent.
func (l *Ledger) Plan(s Situation, probes ...*Probe) []message.Request {
	var all []message.Request
	for _, p := range probes {
		var requests []message.Request
		met := p.firstUnmet(s)
		if met == len(p.When) {
			requests = p.Requests(s)
		}
		for _, q := range requests {
			q.Label = p.Label
			all = append(all, q)
		}
		l.change(p.Label, func(e *entry) {
			if e.planned += len(requests); len(requests) == 0 {
				e.noteNothing(p, met)
				if met == len(p.When) && p.Concerns != nil && p.Concerns(s) {
					e.nothing.State = record.NotSent
				}
			}
		})
	}
	return all
}

func (e *entry) noteNothing(p *Probe, met int) {
	if met <= e.met {
		return
	}
	if e.met, e.nothing = met, p.IfNone; met < len(p.When) {
		e.nothing = p.When[met].Otherwise
	}
}

// Drop says why planned requests will not be sent.
func (l *Ledger) Drop(reason string, requests ...message.Request) {
	for _, q := range requests {
		l.change(q.Label, func(e *entry) { e.dropped = cmp.Or(e.dropped, reason) })
	}
}

// Abandon says why probes that apply cannot even be planned.
func (l *Ledger) Abandon(reason string, probes ...*Probe) {
	for _, p := range probes {
		l.change(p.Label, func(e *entry) { e.dropped = cmp.Or(e.dropped, reason) })
	}
}

// Withdraw takes back a planned request that turned out to have no point, which leaves nothing unchecked.
func (l *Ledger) Withdraw(q message.Request, reason string) {
	l.change(q.Label, func(e *entry) { e.planned, e.nothing = e.planned-1, notApplicable(reason) })
}

// Answer names an exchange that shows the outcome of a planned request which took several.
func (l *Ledger) Answer(q message.Request, answer *record.Event) {
	l.change(q.Label, func(e *entry) { e.answers = append(e.answers, answer.Seq) })
}

// Unexplained is the reason of a probe that applied and was neither sent nor dropped, in a run that went to its end.
const Unexplained = "the record does not say why it was not sent"

// Close accounts for every probe, given the events of the finished run.
func (l *Ledger) Close(r *record.Record) []record.Account {
	l.mu.Lock()
	defer l.mu.Unlock()
	byLabel := map[record.Label][]*record.Event{}
	for _, e := range r.Events {
		if e.SetAside == "" {
			byLabel[e.Label] = append(byLabel[e.Label], e)
		}
	}
	run := outline(r)
	accounts := make([]record.Account, len(declared))
	for i, p := range declared {
		e, events := l.entries[p.Label], byLabel[p.Label]
		if e == nil {
			e = run.unplanned(p, len(events))
		}
		if len(e.answers) > 0 {
			slices.Sort(e.answers)
			events = nil
			for _, seq := range e.answers {
				events = append(events, r.Event(seq))
			}
		}
		accounts[i] = e.account(events, cmp.Or(run.whyNotReached(p.Phase), Unexplained))
		accounts[i].Label, accounts[i].Answers = p.Label, e.answers
	}
	return accounts
}

// account says what became of a probe that left these events. otherwise is why, if it was dropped without a word.
func (e *entry) account(events []*record.Event, otherwise string) record.Account {
	halted := slices.IndexFunc(events, func(event *record.Event) bool { return event.Failed(record.Halted) })
	switch {
	case halted >= 0:
		otherwise = events[halted].Failure.Message
	case len(events) < e.planned, e.dropped != "":
	case len(events) > 0:
		return record.Account{State: record.Sent}
	case e.nothing != Reason{}:
		return record.Account{State: e.nothing.State, Reason: e.nothing.Text}
	}
	return record.Account{State: record.NotSent, Reason: cmp.Or(e.dropped, otherwise), Dropped: true}
}
