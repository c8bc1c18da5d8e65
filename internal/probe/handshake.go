package probe

import (
	"strings"

	"github.com/passmcp/passmcp-action/internal/record"
)

// probeHandshake settles the sessions that the later phases use.
func (r *run) probeHandshake() error {
	k := r.contact(r.identity())
	if k.denied() {
		return skipError(needsCredentials) // a scan; a check has stopped by now
	}
	if !k.opened() {
		return notMCP(k)
	}
	r.sessions = k.sessions
	r.watchSessions()
	for _, c := range r.sessions {
		now := c.state()
		event := note(r, record.SessionFact, record.Session{
			Connection: c.number, Revision: now.revision, Transport: c.kind, Opening: c.opening.Seq, HasID: now.sessionID != "",
			UnprintableID: strings.ContainsFunc(now.sessionID, func(c rune) bool { return c < '!' || c > '~' }),
		})
		event.Connection, event.Revision = c.number, now.revision
	}
	return nil
}

// inEachSession runs a probe in every session at once.
func (r *run) inEachSession(probe func(*client)) {
	var probes []func()
	for _, c := range r.sessions {
		probes = append(probes, func() { probe(c) })
	}
	together(probes...)
}
