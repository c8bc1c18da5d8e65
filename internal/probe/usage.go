package probe

import (
	"maps"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	// patience is how long a use has the server to itself.
	patience   = 250 * time.Millisecond
	slowAtOnce = 8
	maxRounds  = 3
)

// usage is a tool call, a read or a prompts/get, from its first request to its end.
type usage struct {
	first, last reply
	ended       time.Time
	// final is the result that the server ended with, if it did. It may be a tool's error.
	final gjson.Result
	// given, madeUp and behind are as in record.Use.
	given, madeUp bool
	behind        string
}

func (u *usage) isDone() bool { return u.final.Exists() && u.final.Get("isError").Type != gjson.True }

// isDirect reports whether the first reply was the result, so that the same request may be expected to work again.
func (u *usage) isDirect() bool { return u.isDone() && u.first.Event == u.last.Event }

// use sends a request and sees it through. Only one that changes nothing is sent again in further rounds.
func (c *client) use(q request, repeatable bool) usage {
	u := usage{first: c.send(q)}
	if u.last = u.first; repeatable && c.isStateless() {
		u.last = c.playRounds(q, u.first)
	}
	switch result := u.last.result(); {
	case !u.last.HasResult(), result.Get("resultType").Str == "input_required":
	case c.createdTask(result).Exists():
		u.last, u.final = c.followTask(u.last)
	default:
		u.final = result
	}
	u.ended = time.Now()
	return u
}

// playRounds goes on with a request that needs input, as a client would whose user declines everything.
func (c *client) playRounds(q request, answer reply) reply {
	capabilities := object{}
	if meta, ok := q.params["_meta"].(object); ok {
		declared, _ := meta[metaPrefix+"clientCapabilities"].(object)
		maps.Copy(capabilities, declared)
	}
	for range maxRounds {
		next := q
		next.label, next.params = record.NextRound, maps.Clone(q.params)
		if !declareMissing(answer, capabilities) && !c.declineInput(answer.result(), next.params) {
			break
		}
		next.params["_meta"] = object{metaPrefix + "clientCapabilities": capabilities}
		answer = c.send(next)
	}
	return answer
}

// declareMissing adds the capabilities that a refusal asks for, of those that we can stand in for.
func declareMissing(refusal reply, capabilities object) (added bool) {
	if !refusal.HasCode(mcp.MissingCapability) {
		return false
	}
	for name, offer := range (object{"elicitation": object{"form": object{}, "url": object{}}, "roots": object{}}) {
		if capabilities[name] == nil && refusal.Reply().Get("error.data.requiredCapabilities."+name).Exists() {
			capabilities[name], added = offer, true
		}
	}
	return added
}

// declineInput adds to params an answer to each request for input. Sampling has no way to say no.
func (c *client) declineInput(result gjson.Result, params object) bool {
	if result.Get("resultType").Str != "input_required" {
		return false
	}
	responses := object{}
	for key, request := range result.Get("inputRequests").Map() {
		switch mcp.CapabilityFor[request.Get("method").Str] {
		case "elicitation":
			responses[key] = object{"action": "decline"}
		case "roots":
			responses[key] = object{"roots": []any{}}
		default:
			return false
		}
	}
	if len(responses) > 0 {
		params["inputResponses"] = responses
	}
	state := result.Get("requestState")
	if state.Type == gjson.String {
		if !c.run.settings.CaptureBodies {
			c.run.addSessionSecret(state.Str) // it may hold a part of the result, and our request is recorded
		}
		params["requestState"] = state.Str
	}
	return len(responses) > 0 || state.Type == gjson.String
}

// beside runs uses in turn, but lets the next one start beside one that is slow. It first waits for a liveness call,
// so that on a server which does one thing at a time no request spends its time limit in the queue.
func (c *client) beside(uses []func()) {
	var group sync.WaitGroup
	defer group.Wait()
	slots := make(chan struct{}, slowAtOnce)
	for i, use := range uses {
		if slots <- struct{}{}; c.isOver() {
			return
		}
		ended := make(chan struct{})
		group.Go(func() {
			use()
			close(ended)
			<-slots
		})
		select {
		case <-ended:
		case <-time.After(patience):
			if i+1 < len(uses) {
				c.send(c.liveness(record.Responsive))
			}
		}
	}
}
