// Package oauth judges who may use a server: its challenge, its OAuth set-up and how it treats tokens.
package oauth

import (
	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/settings"
)

type contact = record.Noted[record.Contact]

func contactAs(identity record.Identity, absence check.Absence) check.Source[contact] {
	return check.Observed(record.ContactFact, absence).Where(func(c contact) bool { return c.Value.Identity == identity }, absence)
}

var _ = check.Declare(check.Check{
	ID: "discovery.first_contact", Phase: settings.Discovery,
	Title: "A client with no credentials gets a session or a challenge",
	Basis: check.Must(check.MCP(settings.Rev20251125, "basic/authorization#error-handling")),
	Why:   "The first answer tells a client whether to go on or to log in. Any other leaves it stuck.",
	Fix:   "Point the target at the MCP endpoint itself, often /mcp. Answer 401 where a login is needed.",
	Run: check.Each(contactAs(record.Anonymous, check.Unchecked("the run stopped first")), func(r *check.Report, c contact) {
		switch e := r.Event(c.Value.Decisive); {
		case e.Failed(record.Halted):
			r.Skip(e, "the run stopped first")
		case c.Value.Opened:
			r.Pass(e, "a session opens without credentials")
		case e.Status == 401:
			r.Pass(e, "a request without credentials got HTTP 401")
		case c.Value.Denied, r.Target.AuthMode != "none" && e.Status != 0:
			r.Warn(e, "a request without credentials got %s; expected HTTP 401, which starts a client's login", e.Outcome())
		default:
			r.Critical(e, "the opening request got %s; expected an MCP result or HTTP 401", e.Outcome())
		}
	}),
})
