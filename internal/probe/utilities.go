package probe

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

const noSuchLevel = "passmcp-no-such-level"

// probeUtilities tries each optional feature that the server declares.
func (c *client) probeUtilities() {
	subscribe := c.probeSubscription
	if c.isStateless() {
		subscribe = c.probeListen
	}
	c.beside([]func(){c.probeLogging, c.probeCompletion, subscribe, c.probeUnknownTask})
}

func (c *client) probeLogging() {
	switch {
	case !c.declares("logging"):
	case c.isStateless():
		q := c.liveness(record.UnknownLogLevel)
		q.params = object{"_meta": object{metaPrefix + "logLevel": noSuchLevel}}
		c.send(q)
	default:
		// The valid level goes last, so that it is the one that stays.
		c.send(request{label: record.UnknownLogLevel, method: "logging/setLevel", params: object{"level": noSuchLevel}})
		c.send(request{label: record.SetLogLevel, method: "logging/setLevel", params: object{"level": "info"}})
	}
}

// probeCompletion completes the first argument of a prompt, and the first variable of a template.
func (c *client) probeCompletion() {
	if !c.declares("completions") {
		return
	}
	complete := func(label record.Label, subject string, reference object, argument string) {
		answer := c.send(request{
			label: label, method: "completion/complete", subject: subject,
			params: object{"ref": reference, "argument": object{"name": argument, "value": ""}},
		})
		record.ItemsFact.Set(&answer.Facts, int(answer.result().Get("completion.values.#").Int()))
	}
	for _, prompt := range c.listed[mcp.Prompts] {
		if name, argument := prompt.Get("name").Str, prompt.Get("arguments.0.name").Str; argument != "" {
			complete(record.Complete, mcp.Prompts.Subject(name), object{"type": "ref/prompt", "name": name}, argument)
			complete(record.CompleteUnknown, "", object{"type": "ref/prompt", "name": noSuchPrompt}, argument)
			break
		}
	}
	for _, listed := range c.listed[mcp.Templates] {
		if template := listed.Get("uriTemplate").Str; firstVariable(template) != "" {
			complete(record.Complete, mcp.Templates.Subject(template), object{"type": "ref/resource", "uri": template}, firstVariable(template))
			break
		}
	}
}

func firstVariable(template string) string {
	_, expression, _ := strings.Cut(template, "{")
	expression = strings.TrimLeft(expression, "+#./;?&")
	return expression[:max(strings.IndexAny(expression, ",:*}"), 0)]
}

// subscribable returns a resource to subscribe to, or nothing.
func (c *client) subscribable() string {
	if resources := c.listed[mcp.Resources]; len(resources) > 0 && c.declares("resources.subscribe") {
		return resources[0].Get("uri").Str
	}
	return ""
}

func (c *client) probeSubscription() {
	q := request{label: record.Subscription, method: "resources/subscribe", params: object{"uri": c.subscribable()}}
	if c.subscribable() != "" && c.send(q).HasResult() {
		q.method = "resources/unsubscribe"
		c.send(q)
	}
}

// probeListen opens a subscription, and ends it once the server has spoken on it. Of the lists it asks for one alone,
// so that an acknowledgment of more stands out.
func (c *client) probeListen() {
	filter := object{}
	if i := slices.IndexFunc(mcp.Lists, func(list mcp.List) bool { return c.declares(list.Capability + ".listChanged") }); i >= 0 {
		filter[mcp.Lists[i].Capability+"ListChanged"] = true
	}
	if uri := c.subscribable(); uri != "" {
		filter["resourceSubscriptions"] = []string{uri}
	}
	if len(filter) == 0 {
		return
	}
	ctx, stop := context.WithCancelCause(c.run.ctx)
	defer stop(nil)
	onMessage := func(message gjson.Result) {
		if message.Get("method").Str == mcp.Acknowledged {
			stop(wire.ErrEnough)
		}
	}
	c.onMessage.Store(&onMessage)
	defer c.onMessage.Store(nil)
	answer := c.send(request{label: record.Listen, method: "subscriptions/listen", params: object{"notifications": filter}, ctx: ctx})
	if !answer.Reply().Exists() {
		c.cancel(answer.RPC.ID)
	}
}

func (c *client) cancelsByHangingUp() bool { return c.isStateless() && c.kind != mcp.Stdio }

// cancel tells the server that a request is no longer wanted, unless hanging up has said so already.
func (c *client) cancel(id json.RawMessage) *record.Event {
	if c.cancelsByHangingUp() {
		return nil
	}
	return c.send(request{label: record.Cancel, method: "notifications/cancelled", notification: true, params: object{"requestId": id}}).Event
}

// probeCancellation cancels a request that was never made and, if a tool takes long enough, one that is running.
// With a quicker tool the outcome would hang on a race.
func (c *client) probeCancellation(quick []*toolCall) {
	i := slices.IndexFunc(quick, func(call *toolCall) bool { return call.first.Timings.Total >= patience })
	if i < 0 && c.cancelsByHangingUp() || !c.send(c.liveness(record.BeforeCancel)).HasResult() {
		return
	}
	cause := c.cancel(json.RawMessage(`"passmcp-no-such-request"`))
	if i >= 0 {
		cause = c.abandon(quick[i].request(record.Abandoned))
	}
	q := c.liveness(record.AfterCancel)
	q.control = cause
	c.send(q)
}

// abandon sends a request, and cancels it well before a tool that is worth it can have answered.
func (c *client) abandon(q request) *record.Event {
	ctx, stop := context.WithCancelCause(c.run.paceAhead(1))
	var (
		sent  reply
		group sync.WaitGroup
	)
	q.id, q.ctx = `"passmcp-abandoned"`, ctx
	group.Go(func() {
		defer stop(nil)
		sent = c.send(q)
	})
	if wire.Sleep(ctx, patience/2) == nil {
		c.cancel(json.RawMessage(q.id))
	}
	stop(wire.ErrEnough)
	group.Wait()
	return sent.Event
}
