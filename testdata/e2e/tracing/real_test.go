package tracing

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

var watchingAll = []string{"--plant-canaries", "--expect-egress", "api.example"}

// otherVerdicts leaves out the checks on the process, and those on time.
func otherVerdicts(report harness.Report) (verdicts []string) {
	for _, f := range report.With("pass", "info", "warn", "fail", "skip") {
		if !isOfTheProcess(f.ID) && !strings.HasPrefix(f.ID, "performance.") {
			verdicts = append(verdicts, fmt.Sprintln(f.ID, f.Subject, f.Status, f.Severity))
		}
	}
	return verdicts
}

func expectClean(t *testing.T, report harness.Report) {
	t.Helper()
	for _, f := range report.With("warn", "fail") {
		if isOfTheProcess(f.ID) {
			t.Errorf("unexpected %+v", f)
		}
	}
	for _, id := range []string{"fs.credential_probe", "fs.canary_exfiltrated", "egress.undeclared_host", "stdio.bind_all", "stdio.no_zombie"} {
		expect(t, report, id, "pass", "", "")
	}
}

func TestRealServersAreCleanAndGetTheSameVerdictsUntraced(t *testing.T) {
	for _, name := range []string{"filesystem/stdio", "typescript/stdio", "python/stdio", "gosdk/stdio", "mcpgo/stdio"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := harness.Real(t, name).Command
			watched, plain := check(t, nil, watchingAll, server...), check(t, nil, []string{"--no-trace"}, server...)
			expectClean(t, watched)
			if got, want := otherVerdicts(watched), otherVerdicts(plain); !slices.Equal(got, want) {
				t.Errorf("watched:\n%s\nuntraced:\n%s", got, want)
			}
		})
	}
}

func TestNpxMayReadItsOwnSettings(t *testing.T) {
	t.Parallel()
	reports := t.TempDir()
	flags := append([]string{"--stdio-dir", harness.Repo(t, "testdata/e2e"), "--report-dir", reports}, watchingAll...)
	expectClean(t, check(t, nil, flags, "sh", "-c", "npx --offline --no-update-notifier mcp-server-sequential-thinking"))
	if !strings.Contains(harness.ReadFile(t, reports, "telemetry.ndjson"), `"action":"read","target":".npmrc","by":"npx"`) {
		t.Error("npx was not seen to read the decoy, so nothing was put to the test")
	}
}

func childrensCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkOverhead takes turns, so that both ways meet the same load, and reports medians.
func BenchmarkOverhead(b *testing.B) {
	server := harness.Real(b, "filesystem/stdio").Args()
	ways := map[string][]string{"untraced": {"--no-trace"}, "traced": nil, "all": watchingAll}
	times := map[string][]time.Duration{}
	for b.Loop() {
		for way, flags := range ways {
			started, used := time.Now(), childrensCPU()
			harness.Passmcp(b, slices.Concat([]string{"check", "--fail-on", "never"}, flags, server)...).Expect(b, 0)
			times[way], times[way+"-cpu"] = append(times[way], time.Since(started)), append(times[way+"-cpu"], childrensCPU()-used)
		}
	}
	for way, taken := range times {
		slices.Sort(taken)
		b.ReportMetric(float64(taken[len(taken)/2].Milliseconds()), way+"-ms")
	}
}
