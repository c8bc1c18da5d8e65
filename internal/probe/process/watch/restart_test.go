package watch_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/runner"
	"github.com/passmcp/passmcp-action/runner/result"
)

// TestMain lets a copy of the test binary be the server: "serve LOG TOOL". It logs each call, and stops a process
// during those of TOOL, which a traced server cannot do.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "serve" {
		os.Exit(m.Run())
	}
	log, _ := os.OpenFile(os.Args[2], os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	fake.New(
		fake.AddTool(`{"name": "add_note", "description": "Adds a note to the shelf.", "inputSchema": {"type": "object"}, "annotations": {"destructiveHint": false}}`),
		fake.On("tools/call", func(call *fake.Call, next func() fake.Reply) fake.Reply {
			name := call.Params.Get("name").Str
			if _, _ = log.WriteString(name + "\n"); name == os.Args[3] {
				_ = exec.Command("sh", "-c", "sleep 5 & kill -STOP $!; sleep 0.1; kill -KILL $!").Run()
			}
			return next()
		}),
	).ServeStdio(context.Background(), os.Stdin, os.Stdout)
}

func check(t *testing.T, stopsIn string) (report *result.Report, changes int) {
	t.Helper()
	self, _ := os.Executable()
	log := filepath.Join(t.TempDir(), "calls")
	p, err := runner.NewPlan("check", "--allow-mutations", "--samples", "1", "--concurrency", "0", "--stdio", "--", self, "serve", log, stopsIn)
	if err != nil {
		t.Fatal(err)
	}
	summary, err := runner.Run(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	calls, _ := os.ReadFile(log)
	return summary.Targets[0].Report, strings.Count(string(calls), "add_note")
}

func TestARestartNeverRepeatsAChange(t *testing.T) {
	findingOf := func(report *result.Report) result.Finding {
		for _, f := range report.Findings() {
			if f.ID == "stdio.bind_all" {
				return f
			}
		}
		return result.Finding{}
	}
	report, changes := check(t, "none")
	if f := findingOf(report); f.Status != result.Pass {
		t.Skip("a process cannot be traced here:", f.Detail)
	}
	if !report.Complete || changes != 1 {
		t.Errorf("undisturbed: %d changes, blocked by %q", changes, report.Blocked)
	}
	if report, changes = check(t, "find_book"); !report.Complete || changes != 1 || findingOf(report).Status != result.Skip {
		t.Errorf("stopped before the change: %d changes, blocked by %q, %+v", changes, report.Blocked, findingOf(report))
	}
	if report, changes = check(t, "add_note"); changes != 1 || !strings.Contains(report.Blocked, "pass --no-trace") || report.Counts.Fail > 0 {
		t.Errorf("stopped during the change: %d changes, blocked by %q, %+v", changes, report.Blocked, report.Counts)
	}
}
