//go:build unix

package process_test

import (
	"fmt"
	"os"
	"time"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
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
