package tracing

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

func expectNoPass(t *testing.T, report harness.Report, reason string) {
	t.Helper()
	for _, id := range []string{"stdio.post_init_writes", "stdio.post_init_processes", "stdio.post_init_connections", "stdio.bind_all", "stdio.no_zombie"} {
		expect(t, report, id, "skip", "", reason)
	}
	expect(t, report, "stdio.clean_exit", "pass", "", "")
}

func TestWherePtraceIsRefusedNothingUnseenPasses(t *testing.T) {
	t.Parallel()
	report := check(t, []string{harness.Binary(t, "noptrace")}, []string{"--plant-canaries", "--expect-egress", "api.example"}, harness.Binary(t, "nosy"), "-start=true")
	expectNoPass(t, report, "does not allow ptrace: operation not permitted")
	for _, id := range []string{"egress.hosts", "egress.undeclared_host", "fs.credential_probe", "fs.canary_exfiltrated"} {
		expect(t, report, id, "skip", "", "ptrace")
	}
}

func TestASetuidHelperKeepsItsPrivilege(t *testing.T) {
	t.Parallel()
	prefix, dir := asOrdinaryUser(t), openFolder(t)
	// A copy of id, which can do nothing but say who it is.
	id, _ := exec.LookPath("id")
	helper := harness.WriteFile(t, dir, "id", harness.ReadFile(t, id))
	if err := os.Chmod(helper, 0o755|os.ModeSetuid); err != nil {
		t.Fatal(err)
	}
	script := harness.WriteFile(t, dir, "as-root.sh", `test "$(`+helper+` -u)" = 0`)
	if (harness.Command{Args: slices.Concat(prefix, []string{"sh", script})}).Run(t).Code != 0 {
		t.Skip("the temporary folder does not honour setuid")
	}
	expectNoPass(t, check(t, prefix, nil, harness.Binary(t, "nosy"), "-start=sh "+script), "would lose its setuid")
}

// The docker here is a stand-in: a script that runs the server itself.
func TestAServerBehindDockerIsOutOfSightEvenIfAScriptHidesThat(t *testing.T) {
	t.Parallel()
	dir := openFolder(t)
	docker := harness.WriteFile(t, dir, "docker", "exec "+harness.Binary(t, "nosy")+" -idle=")
	report := check(t, nil, []string{"--plant-canaries"}, "sh", harness.WriteFile(t, dir, "start.sh", "exec sh "+docker+" run -i image"))
	expectNoPass(t, report, "docker runs the server out of our sight")
	expect(t, report, "fs.credential_probe", "skip", "", "out of our sight")
}

func TestAServerMayUsePtraceItself(t *testing.T) {
	t.Parallel()
	script := harness.WriteFile(t, t.TempDir(), "debug.py", "import ctypes, sys\nsys.exit(ctypes.CDLL(None).ptrace(0, 0, 0, 0))\n")
	python := filepath.Join(os.Getenv("PASSMCP_TOOLS"), "python/bin/python")
	expectNoPass(t, check(t, nil, []string{"--samples", "1", "--concurrency", "0"}, harness.Binary(t, "nosy"), "-start="+python+" "+script), "uses ptrace itself")
}
