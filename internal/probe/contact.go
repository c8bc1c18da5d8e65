package probe

import (
	"context"
	"net/http"
	"time"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

// discoverGrace is how long server/discover may lag behind initialize. Some older servers never answer a method that
// they do not know.
const discoverGrace = 2 * time.Second

// contact is an attempt to connect under one identity.
type contact struct {
	// sessions holds an open client for each generation that the server speaks, newest first.
	sessions []*client
	// decisive is the exchange that shows the outcome best.
	decisive reply
}

func (k *contact) opened() bool { return len(k.sessions) > 0 }

func (k *contact) denied() bool { return !k.opened() && isDenial(k.decisive) }

func isDenial(answer reply) bool {
	return answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden
}

// consider takes in one way of opening. The later ways are the more telling, short of a session or a denial.
func (k *contact) consider(c *client, answer reply) {
	if !k.opened() && (c.isOpen() || k.decisive.Event == nil || !isDenial(k.decisive) || isDenial(answer)) {
		k.decisive = answer
	}
	if c.isOpen() {
		k.sessions = append(k.sessions, c)
	}
}

// contact connects under an identity, once for the whole run.
func (r *run) contact(identity record.Identity) *contact {
	if known := r.contacts[identity]; known != nil {
		return known
	}
	k := &contact{}
	if r.target.IsStdio() {
		r.contactProcess(k)
	} else {
		r.contactHTTP(k, identity)
	}
	r.contacts[identity] = k
	note(r, record.ContactFact, record.Contact{Identity: identity, Opened: k.opened(), Denied: k.denied(), Decisive: k.decisive.Seq})
	return k
}

// contactHTTP tries both generations, since a dual server names only the newer one in server/discover.
func (r *run) contactHTTP(k *contact, identity record.Identity) {
	modern, older := r.newClient(identity, mcp.Streamable), r.newClient(identity, mcp.Streamable)
	ctx, stop := context.WithCancelCause(r.ctx)
	defer stop(nil)
	var discovered, initialized reply
	together(func() { discovered = modern.discover(ctx) }, func() {
		if initialized = older.negotiate(); older.isOpen() {
			time.AfterFunc(discoverGrace+2*initialized.Timings.Total, func() { stop(wire.ErrEnough) })
		}
	})
	k.consider(modern, discovered)
	k.consider(older, initialized)
	if k.opened() || k.denied() || initialized.Status < 400 || initialized.Status >= 500 {
		return
	}
	streaming := r.newClient(identity, mcp.SSE)
	switch opening := streaming.openStream(); {
	case streaming.state().transport != nil:
		k.consider(streaming, streaming.negotiate())
	case isDenial(opening), opening.Status == http.StatusOK && opening.MediaType() == "text/event-stream":
		k.consider(streaming, opening)
	}
}

// contactProcess asks a second process about the newer generation. Some servers exit on any first request but
// initialize, and others keep to the generation that they first hear.
func (r *run) contactProcess(k *contact) {
	first := r.takeSpare()
	initialized := first.negotiate()
	if !initialized.Failed(record.TimedOut, record.Halted) {
		r.discoverInProcess(k, initialized.Timings.Total)
	}
	k.consider(first, initialized)
	if !first.isOpen() {
		first.close()
	}
}

func (r *run) discoverInProcess(k *contact, startUp time.Duration) {
	c, err := r.startProcess()
	if err != nil {
		return
	}
	answer, pinged := c.discoverOrPing(2*startUp + discoverGrace/2)
	// The ping is of the older generation, and some dual servers keep to that from then on.
	if pinged && c.isOpen() {
		c.close()
		if c, err = r.startProcess(); err != nil {
			return
		}
		answer = c.discover(r.ctx)
	}
	switch k.consider(c, answer); {
	case c.isOpen():
	case answer.Reply().Exists():
		r.spare = c
	default:
		c.close()
	}
}

// discoverOrPing sends a ping behind server/discover, so that a server which ignores it need not be waited for.
func (c *client) discoverOrPing(patience time.Duration) (answer reply, pinged bool) {
	// The first process has shown how long an answer takes, so one that ignores the ping too is not given the whole limit.
	ctx, stop := context.WithCancelCause(c.run.within((5 * patience).Round(time.Second)))
	together(func() {
		defer stop(wire.ErrEnough)
		answer = c.discover(ctx)
	}, func() {
		if pinged = wire.Sleep(ctx, patience) == nil; !pinged {
			return
		}
		ping := request{label: record.Fence, method: "ping", id: `"fence"`, frame: []byte(`{"jsonrpc":"2.0","id":"fence","method":"ping"}`), ctx: ctx}
		if c.send(ping).Reply().Exists() && wire.Sleep(ctx, discoverGrace/2) == nil {
			stop(wire.ErrEnough)
		}
	})
	return answer, pinged
}
