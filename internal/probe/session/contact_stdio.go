package session

import (
	"context"
	"slices"
	"time"

	"github.com/passmcp/passmcp-action/internal/probe/message"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

// connectProcess asks a second process about the newer generation. Some servers exit on any first request but
// initialize, and others keep to the generation that they first hear.
func (s *Server) connectProcess(k *Contact) {
	older := s.takeSpare()
	initialized := older.negotiate()
	if !initialized.Failed(record.TimedOut, record.Halted) {
		startUp := initialized.Timings.Total
		modern, discovered := s.discoverInProcess(startUp)
		// A process that needs a lock or a port exits beside another, whatever it is asked.
		if modern != nil && discovered.Failed(record.Closed) && initialized.Reply().Exists() {
			s.connectAlone(k, older, initialized, discovered)
			return
		}
		s.considerProcess(k, modern, discovered)
	}
	if k.consider(older, initialized); !older.IsOpen() {
		older.Close()
	}
}

// connectAlone tries the newer generation with no other process running, after one has exited beside the first.
func (s *Server) connectAlone(k *Contact, first *Client, initialized, exited Reply) {
	s.Close()
	modern, discovered := s.discoverInProcess(initialized.Timings.Total)
	if modern != nil && !discovered.Failed(record.Closed) {
		s.oneProcess, exited.SetAside = true, record.Repeated
		note := record.OneProcessFact.Note(true)
		note.Connection = exited.Connection
		s.Add(note)
	}
	if s.considerProcess(k, modern, discovered); !first.IsOpen() || s.oneProcess && k.Opened() {
		if first.IsOpen() {
			k.Waiting = first.state().revision
		} else {
			k.consider(first, initialized)
		}
		return
	}
	older := s.takeSpare()
	if older == nil {
		var err error
		if older, err = s.startProcess(); err != nil {
			k.Decisive = exited
			return
		}
	}
	k.consider(older, older.negotiate())
}

// discoverInProcess returns a nil client if no process could be started.
func (s *Server) discoverInProcess(startUp time.Duration) (*Client, Reply) {
	c, err := s.startProcess()
	if err != nil {
		return nil, Reply{}
	}
	answer, pinged := c.discoverOrPing(2*startUp + discoverGrace/2)
	// The ping is of the older generation, and some dual servers keep to that from then on.
	if pinged && c.IsOpen() {
		c.Close()
		if c, err = s.startProcess(); err != nil {
			return nil, Reply{}
		}
		answer = c.Discover(s.ctx, record.Discover)
	}
	return c, answer
}

// considerProcess keeps a process that refused server/discover, for whatever needs one next.
func (s *Server) considerProcess(k *Contact, c *Client, answer Reply) {
	if c == nil {
		return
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

// RunsOnce reports whether a stdio server cannot be started while a process of it runs.
func (s *Server) RunsOnce() bool { return s.oneProcess }

func (s *Server) isRunning() bool {
	return slices.ContainsFunc(s.allClients(), func(c *Client) bool { return !c.closed.Load() && c.state().transport != nil })
}

// LastWords returns what a process that has ended wrote to stderr.
func (s *Server) LastWords(connection int) string {
	for _, e := range s.Log.Events() {
		if e.Kind == record.Note && e.Connection == connection {
			if exit, ok := record.ExitFact.Get(e.Facts); ok {
				return exit.Stderr
			}
		}
	}
	return ""
}
