package probe

import (
	"sync"
	"time"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/message"
	"github.com/passmcp/passmcp-action/internal/probe/probes"
	"github.com/passmcp/passmcp-action/internal/probe/session"
	"github.com/passmcp/passmcp-action/internal/record"
)

// prober is what the phases before the handshake need: the server, and the ledger of the run's probes.
type prober struct {
	*session.Server
	*probes.Ledger
}

// Close ends every session and process.
func (p prober) Close() { p.Server.Close() }

// situation is that of the server as a whole.
func (p prober) situation(login probes.Login) probes.Situation {
	return probes.Situation{Peer: message.Peer{Transport: mcp.Streamable}, Settings: p.Settings, TraceID: p.TraceID, URL: p.Target.URL, Login: login}
}

// connection is what the later phases need: an open client, the ledger, and what is known so far. A phase that learns
// more returns a copy.
type connection struct {
	*session.Client
	ledger *probes.Ledger
	known  probes.Situation
}

// connections wraps the sessions of a contact, newest revision first.
func (p prober) connections(k *session.Contact, local bool, login probes.Login) []connection {
	var all []connection
	for i, client := range k.Sessions {
		known := p.situation(login)
		known.Local, known.Dual, known.Older = local, len(k.Sessions) > 1 || k.Waiting != "", i > 0
		all = append(all, connection{client, p.Ledger, known})
	}
	return all
}

func (c connection) situation() probes.Situation {
	s := c.known
	s.Peer = c.Peer()
	// That still holds after we have ended the session.
	s.HasSessionID = s.Transport == mcp.Streamable && s.Has(mcp.Handshake) && c.IssuedID() != ""
	return s
}

// plan returns the requests of those of the probes that apply.
func (c connection) plan(wanted ...*probes.Probe) []message.Request {
	return c.ledger.Plan(c.situation(), wanted...)
}

// withCalls returns the connection for the probes that build on these calls.
func (c connection) withCalls(calls []probes.Call) connection {
	c.known.Calls = calls
	return c
}

// following returns the connection for a probe that follows from an exchange, and perhaps varies its request.
func (c connection) following(earlier *record.Event, base message.Request) connection {
	c.known.Earlier, c.known.Base = earlier, base
	return c
}

// sending returns a function for each request that sends it.
func (c connection) sending(requests []message.Request) []func() {
	var all []func()
	for _, q := range requests {
		all = append(all, func() { c.Send(q) })
	}
	return all
}

// comparedWith gives requests their control.
func comparedWith(control *record.Event, requests []message.Request) []message.Request {
	for i := range requests {
		requests[i].Control = control.Seq
	}
	return requests
}

// inEach does something in every session at once.
func inEach(sessions []connection, work func(connection)) {
	var all []func()
	for _, c := range sessions {
		all = append(all, func() { work(c) })
	}
	session.Together(all...)
}

const slowAtOnce = 8

// overlapping runs jobs in turn, but lets the next one start beside one that is slow. It first waits for a liveness
// call, so that on a server which does one thing at a time no request spends its time limit in the queue.
func (c connection) overlapping(jobs []func()) {
	var group sync.WaitGroup
	defer group.Wait()
	slots := make(chan struct{}, slowAtOnce)
	for i, job := range jobs {
		if slots <- struct{}{}; c.IsOver() {
			return
		}
		ended := make(chan struct{})
		group.Go(func() {
			job()
			close(ended)
			<-slots
		})
		select {
		case <-ended:
		case <-time.After(probes.SoloWindow):
			if i+1 < len(jobs) {
				c.Send(c.Peer().Liveness(record.Responsive))
			}
		}
	}
}
