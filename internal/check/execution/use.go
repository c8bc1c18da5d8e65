// Package execution judges what happens when tools, resources and prompts are used.
package execution

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/probes"
	"github.com/passmcp/passmcp-action/internal/record"
)

// Use is a tool call, a read or a prompts/get, with the exchanges that began and ended it.
type Use struct {
	record.Use
	First, End *record.Event
}

// Cite cites both exchanges.
func (u Use) Cite() record.Citation { return u.First.Cite().And(u.End) }

// Calls gives the first call of each tool, in each session that called it.
var Calls = uses(probes.CallTool)

func uses(p *probes.Probe) check.Source[Use] {
	return check.Shared(func(e *check.Evidence) ([]Use, check.Absence) {
		var all []Use
		firsts, absence := check.Probed(p)(e)
		for _, first := range firsts {
			if use, ok := record.UseFact.Get(first.Facts); ok && e.Event(use.Last) != nil && !e.Event(use.Last).Failed(record.Halted) {
				all = append(all, Use{use, first, e.Event(use.Last)})
			}
		}
		return all, absence
	})
}

// judgeUnanswered takes the outcomes that are alike for tools, resources and prompts. It reports whether the use had
// one, which leaves only a plain refusal to the caller.
func judgeUnanswered(r *check.Report, u Use, what string) bool {
	e := u.End
	_, wantsInput := record.InputRequiredFact.In(e)
	switch {
	case u.Done:
	case u.Behind != "":
		r.Skip(u, "not exercised: it was sent while %s hung", u.Behind)
	case e.Label == record.FollowTask && !e.IsToolError():
		r.Skip(u, "not exercised: its task gave no result")
	case wantsInput, e.HasCode(mcp.MissingCapability), e.HasCode(mcp.MethodNotFound) && wasDeclined(r.Evidence)[e.Connection]:
		r.Skip(u, "not exercised: it needs input from a user or a model")
	case !e.Refused(), e.Status >= 500 && !e.Reply().Exists(), e.HasCode(mcp.MethodNotFound):
		r.Major(u, "%s got %s; expected a result", what, e.Outcome())
	default:
		return false
	}
	return true
}

// wasDeclined holds the connections on which we refused a request, since a server may pass our error back as its own.
var wasDeclined = check.Memo(func(e *check.Evidence) map[int]bool {
	connections := map[int]bool{}
	for _, answer := range e.Labelled(record.Answer) {
		connections[answer.Connection] = connections[answer.Connection] || answer.Request.Parsed().Get("error").Exists()
	}
	return connections
})

func flawOf(e *record.Event) string {
	flaw, _ := record.FlawFact.Get(e.Facts)
	return flaw
}

// message is a request or a notification that the server sent in a session.
type message struct {
	gjson.Result
	method string
	facts  record.Facts
	event  *record.Event
}

// Cite cites the event that carried the message, which on a shared stream has no subject.
func (m message) Cite() record.Citation { return m.event.Cite() }

var messages = check.Shared(func(e *check.Evidence) ([]message, check.Absence) {
	var all []message
	for _, event := range e.Events {
		if _, inSession := e.SessionOf(event); !inSession {
			continue
		}
		for _, body := range event.Received {
			if parsed := body.Parsed(); parsed.Get("method").Type == gjson.String {
				all = append(all, message{parsed, parsed.Get("method").Str, body.Facts, event})
			}
		}
	}
	return all, check.Absence{}
})

func sent(e *check.Evidence, methods ...string) []message {
	all, _ := messages(e)
	return slices.DeleteFunc(slices.Clone(all), func(m message) bool { return !slices.Contains(methods, m.method) })
}
