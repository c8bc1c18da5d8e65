package wire

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func resultFor(id string) string { return `{"jsonrpc":"2.0","id":` + id + `,"result":{}}` }

func TestRepliesFindTheirRequests(t *testing.T) {
	const unmatched = `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"no"}}`
	for name, c := range map[string]struct {
		// earlier is how many requests have had their own reply already.
		earlier int
		// ids are those of the waiting requests; an empty one is an invalid frame.
		ids, lines, want []string
	}{
		"out of order":         {0, []string{"7", `"7"`}, []string{resultFor(`"7"`), resultFor("7.0")}, []string{resultFor("7.0"), resultFor(`"7"`)}},
		"a number as text":     {0, []string{"", "7"}, []string{resultFor(`"7"`)}, []string{"", resultFor(`"7"`)}},
		"an invalid frame":     {0, []string{"7", ""}, []string{unmatched, resultFor("7")}, []string{resultFor("7"), unmatched}},
		"always the same id":   {1, []string{"7", "8"}, []string{resultFor("100"), resultFor("100")}, []string{resultFor("100"), resultFor("100")}},
		"a stray, then right":  {0, []string{"7"}, []string{unmatched, resultFor("7")}, []string{resultFor("7")}},
		"a second reply":       {2, []string{"7"}, []string{resultFor("100")}, []string{""}},
		"noise is not a reply": {0, []string{"7"}, []string{"starting", `{"id":7,"result":`, `{"id":7,"method":"ping"}`}, []string{""}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				replies := newReplyMatcher(func([]byte) {})
				for i := range c.earlier {
					replies.expect(Request{ID: fmt.Append(nil, 100+i)})
					replies.deliver([]byte(resultFor(fmt.Sprint(100 + i))))
				}
				var waiters []*waiter
				for _, id := range c.ids {
					waiters = append(waiters, replies.expect(Request{ID: []byte(id), Invalid: id == ""}))
				}
				for _, line := range c.lines {
					replies.deliver([]byte(line))
				}
				got := make([]string, len(waiters))
				for i, w := range waiters {
					ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
					if exchange := new(Exchange); replies.await(ctx, w, Request{}, exchange) == nil {
						got[i] = string(exchange.Received[0])
					}
					cancel()
				}
				if !slices.Equal(got, c.want) {
					t.Errorf("got %q, want %q", got, c.want)
				}
			})
		})
	}
}
