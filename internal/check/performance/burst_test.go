package performance_test

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/mcp"
)

// oneAtATime gives a reply to each call that overlaps another.
func oneAtATime(busy fake.Reply) fake.Option {
	return func(s *fake.Server) {
		var running sync.Mutex
		fake.When(isValidCall, func(_ *fake.Call, next func() fake.Reply) fake.Reply {
			if !running.TryLock() {
				return busy
			}
			defer running.Unlock()
			time.Sleep(60 * time.Millisecond)
			return next()
		})(s)
	}
}

var tooMany = fake.Reply{Status: http.StatusTooManyRequests}

var withRetryAfter = fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
	w.Header().Set("Retry-After", "0")
	next.ServeHTTP(w, r)
})

// limitedAt turns away the one call with this number.
func limitedAt(number int32) fake.Option {
	return func(s *fake.Server) {
		var seen atomic.Int32
		fake.With(withRetryAfter, fake.When(func(call *fake.Call) bool { return isValidCall(call) && seen.Add(1) == number }, fake.Always(tooMany)))(s)
	}
}

func onlyPerformance(r *ct.Rig) {
	r.Target.Settings.Phases = append(r.Target.Settings.Phases, "performance")
}

var (
	loading = ct.Rigs(onlyPerformance, ct.Public, func(r *ct.Rig) { r.Target.Settings.Pacing.AllowLoad = true })
	paced   = ct.Rigs(onlyPerformance, ct.Public, func(r *ct.Rig) { r.Target.Settings.Pacing.RPS = 1000 })
)

var _ = ct.Add(
	ct.Case{
		ID: "performance.concurrency", Name: "error", Want: "major", Detail: "locked", On: []ct.Setup{ct.HTTP, ct.Stdio},
		Bad: oneAtATime(fake.Refuse(mcp.InternalError, "the database is locked")), Good: taking(isValidCall, 20*time.Millisecond),
	},
	ct.Case{
		ID: "performance.concurrency", Name: "tool-error", Want: "warn", Detail: "isError",
		Bad: oneAtATime(fake.Reply{Result: fake.ToolError("The database is locked.")}), Good: oneAtATime(fake.Reply{Result: fake.ToolError("Rate limit reached.")}),
	},
	ct.Case{ID: "performance.concurrency", Name: "429", Want: "warn", Detail: "no Retry-After", Bad: oneAtATime(tooMany), Good: fake.With(withRetryAfter, oneAtATime(tooMany))},
	ct.Case{
		// At this rate calls that each waited for their own turn would never meet.
		ID: "performance.concurrency", Name: "paced", Want: "major", Detail: "locked", On: []ct.Setup{ct.StatelessHTTP},
		Bad:    oneAtATime(fake.Refuse(mcp.InternalError, "the database is locked")),
		BadRig: ct.Rigs(paced, func(r *ct.Rig) { r.Target.Settings.Pacing.RPS = 8 }),
	},
	ct.Case{ID: "performance.throttle", Want: "info", Detail: "1000 requests a second", BadRig: paced},
	ct.Case{ID: "performance.rate_limit", Want: "warn", Detail: "200 unpaced calls", BadRig: loading, Good: limitedAt(60), GoodRig: loading},
)
