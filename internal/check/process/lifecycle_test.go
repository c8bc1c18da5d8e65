//go:build unix

package process_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/mcp"
)

var overStdio = []ct.Setup{ct.Stdio}

func atStart(do func()) fake.Option { return func(s *fake.Server) { s.OnStart = do } }

func banner(to *os.File) fake.Option {
	return atStart(func() { fmt.Fprintln(to, "Shelf is starting") })
}

func stays(s *fake.Server) { s.OnInputEnd = func() { time.Sleep(time.Minute) } }

var _ = ct.Add(
	ct.Case{
		ID: "stdio.process", Want: "critical", Detail: "not found", Incomplete: true, On: overStdio,
		BadRig: func(r *ct.Rig) { r.Target.Command = []string{"passmcp-no-such-program"} },
	},
	ct.Case{
		ID: "stdio.process", Name: "dies-at-once", Want: "info", Detail: "exit status 4", Also: []string{"handshake.initialize"}, Incomplete: true, On: overStdio,
		Bad: atStart(func() { os.Exit(4) }),
	},
	ct.Case{ID: "stdio.environment", Want: "info", Detail: "PATH", On: overStdio},
	ct.Case{ID: "stdio.stderr", Want: "info", Detail: "Shelf is starting", On: overStdio, Bad: banner(os.Stderr)},
	ct.Case{
		ID: "stdio.alive", Want: "major", Detail: "(exit status 3), and the server stopped answering at req#", Incomplete: true, On: overStdio,
		Bad: inTool(func() { os.Exit(3) }),
	},
	ct.Case{ID: "stdio.clean_exit", Name: "scan", Want: "warn", On: overStdio, Bad: stays, BadRig: ct.Scanning, GoodRig: ct.Scanning},
	ct.Case{ID: "stdio.stdout_clean", Want: "major", Detail: "Shelf is starting", On: overStdio, Bad: banner(os.Stdout), Good: banner(os.Stderr)},
	ct.Case{ID: "stdio.stdout_clean", Name: "brace", Want: "major", Detail: `"}"`, On: overStdio, Bad: atStart(func() { fmt.Println("}") })},
	ct.Case{
		ID: "stdio.stdout_clean", Name: "json-log", Want: "major", Detail: "GET", On: overStdio, BadRig: ct.Scanning,
		Bad: atStart(func() { fmt.Println(`{"level":30,"method":"GET"}`) }), Good: atStart(func() { fmt.Println() }),
	},
	ct.Case{ID: "stdio.stdout_clean", Name: "late", Want: "major", Detail: "withheld", On: overStdio, Bad: inTool(func() { fmt.Println("synced 3 accounts") })},
	ct.Case{
		ID: "stdio.stdout_clean", Name: "at-exit", Want: "major", On: overStdio,
		Bad: func(s *fake.Server) { s.OnInputEnd = func() { fmt.Println("bye") } },
	},
)

// locking has each process take one lock for as long as it runs, and exit if another has it.
var locking = atStart(func() {
	lock, _ := syscall.Open(os.Getenv("SHELF_LOCK"), syscall.O_CREAT|syscall.O_WRONLY, 0o600)
	if syscall.Flock(lock, syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		os.Exit(1)
	}
})

func withLockFile(r *ct.Rig) {
	r.Target.Env = append(r.Target.Env, target.Value{Name: "SHELF_LOCK", Text: filepath.Join(r.T.TempDir(), "lock")})
}

// servingUnknownMethods is a fault of one generation, which shows only in a process of its own.
func servingUnknownMethods(generation mcp.Feature) fake.Option {
	return fake.When(func(call *fake.Call) bool {
		return call.Method == "passmcp/no-such-method" && generation.In(call.Revision)
	},
		fake.Always(fake.Reply{Result: fake.Object{}}))
}

// dyingOfACancellation ends the process when a call that was cancelled has done its work.
func dyingOfACancellation(s *fake.Server) {
	fake.On("tools/call", func(call *fake.Call, next func() fake.Reply) fake.Reply {
		if call.Params.Get("name").Str == "find_book" {
			time.Sleep(300 * time.Millisecond)
		}
		if call.Message.Get("id").Str == "passmcp-abandoned" {
			os.Exit(1)
		}
		return next()
	})(s)
}

var _ = ct.Add(
	ct.Case{
		ID: "stdio.process", Name: "one-at-a-time", Want: "info", Detail: "one at a time", On: []ct.Setup{ct.Stdio, ct.StatelessStdio, ct.DualStdio},
		Bad: locking, BadRig: withLockFile,
	},
	ct.Case{
		ID: "protocol.unknown_method", Name: "one-at-a-time-older", Want: "minor", On: []ct.Setup{ct.Stdio, ct.DualStdio},
		Bad: fake.With(locking, servingUnknownMethods(mcp.Handshake)), BadRig: withLockFile, Good: locking, GoodRig: withLockFile,
	},
	ct.Case{
		ID: "protocol.unknown_method", Name: "one-at-a-time-newer", Want: "minor", On: []ct.Setup{ct.StatelessStdio, ct.DualStdio},
		Bad: fake.With(locking, servingUnknownMethods(mcp.Stateless)), BadRig: withLockFile, Good: locking, GoodRig: withLockFile,
	},
	ct.Case{
		ID: "stdio.alive", Name: "cancelled", Want: "major", Detail: "after the cancellation of req#", Incomplete: true, On: overStdio,
		Bad: dyingOfACancellation, NotChecked: []string{"execution.cancellation"},
	},
)
