package probe

import (
	"cmp"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/mcp/schema"
	"github.com/passmcp/passmcp-action/internal/probe/message"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/probe/probes"
	"github.com/passmcp/passmcp-action/internal/record"
)

// Reading stops once resources have taken this share of what the target may send.
const resourceShare = 8

func readResources(c connection) []*use {
	var (
		used  []*use
		jobs  []func()
		bytes atomic.Int64
	)
	for _, q := range c.plan(probes.ReadResource) {
		u := &use{}
		used, jobs = append(used, u), append(jobs, func() {
			if bytes.Load() > c.Server.Settings.Limits.TargetBytes/resourceShare {
				c.ledger.Withdraw(q, probes.ReadResource.IfNone.Text) // the call plan counts it as unread
				return
			}
			u.Use = c.Use(q, true)
			if bytes.Add(int64(u.Last.ResponseBytes)); u.IsDone() {
				uri, _ := q.Params["uri"].(string)
				record.ContentsFact.Set(&u.First.Facts, observe.Contents(uri, u.Final))
				record.InjectionFact.Set(&u.First.Facts, observe.Injection(u.Final))
			}
		})
	}
	c.overlapping(jobs)
	return wereSent(used)
}

// getPrompts gets the prompts and asks again, without a needed argument, for those that worked.
func getPrompts(c connection) []*use {
	var (
		used []*use
		jobs []func()
	)
	c.known.Prompts = choosePrompts(c.known)
	for i, q := range c.plan(probes.GetPrompt) {
		u := &use{}
		used, jobs = append(used, u), append(jobs, func() {
			if u.Use = c.Use(q, true); u.IsDone() {
				record.ItemsFact.Set(&u.First.Facts, int(u.Final.Get("messages.#").Int()))
			}
			if u.IsDirect() && u.First.Timings.Total < probes.SlowCall {
				c.known.Prompts[i].Worked = u.First.Event
			}
		})
	}
	c.overlapping(jobs)
	c.overlapping(c.sending(c.plan(probes.MissingPromptArgument, probes.UnknownPrompt)))
	return wereSent(used)
}

func choosePrompts(s probes.Situation) []probes.Prompt {
	var prompts []probes.Prompt
	calls := s.Settings.Calls
	for _, listed := range s.Lists[mcp.Prompts] {
		prompt := probes.Prompt{Name: listed.Get("name").Str, Arguments: message.Object{}}
		if prompt.Name == "" || len(prompts) == s.Limit(calls.MaxPrompts) {
			continue
		}
		for _, argument := range listed.Get("arguments").Array() {
			name, required := argument.Get("name").Str, argument.Get("required").Type == gjson.True
			if required || calls.FillOptional {
				prompt.Arguments[name] = schema.Text(name, calls.Seed)
			}
			if required {
				prompt.Needed = cmp.Or(prompt.Needed, name)
			}
		}
		prompts = append(prompts, prompt)
	}
	return prompts
}
