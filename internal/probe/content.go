package probe

import (
	"maps"
	"slices"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/mcp/schema"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	// maxResourceSize is the declared size from which a resource is not read.
	maxResourceSize = 1 << 20
	// Reading stops once resources have taken this share of what the target may send.
	resourceShare = 8
	maxLacking    = 5
	noSuchPrompt  = "passmcp_no_such_prompt"
)

// useContent reads resources and gets prompts, and counts those that it leaves out.
func (c *client) useContent(isOlder bool) (used []*usage, unread int) {
	calls := c.run.settings.Calls
	if isOlder {
		calls.MaxResources, calls.MaxPrompts = min(calls.MaxResources, maxRepeatedInOlder), min(calls.MaxPrompts, maxRepeatedInOlder)
	}
	small := slices.DeleteFunc(slices.Clone(c.listed[mcp.Resources]), func(resource gjson.Result) bool {
		return resource.Get("uri").Str == "" || resource.Get("size").Int() > maxResourceSize
	})
	named := slices.DeleteFunc(slices.Clone(c.listed[mcp.Prompts]), func(prompt gjson.Result) bool { return prompt.Get("name").Str == "" })
	used = append(c.readResources(small[:min(len(small), calls.MaxResources)]), c.getPrompts(named[:min(len(named), calls.MaxPrompts)])...)
	used = slices.DeleteFunc(used, func(u *usage) bool { return u.first.Event == nil })
	return used, len(c.listed[mcp.Resources]) + len(c.listed[mcp.Prompts]) - len(used)
}

func (c *client) readResources(resources []gjson.Result) []*usage {
	var (
		used  []*usage
		uses  []func()
		bytes atomic.Int64
	)
	for _, resource := range resources {
		u, uri := &usage{}, resource.Get("uri").Str
		used, uses = append(used, u), append(uses, func() {
			if bytes.Load() > c.run.settings.Limits.TargetBytes/resourceShare {
				return
			}
			*u = c.use(request{label: record.ReadResource, method: "resources/read", subject: mcp.Resources.Subject(uri), params: object{"uri": uri}}, true)
			if bytes.Add(int64(u.last.ResponseBytes)); u.isDone() {
				record.ContentsFact.Set(&u.first.Facts, observe.Contents(uri, u.final))
				record.InjectionFact.Set(&u.first.Facts, observe.Injection(u.final))
			}
		})
	}
	c.beside(uses)
	return used
}

func (c *client) getPrompts(prompts []gjson.Result) []*usage {
	var (
		used    []*usage
		uses    []func()
		lacking int
	)
	for _, prompt := range prompts {
		u := &usage{}
		arguments, needed := c.promptArguments(prompt)
		if needed != "" {
			if lacking++; lacking > maxLacking {
				needed = ""
			}
		}
		used, uses = append(used, u), append(uses, func() { *u = c.getPrompt(prompt.Get("name").Str, arguments, needed) })
	}
	if len(prompts) > 0 {
		uses = append(uses, func() {
			c.send(request{label: record.UnknownPrompt, method: "prompts/get", params: object{"name": noSuchPrompt, "arguments": object{}}})
		})
	}
	c.beside(uses)
	return used
}

// promptArguments also returns the first required argument.
func (c *client) promptArguments(prompt gjson.Result) (arguments object, needed string) {
	arguments, calls := object{}, c.run.settings.Calls
	for _, argument := range prompt.Get("arguments").Array() {
		name, required := argument.Get("name").Str, argument.Get("required").Type == gjson.True
		if required || calls.FillOptional {
			arguments[name] = schema.Text(name, calls.Seed)
		}
		if required && needed == "" {
			needed = name
		}
	}
	return arguments, needed
}

// getPrompt gets a prompt and, if that works, asks again without the needed argument.
func (c *client) getPrompt(name string, arguments object, needed string) usage {
	q := request{label: record.GetPrompt, method: "prompts/get", subject: mcp.Prompts.Subject(name), params: object{"name": name, "arguments": arguments}}
	u := c.use(q, true)
	if u.isDone() {
		record.ItemsFact.Set(&u.first.Facts, int(u.final.Get("messages.#").Int()))
	}
	if u.isDirect() && needed != "" && u.first.Timings.Total < slowCall {
		fewer := maps.Clone(arguments)
		delete(fewer, needed)
		q.label, q.control, q.params = record.MissingPromptArgument, u.first.Event, object{"name": name, "arguments": fewer}
		q.flaw = "prompts/get without the required " + needed
		c.send(q)
	}
	return u
}
