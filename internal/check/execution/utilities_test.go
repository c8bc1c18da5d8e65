package execution_test

import (
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/mcp"
)

var (
	completing  = fake.Declaring(`{"completions": {}}`)
	logging     = fake.Declaring(`{"logging": {}}`)
	subscribing = fake.Declaring(`{"resources": {"subscribe": true}}`)
	listening   = fake.Declaring(`{"tools": {"listChanged": true}}`)
)

func unserved(method string) fake.Option {
	return fake.On(method, fake.Always(fake.Refuse(mcp.MethodNotFound, "method not found")))
}

func completions(count int) fake.Option {
	return fake.With(completing, fake.EditResult("completion/complete", func(result fake.Object) {
		result["completion"] = fake.Object{"values": slices.Repeat([]string{"poetry"}, count)}
	}))
}

func notifying(method, params string) fake.Option {
	return onCall(before(func(call *fake.Call) { call.Notify(method, fake.JSON(params)) }))
}

var logged = notifying("notifications/message", `{"level": "info", "data": "searching"}`)

func progressing(values ...float64) fake.Option {
	return onCall(before(func(call *fake.Call) {
		for _, value := range values {
			if token := call.Params.Get("_meta.progressToken"); token.Exists() {
				call.Notify("notifications/progress", fake.Object{"progressToken": token.Value(), "progress": value})
			}
		}
	}))
}

// progressingLate reports on the first call when the next one comes, which is after the first was answered.
func progressingLate(s *fake.Server) {
	var token atomic.Value
	fake.On("tools/call", before(func(call *fake.Call) {
		if earlier, _ := token.Swap(call.Params.Get("_meta.progressToken").Str).(string); earlier != "" {
			call.Notify("notifications/progress", fake.Object{"progressToken": earlier, "progress": 1})
		}
	}))(s)
}

// asking sends a request during each call, and waits for its answer.
func asking(method string) fake.Option {
	return func(s *fake.Server) {
		var ids atomic.Int64
		answers := make(chan struct{}, 100)
		fake.When(func(call *fake.Call) bool { return mcp.IsResponse(call.Message) }, before(func(*fake.Call) { answers <- struct{}{} }))(s)
		onCall(before(func(call *fake.Call) {
			call.Send(fake.Object{"jsonrpc": "2.0", "id": ids.Add(1), "method": method})
			select {
			case <-answers:
			case <-call.Context.Done():
			}
		}))(s)
	}
}

// brokenByCancelling refuses the one ping that follows the cancellation of a running call.
func brokenByCancelling(s *fake.Server) {
	var running, broken atomic.Bool
	onCall(before(func(*fake.Call) {
		running.Store(true)
		defer running.Store(false)
		time.Sleep(400 * time.Millisecond)
	}))(s)
	fake.On("notifications/cancelled", before(func(*fake.Call) { broken.Store(running.Load()) }))(s)
	fake.On("ping", func(_ *fake.Call, next func() fake.Reply) fake.Reply {
		if broken.Swap(false) {
			return fake.Refuse(mcp.InternalError, "the task group has ended")
		}
		return next()
	})(s)
}

func onListen(hook fake.Hook) fake.Option {
	return fake.With(listening, fake.On("subscriptions/listen", hook))
}

func acknowledging(params string) fake.Option {
	return onListen(func(call *fake.Call, next func() fake.Reply) fake.Reply {
		call.Send(fake.Object{"jsonrpc": "2.0", "method": "notifications/subscriptions/acknowledged", "params": fake.JSON(params)})
		return fake.Hang(call, next)
	})
}

var _ = ct.Add(
	ct.Case{ID: "execution.completion", Name: "unserved", Want: "minor", Bad: fake.With(completing, unserved("completion/complete")), Good: completing},
	ct.Case{ID: "execution.completion", Name: "too-many", Want: "minor", Detail: "101 values", Bad: completions(101), Good: completions(100), On: stateless[:1]},
	ct.Case{ID: "execution.logging", Name: "unserved", Want: "minor", Bad: fake.With(logging, unserved("logging/setLevel")), Good: logging},
	ct.Case{ID: "execution.logging", Name: "undeclared", Want: "warn", Bad: logged, Good: fake.With(logging, logged), On: sharedOrNot},
	ct.Case{ID: "execution.logging", Name: "unasked", Want: "minor", Detail: "logLevel", Bad: fake.With(logging, logged), Good: logging, On: stateless[:1]},
	ct.Case{ID: "execution.subscriptions", Want: "minor", Detail: "unsubscribe", Bad: fake.With(subscribing, unserved("resources/unsubscribe")), Good: subscribing},
	ct.Case{ID: "execution.progress", Name: "falling", Want: "minor", Detail: "from 2 to 2", Bad: progressing(1, 2, 2), Good: progressing(0, 0.5, 2), On: sharedOrNot},
	ct.Case{
		ID: "execution.progress", Name: "own-token", Want: "minor", Detail: "no request had",
		Bad: notifying("notifications/progress", `{"progressToken": "search", "progress": 1}`), Good: progressing(1),
	},
	ct.Case{ID: "execution.progress", Name: "late", Want: "warn", Detail: "after the result", Bad: progressingLate, Good: progressing(1), On: []ct.Setup{ct.SSE}},
	ct.Case{ID: "execution.client_requests", Name: "undeclared", Want: "warn", Detail: "roots/list", Bad: asking("roots/list"), Good: asking("ping"), On: []ct.Setup{ct.HTTP, ct.SSE, ct.Stdio}},
	ct.Case{ID: "execution.client_requests", Name: "stateless", Want: "minor", Bad: asking("roots/list"), On: stateless[1:]},
	ct.Case{
		ID: "execution.client_requests", Name: "same-id", Want: "minor", Detail: "again",
		Bad: onCall(before(func(call *fake.Call) { call.Send(fake.JSON(`{"jsonrpc": "2.0", "id": 1, "method": "ping"}`)) })),
	},
	ct.Case{ID: "execution.cancellation", Name: "running", Want: "major", Detail: "task group", Bad: brokenByCancelling, BadRig: onlyExecution},
	ct.Case{
		ID: "execution.cancellation", Name: "unknown", Want: "warn", Detail: "HTTP 400",
		Bad: fake.On("notifications/cancelled", fake.Always(fake.Reply{Status: http.StatusBadRequest})),
	},
	ct.Case{ID: "execution.cancellation", Name: "by-the-server", Want: "minor", Bad: notifying("notifications/cancelled", `{"requestId": 1}`), On: stateless[1:]},
	ct.Case{ID: "protocol.listen", Name: "unserved", Want: "minor", Bad: fake.With(listening, unserved("subscriptions/listen")), Good: listening, On: stateless},
	ct.Case{ID: "protocol.listen", Name: "silent", Want: "major", Detail: "timed out", Bad: onListen(fake.Hang), BadRig: ct.Impatient, Good: subscribing, On: stateless[:1]},
	ct.Case{ID: "protocol.listen", Name: "untagged", Want: "minor", Detail: "subscriptionId", Bad: acknowledging(`{"notifications": {}}`), Good: listening, On: stateless[:1]},
	ct.Case{
		ID: "protocol.listen", Name: "unasked", Want: "minor", Detail: "promptsListChanged", Good: listening, On: stateless,
		Bad: onListen(before(func(call *fake.Call) { call.Notify("notifications/prompts/list_changed", fake.Object{}) })),
	},
)
