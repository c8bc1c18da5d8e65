package performance_test

import (
	"sync/atomic"
	"time"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/record"
)

// slowAfter delays a method once it has been called a number of times.
func slowAfter(method string, calls int32, delay time.Duration) fake.Option {
	return func(s *fake.Server) {
		var seen atomic.Int32
		fake.On(method, func(_ *fake.Call, next func() fake.Reply) fake.Reply {
			if seen.Add(1) > calls {
				time.Sleep(delay)
			}
			return next()
		})(s)
	}
}

func oneSample(r *ct.Rig) {
	r.Target.Settings.Pacing.Samples, r.Target.Settings.Pacing.Concurrency = 1, 0
	r.Target.Settings.Phases = append(r.Target.Settings.Phases, "performance")
}

func oneCallAtATime(s *fake.Server) {
	var busy atomic.Bool
	fake.When(func(call *fake.Call) bool { return call.Params.Get("arguments.title").Exists() }, func(_ *fake.Call, next func() fake.Reply) fake.Reply {
		if busy.Swap(true) {
			return fake.Refuse(record.InternalError, "the database is locked")
		}
		defer busy.Store(false)
		time.Sleep(100 * time.Millisecond)
		return next()
	})(s)
}

var _ = ct.Add(
	ct.Case{ID: "performance.ping", Want: "warn", Bad: slowAfter("ping", 0, 600*time.Millisecond), BadRig: oneSample},
	ct.Case{ID: "performance.tools", Want: "warn", Subject: "tool:find_book", Bad: slowAfter("tools/call", 1, 2100*time.Millisecond), BadRig: oneSample},
	ct.Case{ID: "performance.concurrency", Want: "major", Detail: "locked", Bad: oneCallAtATime, Good: slowAfter("tools/call", 0, 20*time.Millisecond)},
)
