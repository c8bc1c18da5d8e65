package probe

import (
	"strings"

	"github.com/passmcp/passmcp-action/internal/probe/probes"
	"github.com/passmcp/passmcp-action/internal/probe/session"
	"github.com/passmcp/passmcp-action/internal/record"
)

// handshake settles the sessions that the later phases use, newest revision first.
func handshake(p prober, local bool, login probes.Login) ([]connection, error) {
	k := p.Connect(p.Identity())
	if k.Denied() {
		return nil, skipError(needsCredentials) // a scan; a check has stopped by now
	}
	if !k.Opened() {
		return nil, whyNoSession(p.Server, k)
	}
	p.adopt(k.Sessions)
	return p.connections(k, local, login), nil
}

// adopt makes open clients the run's sessions.
func (p prober) adopt(clients []*session.Client) {
	p.Monitor(clients)
	for _, c := range clients {
		peer := c.Peer()
		event := record.SessionFact.Note(record.Session{
			Connection: c.Number, Revision: peer.Revision, Transport: peer.Transport, Opening: c.Opening().Seq, HasID: peer.HasSessionID,
			UnprintableID: peer.HasSessionID && strings.ContainsFunc(c.IssuedID(), func(c rune) bool { return c < '!' || c > '~' }),
		})
		event.Connection, event.Revision = c.Number, peer.Revision
		p.Add(event)
	}
}
