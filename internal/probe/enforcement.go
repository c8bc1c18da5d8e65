package probe

import (
	"net/http"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/message"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/probe/probes"
	"github.com/passmcp/passmcp-action/internal/probe/session"
	"github.com/passmcp/passmcp-action/internal/record"
)

// maxGuardedTools bounds the tools that are called again without the user's credentials.
const maxGuardedTools = 3

// enforcement is the last part of the auth phase: it sees whether the login holds beyond the opening request.
func enforcement(p prober, login probes.Login, calls []probes.Call) {
	// The contact has the sessions even when the handshake phase is left out.
	for _, c := range p.connections(p.Connect(p.Identity()), false, login) {
		repeatAsStrangers(c.withCalls(calls))
		guardSession(c)
	}
}

// repeatAsStrangers repeats what the user is served without the user's credentials.
func repeatAsStrangers(c connection) {
	if c.plan(probes.StrippedRequest, probes.ForgedRequest); !probes.StrippedRequest.Applies(c.situation()) {
		return
	}
	// A server may end a session in which it has seen a bad token, and earlier probes may have ended the first.
	if c.Peer().Has(mcp.Handshake) {
		if c.Client = c.Another(); c.Client == nil {
			c.ledger.Abandon("a second session could not be opened", probes.StrippedRequest, probes.ForgedRequest)
			return
		}
		defer c.Close()
	}
	if c.known.Login.Protected {
		tryAsStrangers(c, message.Request{Label: record.OwnRequest, Method: mcp.Tools.Method})
	}
	tried := 0
	for _, call := range c.known.Repeatable() {
		if tried < maxGuardedTools && tryAsStrangers(c, call.Request(record.OwnRequest)) {
			tried++
		}
	}
	// A guard on the list says nothing of one on calls.
	if tried == 0 && !tryAsStrangers(c, probes.UnknownToolCall(record.OwnRequest)) {
		c.ledger.Abandon(probes.NoOwnAnswer, probes.StrippedRequest, probes.ForgedRequest)
	}
}

// tryAsStrangers sends a request as the user, with no credentials, and with made-up ones. It reports whether the first
// was answered, without which the others show nothing.
func tryAsStrangers(c connection, q message.Request) bool {
	stripped := c.following(c.Send(q).Event, q).plan(probes.StrippedRequest)
	for _, anonymous := range stripped {
		for _, forged := range c.following(c.Send(anonymous).Event, q).plan(probes.ForgedRequest) {
			c.Send(forged)
		}
	}
	return len(stripped) > 0
}

// guardSession opens a second session, to compare its id with the first, and to see what the id alone can do.
func guardSession(c connection) {
	compared, borrowed := c.plan(probes.SessionIDs), c.plan(probes.BorrowedSession)
	if len(compared) == 0 {
		return
	}
	second := c.Another()
	if c.IssuedID() == "" {
		c.ledger.Withdraw(compared[0], probes.SessionIDs.IfNone.Text)
	} else {
		ids, openings := []string{c.IssuedID()}, []int{c.Opening().Seq}
		if second != nil && second.IssuedID() != "" {
			ids, openings = append(ids, second.IssuedID()), append(openings, second.Opening().Seq)
		}
		seen := observe.SessionIDs(ids)
		seen.Openings = openings
		c.Server.Add(record.SessionIDsFact.Note(seen))
	}
	if len(borrowed) > 0 && (second == nil || !lendSession(second, borrowed)) {
		c.ledger.Drop(probes.NoSecondSession, borrowed...)
	}
}

// lendSession sends requests in a session, and reports whether the session served its own user first.
func lendSession(c *session.Client, borrowed []message.Request) bool {
	own := c.Peer().Guarded(record.OwnSession)
	control := c.Send(own)
	if !control.HasResult() {
		return false
	}
	for _, q := range comparedWith(control.Event, borrowed) {
		if q.Verb == http.MethodGet {
			c.Peek(q)
		} else if answer := c.Send(q); q.Verb == http.MethodDelete && !answer.Refused() {
			own.After = answer.Seq
			c.Send(own)
		}
	}
	return true
}
