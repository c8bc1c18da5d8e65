package probe

import "github.com/passmcp/passmcp-action/internal/record"

// probeResilience ends each session, and sees what is left of it.
func (r *run) probeResilience() error {
	r.inEachSession(func(c *client) {
		c.send(c.liveness(record.LastCall))
		if c.state().sessionID == "" {
			return
		}
		if deleted := c.endSession(r.ctx); deleted.Status >= 200 && deleted.Status < 300 {
			q := c.liveness(record.EndedSession)
			q.control = deleted.Event
			c.send(q)
		}
		c.update(func() { c.sessionID = "" })
	})
	r.closeClients()
	return nil
}
