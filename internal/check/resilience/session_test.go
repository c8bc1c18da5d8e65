package resilience_test

import (
	"net/http"
	"sync"
	"sync/atomic"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
)

func answeringEndedSessions(status int) fake.Option {
	var ended sync.Map
	return fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		id := r.Header.Get("Mcp-Session-Id")
		if _, gone := ended.Load(id); gone {
			http.Error(w, "no such session", status)
			return
		}
		if r.Method == http.MethodDelete && id != "" {
			ended.Store(id, true)
		}
		next.ServeHTTP(w, r)
	})
}

func downAfterFirstToolCall(s *fake.Server) {
	var down atomic.Bool
	fake.On("tools/call", func(call *fake.Call, next func() fake.Reply) fake.Reply {
		down.Store(down.Load() || call.Params.Get("name").Str == "find_book")
		return next()
	})(s)
	fake.When(func(call *fake.Call) bool { return call.Method != "tools/call" }, func(_ *fake.Call, next func() fake.Reply) fake.Reply {
		if down.Load() {
			return fake.Reply{Status: http.StatusBadGateway}
		}
		return next()
	})(s)
}

var _ = ct.Add(ct.Case{ID: "resilience.still_serving", Want: "major", Detail: "HTTP 502", Incomplete: true, Bad: downAfterFirstToolCall}, ct.Case{
	ID: "resilience.session_reinit", Want: "minor", Detail: "HTTP 400",
	Bad: answeringEndedSessions(http.StatusBadRequest), Good: answeringEndedSessions(http.StatusNotFound),
})

// forgetting answers 404 to those requests in a session that reach a replica which does not know it.
func forgetting(reachesOther func(turn int32) bool) fake.Option {
	var turns atomic.Int32
	return fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("Mcp-Session-Id") != "" && reachesOther(turns.Add(1)) {
			next = http.NotFoundHandler()
		}
		next.ServeHTTP(w, r)
	})
}

var _ = ct.Add(
	ct.Case{
		ID: "resilience.shared_sessions", Name: "in turn", Want: "major", Detail: "not shared between replicas", Incomplete: true,
		Bad: forgetting(func(turn int32) bool { return turn%2 == 1 }), Good: forgetting(func(turn int32) bool { return turn == 2 }),
	},
	ct.Case{
		ID: "resilience.shared_sessions", Name: "from mid-run", Want: "major", Incomplete: true,
		Bad: forgetting(func(turn int32) bool { return turn > 8 && turn%3 != 0 }),
	},
)
