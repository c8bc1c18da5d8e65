package tracing

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came about that %s", what)
		}
	}
}

func noted(file string) []string {
	text, _ := os.ReadFile(file)
	return strings.Fields(string(text))
}

func isAlive(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

// stubborn is a script that notes its process id in a file, and stays whatever it is sent.
const stubborn = `trap '' TERM HUP; echo $$ >>"$1"; exec sleep 90 </dev/null >/dev/null 2>&1`

func TestADaemonIsFoundAndKilled(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	pids := filepath.Join(dir, "pids")
	report := check(t, nil, nil, "sh", "-c", `setsid -f sh "$0" "$1"; exec "$2" -idle=`, harness.WriteFile(t, dir, "stay.sh", stubborn), pids, harness.Binary(t, "nosy"))
	expect(t, report, "stdio.no_zombie", "warn", "", "sleep still ran")
	if left := noted(pids); len(left) == 0 || slices.ContainsFunc(left, isAlive) {
		t.Errorf("of the daemons %v, one is alive", left)
	}
}

func TestNothingSurvivesOurBeingKilled(t *testing.T) {
	// Untraced, only the process group can be followed.
	for flag, detach := range map[string]string{"--no-trace=false": "setsid -f", "--no-trace": ""} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			pids, script := filepath.Join(dir, "pids"), harness.WriteFile(t, dir, "stay.sh", stubborn)
			passmcp := exec.CommandContext(t.Context(), harness.Binary(t, "passmcp"), "check", flag, "--stdio", "--",
				"sh", "-c", `read -r _; `+detach+` sh "$0" "$1" & sh "$0" "$1"; exit`, script, pids)
			if err := passmcp.Start(); err != nil {
				t.Fatal(err)
			}
			eventually(t, "both started", func() bool { return len(noted(pids)) == 2 })
			_, _ = passmcp.Process.Kill(), passmcp.Wait()
			eventually(t, "both ended", func() bool { return !slices.ContainsFunc(noted(pids), isAlive) })
		})
	}
}
