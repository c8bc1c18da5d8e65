package process_test

import (
	"fmt"
	"os"
	"time"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
)

var overStdio = []ct.Setup{ct.Stdio}

func banner(to *os.File) fake.Option {
	return func(s *fake.Server) { s.OnStart = func() { fmt.Fprintln(to, "Shelf is starting") } }
}

var _ = ct.Add(
	ct.Case{
		ID: "stdio.process", Want: "critical", Detail: "not found", Incomplete: true, On: overStdio,
		BadRig: func(r *ct.Rig) { r.Target.Command = []string{"passmcp-no-such-program"} },
	},
	ct.Case{
		ID: "stdio.alive", Want: "major", Detail: "exit status 3", Incomplete: true, On: overStdio,
		Bad: fake.When(func(call *fake.Call) bool { return call.Params.Get("name").Str == "find_book" },
			func(*fake.Call, func() fake.Reply) fake.Reply { os.Exit(3); return fake.Reply{} }),
	},
	ct.Case{ID: "stdio.clean_exit", Want: "warn", On: overStdio, Bad: func(s *fake.Server) { s.OnInputEnd = func() { time.Sleep(time.Minute) } }},
	ct.Case{ID: "stdio.stdout_clean", Want: "major", Detail: "Shelf is starting", On: overStdio, Bad: banner(os.Stdout), Good: banner(os.Stderr)},
)
