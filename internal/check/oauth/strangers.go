package oauth

import (
	"fmt"
	"slices"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/probe/probes"
	"github.com/passmcp/passmcp-action/internal/record"
)

func isCall(e *record.Event) bool { return e.RPC.Method == "tools/call" }

// isUnknownCall reports whether a call names no listed tool. Its answer shows only whether the guard comes first.
func isUnknownCall(e *record.Event) bool { return isCall(e) && e.Subject == "" }

// gotThrough reports whether a repeated request was given the list, or ran a tool.
func gotThrough(e *record.Event) bool { return e.Succeeded() && !isUnknownCall(e) }

var wasKeptOut = probes.WasKeptOut

// withControl cites no tool, since one missing guard is one finding.
func withControl(e *record.Event) record.Citation {
	return record.Citation{Seqs: []int{e.Seq, e.Control}, Revision: e.Revision}
}

func strippedCalls(e *check.Evidence) []*record.Event {
	return slices.DeleteFunc(slices.Clone(e.Answers(probes.StrippedRequest)), func(q *record.Event) bool { return !isCall(q) })
}

// guardsCalls reports whether any call without credentials was denied, and whether all were.
func guardsCalls(e *check.Evidence) (some, all bool) {
	calls := strippedCalls(e)
	some = slices.ContainsFunc(calls, wasKeptOut)
	return some, some && !slices.ContainsFunc(calls, gotThrough)
}

// turnsStrangersAway reports whether a client with no credentials was stopped before the list of tools.
func turnsStrangersAway(e *check.Evidence) bool {
	stranger, tried := e.Contact(record.Anonymous)
	return tried && (!stranger.Value.Opened && !inDoubt(e.Event(stranger.Value.Decisive)) || loginOf(e).denied)
}

// undecidedCall returns a repeated call whose answer shows neither a guard nor the lack of one.
func undecidedCall(events []*record.Event) *record.Event {
	for _, e := range events {
		if isCall(e) && !gotThrough(e) && !wasKeptOut(e) {
			return e
		}
	}
	return nil
}

func whyUndecided(e *record.Event, with string) string {
	if isUnknownCall(e) {
		return fmt.Sprintf("no read-only tool could be called again, and a call to an unknown tool with %s got %s, which does not show whether a real one would run", with, e.Outcome())
	}
	return fmt.Sprintf("tools/call with %s got %s, which does not show whether it is guarded", with, e.Outcome())
}

// strippedLike returns the same request as e with no credentials, or nil.
func strippedLike(r *check.Report, e *record.Event) *record.Event {
	for _, stripped := range r.Answers(probes.StrippedRequest) {
		if stripped.RPC.Method == e.RPC.Method && stripped.Subject == e.Subject && stripped.Revision == e.Revision {
			return stripped
		}
	}
	return nil
}

// showsAGuard reports whether a request that was served needs a token: with none it was denied, or else refused both
// before and after.
func showsAGuard(r *check.Report, served *record.Event) bool {
	stripped := strippedLike(r, served)
	return stripped != nil && (stripped.IsDenial() || wasKeptOut(stripped) && slices.ContainsFunc(r.Labelled(record.StrippedAgain), func(again *record.Event) bool {
		return again.After == served.Seq && wasKeptOut(again)
	}))
}

// judgeMadeUpTokens judges the opening request and the later ones. Refusing the first alone earns no pass.
func judgeMadeUpTokens(r *check.Report) {
	forged, openings := r.Sent(probes.ForgedRequest), r.Answers(probes.GarbageToken)
	leftInDoubt(r, forged...)
	judgeOpening := check.Each(atTheOpening(probes.GarbageToken), refusesToken("a made-up token"))
	if slices.ContainsFunc(openings, func(e *record.Event) bool { return e.Status != 401 }) {
		if judgeOpening(r); slices.ContainsFunc(openings, wasServed) {
			return
		}
	}
	accepted := slices.DeleteFunc(slices.Clone(forged), func(e *record.Event) bool { return !gotThrough(e) })
	guarded, undecided := turnsStrangersAway(r.Evidence), undecidedCall(forged)
	callsGuarded, _ := guardsCalls(r.Evidence)
	switch {
	case len(accepted) > 0:
		for _, e := range accepted {
			if stripped := r.Event(e.Control); guarded || showsAGuard(r, e) {
				r.Critical(withControl(e), "%s was served with a made-up token; expected HTTP 401", e.RPC.Method)
			} else {
				r.Skip(withControl(e), "tools/call was served with a made-up token and got %s with none, which may have another cause", stripped.Outcome())
			}
		}
	case guarded && slices.ContainsFunc(r.Answers(probes.StrippedRequest), gotThrough):
		r.Absent(check.Unchecked("requests are served with no token at all, so a made-up one shows nothing"))
	case undecided != nil && (guarded || !r.Settings.Posture.NoLogin):
		r.Skip(withControl(undecided), "%s", whyUndecided(undecided, "a made-up token"))
	case guarded:
		judgeOpening(r)
	case callsGuarded:
		for _, e := range forged {
			r.Pass(withControl(e), "tools/call with a made-up token got %s", e.Outcome())
		}
	case len(strippedCalls(r.Evidence)) > 0 && !r.Settings.Posture.NoLogin:
		r.Absent(check.Unchecked("the tools that were tried need no token"))
	case slices.ContainsFunc(r.Events, func(e *record.Event) bool { return isCall(e) && e.Status == 401 }):
		r.Absent(check.Unchecked("only calls ask for a login, and trying them needs working credentials"))
	default:
		judgeOpening(r)
	}
}

// judgeStripped judges the later requests to a server that turns strangers away, and reports whether it had a verdict.
func judgeStripped(r *check.Report) bool {
	if !turnsStrangersAway(r.Evidence) {
		return false
	}
	stripped := r.Sent(probes.StrippedRequest)
	leftInDoubt(r, stripped...)
	served := slices.DeleteFunc(slices.Clone(stripped), func(e *record.Event) bool { return !gotThrough(e) })
	_, callsGuarded := guardsCalls(r.Evidence)
	for _, e := range served {
		switch at := withControl(e); {
		case slices.ContainsFunc(r.Answers(probes.BorrowedSession), func(b *record.Event) bool {
			return b.Identity == record.Anonymous && b.Revision == e.Revision && b.Succeeded()
		}):
			r.Skip(at, "a session id is taken in place of credentials, which auth.session_binding reports")
		case r.Settings.Posture.NoLogin:
			r.Info(at, "%s is served without credentials, as the target's settings intend", e.RPC.Method)
		case callsGuarded:
			r.Warn(at, "tools/list was served without credentials, though the opening request and calls need them; expected HTTP 401")
		default:
			r.Critical(at, "%s was served without credentials, though an earlier request needs them; expected HTTP 401", e.RPC.Method).
				Fix("Check the token on every request, whatever its method.")
		}
	}
	undecided := undecidedCall(stripped)
	if len(served) == 0 && undecided != nil {
		r.Skip(withControl(undecided), "%s", whyUndecided(undecided, "no credentials"))
	}
	return len(served) > 0 || undecided != nil
}
