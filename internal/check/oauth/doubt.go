package oauth

import (
	"fmt"
	"slices"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/record"
)

// inDoubt reports whether an answer may be a gateway's or a rate limit's. It then earns neither a failure nor a pass.
func inDoubt(e *record.Event) bool {
	return e.Status == 429 || e.Failed(record.Halted) || e.IsInterrupted() && !isBrokenLink(e)
}

// isBrokenLink reports whether nothing listens at a URL that the server named. That is no passing fault.
func isBrokenLink(e *record.Event) bool { return e.Connection == 0 && e.Failed(record.Unreachable) }

// firstInDoubt returns nil if no answer is in doubt.
func firstInDoubt(events ...*record.Event) *record.Event {
	if i := slices.IndexFunc(events, inDoubt); i >= 0 {
		return events[i]
	}
	return nil
}

func whyInDoubt(e *record.Event) string {
	if e.Failed(record.Halted) {
		return e.Failure.Message
	}
	asked := e.Name()
	if e.RPC.Method == "" {
		asked = fmt.Sprintf("%s (%s)", record.Reference(e.Seq), e.URL)
	}
	return fmt.Sprintf("%s got %s, which may come from a gateway or a rate limit", asked, e.OutcomeInWords())
}

// leftInDoubt reports whether one of the answers is in doubt, and then keeps the check from passing.
func leftInDoubt(r *check.Report, events ...*record.Event) bool {
	e := firstInDoubt(events...)
	if e != nil {
		r.LeftUnchecked("%s", whyInDoubt(e))
	}
	return e != nil
}

// ownRequestLike returns a valid request of the user's that fared as a refused one did. The refusal then has another
// cause than its token.
func ownRequestLike(r *check.Report, refused *record.Event) *record.Event {
	if refused.IsDenial() || wasServed(refused) {
		return nil
	}
	for _, label := range []record.Label{record.Initialize, record.Discover, record.ListTools, record.OwnRequest, record.OwnSession} {
		for _, own := range r.Labelled(label) {
			isSameRequest := own.RPC.Method == refused.RPC.Method && own.Subject == refused.Subject
			if own.Identity == record.User && isSameRequest && own.Outcome() == refused.Outcome() {
				return own
			}
		}
	}
	return nil
}
