package session

import (
	"context"
	"net/http"
	"time"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/message"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

// discoverGrace is how long server/discover may lag behind initialize. Some older servers never answer a method that
// they do not know.
const discoverGrace = 2 * time.Second

// Contact is an attempt to connect under one identity.
type Contact struct {
	// Sessions holds an open client for each generation that the server speaks, newest first.
	Sessions []*Client
	// Decisive is the exchange that shows the outcome best.
	Decisive Reply
}

// Opened reports whether any connection came of the attempt.
func (k *Contact) Opened() bool { return len(k.Sessions) > 0 }

// Denied reports whether the server asked for credentials, or refused those sent.
func (k *Contact) Denied() bool { return !k.Opened() && k.Decisive.IsDenial() }

// consider takes in one way of opening. The later ways are the more telling, short of a session or a denial.
func (k *Contact) consider(c *Client, answer Reply) {
	if !k.Opened() && (c.IsOpen() || k.Decisive.Event == nil || !k.Decisive.IsDenial() || answer.IsDenial()) {
		k.Decisive = answer
	}
	if c.IsOpen() {
		k.Sessions = append(k.Sessions, c)
	}
}

// Connect connects under an identity. A later call returns the same attempt.
func (s *Server) Connect(identity record.Identity) *Contact {
	if known := s.contacts[identity]; known != nil {
		return known
	}
	k := &Contact{}
	if s.Target.IsStdio() {
		s.connectProcess(k)
	} else {
		s.connectHTTP(k, identity)
	}
	s.contacts[identity] = k
	s.Add(record.ContactFact.Note(record.Contact{Identity: identity, Opened: k.Opened(), Denied: k.Denied(), Decisive: k.Decisive.Seq}))
	return k
}

// connectHTTP tries both generations, since a dual server names only the newer one in server/discover.
func (s *Server) connectHTTP(k *Contact, identity record.Identity) {
	modern, older := s.newClient(identity, mcp.Streamable), s.newClient(identity, mcp.Streamable)
	ctx, stop := context.WithCancelCause(s.ctx)
	defer stop(nil)
	var discovered, initialized Reply
	Together(func() { discovered = modern.Discover(ctx, record.Discover) }, func() {
		if initialized = older.negotiate(); older.IsOpen() {
			time.AfterFunc(discoverGrace+2*initialized.Timings.Total, func() { stop(wire.ErrEnough) })
		}
	})
	k.consider(modern, discovered)
	k.consider(older, initialized)
	if k.Opened() || k.Denied() || initialized.Status < 400 || initialized.Status >= 500 {
		return
	}
	streaming := s.newClient(identity, mcp.SSE)
	switch opening := streaming.openStream(); {
	case streaming.state().transport != nil:
		k.consider(streaming, streaming.negotiate())
	case opening.IsDenial(), opening.Status == http.StatusOK && opening.MediaType() == "text/event-stream":
		k.consider(streaming, opening)
	}
}

// connectProcess asks a second process about the newer generation. Some servers exit on any first request but
// initialize, and others keep to the generation that they first hear.
func (s *Server) connectProcess(k *Contact) {
	first := s.takeSpare()
	initialized := first.negotiate()
	if !initialized.Failed(record.TimedOut, record.Halted) {
		s.discoverInProcess(k, initialized.Timings.Total)
	}
	k.consider(first, initialized)
	if !first.IsOpen() {
		first.Close()
	}
}

func (s *Server) discoverInProcess(k *Contact, startUp time.Duration) {
	c, err := s.startProcess()
	if err != nil {
		return
	}
	answer, pinged := c.discoverOrPing(2*startUp + discoverGrace/2)
	// The ping is of the older generation, and some dual servers keep to that from then on.
	if pinged && c.IsOpen() {
		c.Close()
		if c, err = s.startProcess(); err != nil {
			return
		}
		answer = c.Discover(s.ctx, record.Discover)
	}
	switch k.consider(c, answer); {
	case c.IsOpen():
	case answer.Reply().Exists():
		s.keepSpare(c)
	default:
		c.Close()
	}
}

// discoverOrPing sends a ping behind server/discover, so that a server which ignores it need not be waited for.
func (c *Client) discoverOrPing(delay time.Duration) (answer Reply, pinged bool) {
	// The first process has shown how long an answer takes, so one that ignores the ping too is not given the whole limit.
	ctx, stop := context.WithCancelCause(c.Server.Within((5 * delay).Round(time.Second)))
	Together(func() {
		defer stop(wire.ErrEnough)
		answer = c.Discover(ctx, record.Discover)
	}, func() {
		if pinged = wire.Sleep(ctx, delay) == nil; !pinged {
			return
		}
		ping := message.Request{Label: record.Fence, Method: "ping", ID: `"fence"`, Frame: []byte(`{"jsonrpc":"2.0","id":"fence","method":"ping"}`)}
		if c.SendContext(ctx, ping).Reply().Exists() && wire.Sleep(ctx, discoverGrace/2) == nil {
			stop(wire.ErrEnough)
		}
	})
	return answer, pinged
}
