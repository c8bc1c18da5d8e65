// Package process judges a stdio server as a process: how it starts, what it prints and how it ends.
package process

import (
	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/settings"
)

type exit = record.Noted[record.Exit]

// sessionExits gives the end of each process that held a session. The others were ours to break.
var sessionExits check.Source[exit] = func(e *check.Evidence) ([]exit, check.Absence) {
	var exits []exit
	for _, noted := range record.ExitFact.All(e.Record) {
		if _, ok := e.SessionOf(noted.Event); ok {
			exits = append(exits, noted)
		}
	}
	return exits, check.OverHTTP
}

var _ = check.Declare(check.Check{
	ID: "stdio.process", Phase: settings.Net,
	Title: "The server's command starts",
	Basis: check.Must(check.MCP(settings.Rev20251125, "basic/transports#stdio")),
	Why:   "A client starts the command directly, with no shell and few variables.",
	Fix:   "Build or install the server before the check, and give a program that is on PATH or a path to one.",
	Run: func(r *check.Report) {
		switch launches := record.LaunchFact.All(r.Record); {
		case len(launches) == 0:
			r.Absent(check.OverHTTP)
		case launches[0].Value.Error != "":
			r.Critical(launches[0], "the command could not be started: %s", launches[0].Value.Error)
		default:
			r.Pass(launches[0], "the command started")
		}
	},
})

var _ = check.Declare(check.Check{
	ID: "stdio.alive", Phase: settings.Resilience,
	Title: "The process lives through the run",
	Basis: check.Unsafe(check.MCP(settings.Rev20260728, "basic/transports/stdio#unexpected-termination")),
	Why:   "When the process ends, every request in flight is lost.",
	Fix:   "Catch errors in handlers, and answer them instead of exiting.",
	Run: check.Each(sessionExits, func(r *check.Report, e exit) {
		if e.Value.Early {
			r.Major(e, "the process ended in mid-run (%s); expected it to wait for the end of its input", e.Value.Status)
		}
	}),
})

var _ = check.Declare(check.Check{
	ID: "stdio.clean_exit", Phase: settings.Resilience,
	Title: "The process exits when its input ends",
	Basis: check.Should(check.MCP(settings.Rev20260728, "basic/transports/stdio#shutdown")),
	Why:   "A server that stays on piles up each time that a client crashes or restarts.",
	Fix:   "Exit when stdin reaches its end; stop timers and close connections that keep the process alive.",
	Run: check.Each(sessionExits.Where(func(e exit) bool { return !e.Value.Early }, check.NotApplicable("the process had already ended")),
		func(r *check.Report, e exit) {
			if e.Value.Signalled {
				r.Warn(e, "the process still ran 2 s after its input closed, and had to be stopped")
			}
		}),
})

var _ = check.Declare(check.Check{
	ID: "stdio.stdout_clean", Phase: settings.Resilience,
	Title: "Standard output carries only MCP messages",
	Basis: check.Must(check.MCP(settings.Rev20251125, "basic/transports#stdio")),
	Why:   "Clients parse every line of stdout, and many close the connection on one that is not JSON-RPC.",
	Fix:   "Write logs and banners to stderr.",
	Run: check.Each(sessionExits, func(r *check.Report, e exit) {
		for _, line := range r.Labelled(record.Label(record.Unsolicited)) {
			body := line.Received[0]
			if line.Connection != e.Event.Connection || record.IsResponse(body.Parsed()) || body.Parsed().Get("method").Exists() {
				continue
			}
			if body.Withheld != nil {
				r.Major(line, "stdout had a line that is not JSON-RPC; it is withheld, as it may hold a tool's data")
			} else {
				r.Major(line, "stdout had the line %q; expected only JSON-RPC", record.Excerpt(body.Text+string(body.JSON), 120))
			}
		}
	}),
})
