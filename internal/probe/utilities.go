package probe

import (
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/probes"
	"github.com/passmcp/passmcp-action/internal/record"
)

// tryUtilities tries each optional feature that the server declares.
func tryUtilities(c connection) {
	// The valid level goes last, so that it is the one that stays.
	levels := c.plan(probes.UnknownLogLevel, probes.SetLogLevel)
	jobs := []func(){func() {
		for _, q := range levels {
			c.Send(q)
		}
	}}
	for _, q := range c.plan(probes.Complete) {
		jobs = append(jobs, func() {
			answer := c.Send(q)
			record.ItemsFact.Set(&answer.Facts, int(answer.FullResult().Get("completion.values.#").Int()))
		})
	}
	for _, q := range c.plan(probes.Subscription) {
		jobs = append(jobs, func() {
			if c.Send(q).HasResult() {
				q.Method = "resources/unsubscribe"
				c.Send(q)
			}
		})
	}
	for _, q := range c.plan(probes.Listen) {
		jobs = append(jobs, func() {
			if answer := c.SendUntil(q, mcp.Acknowledged); !answer.Reply().Exists() {
				c.Cancel(answer.RPC.ID)
			}
		})
	}
	c.overlapping(append(jobs, c.sending(c.plan(probes.Utilities.Probes()...))...))
}
