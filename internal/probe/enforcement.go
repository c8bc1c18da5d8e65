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
		guards := repeatAsStrangers(c.withCalls(calls))
		c.known.Login.OpenInPart = guards.listIsOpen || p.Connect(record.Anonymous).Opened()
		tryTokensOnACall(c.following(guards.refusal, guards.call))
		guardSession(c)
	}
}

// guards is what the requests without credentials have shown.
type guards struct {
	listIsOpen bool
	// call is the first that was refused, and refusal its answer. That is nil if none was.
	call    message.Request
	refusal *record.Event
}

// repeatAsStrangers repeats what the user is served without the user's credentials.
func repeatAsStrangers(c connection) (found guards) {
	if c.plan(probes.StrippedRequest, probes.ForgedRequest); !probes.StrippedRequest.Applies(c.situation()) {
		return found
	}
	c, leave := inNewSession(c)
	if c.Client == nil {
		c.ledger.Abandon(noNewSession, probes.StrippedRequest, probes.ForgedRequest)
		return found
	}
	defer leave()
	if c.known.Login.Protected {
		stripped := tryAsStrangers(c, message.Request{Label: record.OwnRequest, Method: mcp.Tools.Method})
		found.listIsOpen = stripped != nil && stripped.Succeeded()
	}
	tried := 0
	try := func(call message.Request) {
		if stripped := tryAsStrangers(c, call); stripped != nil {
			if tried++; found.refusal == nil && probes.WasKeptOut(stripped) {
				found.call, found.refusal = call, stripped
			}
		}
	}
	for _, call := range c.known.Repeatable() {
		if tried < maxGuardedTools {
			try(call.Request(record.OwnRequest))
		}
	}
	// A guard on the list says nothing of one on calls.
	if tried == 0 {
		try(probes.UnknownToolCall(record.OwnRequest))
	}
	if tried == 0 {
		c.ledger.Abandon(probes.NoOwnAnswer, probes.StrippedRequest, probes.ForgedRequest)
	}
	return found
}

const noNewSession = "a second session could not be opened"

// inNewSession gives a connection without a Client if none opens. A server may end a session in which it has seen a
// bad token, and earlier probes may have ended the first.
func inNewSession(c connection) (_ connection, leave func()) {
	if !c.Peer().Has(mcp.Handshake) {
		return c, func() {}
	}
	c.Client = c.Another()
	return c, func() { c.Close() }
}

// tryAsStrangers sends a request as the user, with no credentials, and with made-up ones. It returns the answer to the
// second, or nil if the first got none, without which the others show nothing.
func tryAsStrangers(c connection, q message.Request) (stripped *record.Event) {
	for _, anonymous := range c.following(c.Send(q).Event, q).plan(probes.StrippedRequest) {
		stripped = c.Send(anonymous).Event
		for _, forged := range c.following(stripped, q).plan(probes.ForgedRequest) {
			sendBadToken(c, forged, stripped)
		}
	}
	return stripped
}

// sendBadToken sends a request that was refused with no token. Unless that was by a 401 or 403, the refusal may have
// had another cause, so a token that is served is followed by none once more.
func sendBadToken(c connection, q message.Request, stripped *record.Event) {
	if answer := c.Send(q); answer.Succeeded() && !stripped.IsDenial() {
		q.Label, q.As, q.Control, q.After = record.StrippedAgain, record.Anonymous, 0, answer.Seq
		c.Send(q)
	}
}

// tryTokensOnACall tries each token that must be refused on the call that c follows.
func tryTokensOnACall(c connection) {
	for _, q := range c.plan(probes.WrongAudienceCall, probes.ExpiredCall, probes.UnsignedCall) {
		fresh, leave := inNewSession(c)
		if fresh.Client == nil {
			c.ledger.Drop(noNewSession, q)
			continue
		}
		if own := fresh.Send(c.known.Base); probes.WasAnswered(own.Event) {
			q.Control = own.Seq
			sendBadToken(fresh, q, c.known.Earlier)
		} else {
			c.ledger.Drop("the same call failed with the user's own token", q)
		}
		leave()
	}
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
