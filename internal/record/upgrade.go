package record

import (
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/text/redact"
)

// upgradeFrom1 gives the events of a version 1 record the fields that say the same today. Version stays 1, since such
// a record has no accounts of its probes.
func (r *Record) upgradeFrom1() {
	for _, e := range r.Events {
		_, foundLost := e.Facts[string(LostFact)]
		// Version 1 wrote over the label of what it set aside, and had Control for After and Retries too.
		switch {
		case e.Label == "throttled":
			e.SetAside = Throttled
		case e.Label == "queued":
			e.SetAside = Queued
		case e.Label == "empty-cursor":
			e.SetAside = PastLastPage
		case e.Label == "get-stream":
			e.Control, e.Retries = 0, e.Control
		case foundLost:
			e.Label, e.Control, e.After = AliveCheck, 0, e.Control
		case slices.Contains([]Label{Fence, OwnSession, "ended-session", "after-cancel"}, e.Label):
			e.Control, e.After = 0, e.Control
		}
		r.restoreWords(e)
		if e.Failed(Closed) {
			e.Failure.Unusable = strings.Contains(e.Failure.Message, "tls:") || strings.Contains(e.Failure.Message, "redirect")
		}
		if e.Failed(Guarded) {
			e.Failure.Rule = guardRuleIn(e.Failure.Message)
		}
		if plan, ok := CallPlanFact.Get(e.Facts); ok {
			plan.AllowFlag = allowFlagIn(plan.NotCalled)
			CallPlanFact.Set(&e.Facts, plan)
		}
	}
}

// restoreWords puts back the words that version 1 masked in an event's facts, where the record says them elsewhere.
func (r *Record) restoreWords(e *Event) {
	if contact, ok := ContactFact.Get(e.Facts); ok && strings.Contains(string(contact.Identity), redact.Mask) {
		contact.Identity = r.Event(contact.Decisive).Identity
		ContactFact.Set(&e.Facts, contact)
	}
	if session, ok := SessionFact.Get(e.Facts); ok && strings.Contains(session.Transport, redact.Mask) {
		switch session.Transport = mcp.Streamable; {
		case r.Target.IsStdio():
			session.Transport = mcp.Stdio
		case r.Event(session.Opening).Status == 202:
			session.Transport = mcp.SSE
		}
		SessionFact.Set(&e.Facts, session)
	}
}

// Version 1 had these two only in words.

func guardRuleIn(message string) GuardRule {
	switch {
	case strings.Contains(message, "--only-named-hosts"):
		return NotNamed
	case strings.Contains(message, "cloud metadata"):
		return MetadataAddress
	}
	return PrivateAddress
}

func allowFlagIn(reasons map[string]string) string {
	for _, flag := range []string{"--allow-mutations", "--allow-destructive"} {
		for _, reason := range reasons {
			if strings.Contains(reason, flag) {
				return flag
			}
		}
	}
	return ""
}
