package probes

import (
	"testing"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/message"
	"github.com/passmcp/passmcp-action/internal/record"
)

func TestTheLedgerCallsAProbeSentOnlyWhenAllOfItWas(t *testing.T) {
	pair := &Probe{Label: "pair", When: []Condition{overHTTP}, Requests: always(message.Request{}, message.Request{})}
	none := &Probe{Label: "none", Requests: always(), IfNone: notApplicable("no tool"), Concerns: listing(mcp.Tools, gjson.Result.Exists)}
	web, local := Situation{Peer: message.Peer{Transport: mcp.Streamable}}, Situation{Peer: message.Peer{Transport: mcp.Stdio}}
	withTool := Situation{Lists: map[mcp.List][]gjson.Result{mcp.Tools: {gjson.Parse(`{}`)}}}
	answered, halted := &record.Event{}, &record.Event{Failure: &record.Failure{Kind: record.Halted, Message: "time ran out"}}
	dropped := func(why string) record.Account {
		return record.Account{State: record.NotSent, Reason: why, Dropped: true}
	}
	for name, c := range map[string]struct {
		probe  *Probe
		in     []Situation
		drop   string
		events []*record.Event
		want   record.Account
	}{
		"whole":              {pair, []Situation{web}, "", []*record.Event{answered, answered}, record.Account{State: record.Sent}},
		"half":               {pair, []Situation{web}, "", []*record.Event{answered}, dropped(Unexplained)},
		"one session of two": {pair, []Situation{web, web}, "it died", []*record.Event{answered, answered}, dropped("it died")},
		"cut off":            {pair, []Situation{web}, "", []*record.Event{answered, halted}, dropped("time ran out")},
		"unmet condition":    {pair, []Situation{local}, "", nil, record.Account{State: record.NotApplicable, Reason: overHTTP.Otherwise.Text}},
		"nothing listed":     {none, []Situation{web}, "", nil, record.Account{State: record.NotApplicable, Reason: "no tool"}},
		"listed, not tried":  {none, []Situation{withTool}, "", nil, record.Account{State: record.NotSent, Reason: "no tool"}},
	} {
		var l Ledger
		for _, s := range c.in {
			l.Drop(c.drop, l.Plan(s, c.probe)...)
		}
		if got := l.entries[c.probe.Label].account(c.events, Unexplained); got.State != c.want.State || got.Reason != c.want.Reason || got.Dropped != c.want.Dropped {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
