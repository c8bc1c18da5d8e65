package tracing

import (
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

// asOrdinaryUser returns the words that run a command with no privilege.
func asOrdinaryUser(t *testing.T) []string {
	t.Helper()
	prefix := []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}
	if exec.Command(prefix[0], append(prefix[1:], "true")...).Run() != nil {
		t.Skip("only the real root can become another user")
	}
	return prefix
}

// openFolder returns a scratch folder that any user may write to.
func openFolder(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "tracing-")
	if err != nil || os.Chmod(dir, 0o777) != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// listen accepts connections on loopback, and returns the port.
func listen(t *testing.T, host string) string {
	t.Helper()
	listener, err := net.Listen("tcp", host+":0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

// check runs passmcp check after the words of prefix.
func check(t *testing.T, prefix, flags []string, server ...string) harness.Report {
	t.Helper()
	args := slices.Concat(prefix, []string{harness.Binary(t, "passmcp"), "check", "--output", "json"}, flags, []string{"--stdio", "--"}, server)
	outcome := harness.Command{Args: args, Dir: openFolder(t)}.Run(t)
	if outcome.Code == 1 {
		t.Fatal(outcome.Stderr)
	}
	report := harness.Decode[harness.Report](t, outcome.Stdout)
	if !report.Complete {
		t.Fatalf("the run is incomplete: %s", report.Blocked)
	}
	return report
}

// expect demands that a check has one finding, with this status and subject and a part of its detail.
func expect(t *testing.T, report harness.Report, id, status, subject, detail string) {
	t.Helper()
	found := slices.DeleteFunc(report.With("pass", "info", "warn", "fail", "skip"), func(f harness.Finding) bool { return f.ID != id })
	if len(found) != 1 || found[0].Status != status || found[0].Subject != subject || !strings.Contains(found[0].Detail, detail) {
		t.Errorf("%s: got %+v\nwant %s %s with %q", id, found, status, subject, detail)
	}
}

func isOfTheProcess(id string) bool {
	family, _, _ := strings.Cut(id, ".")
	return slices.Contains([]string{"stdio", "fs", "egress", "supply"}, family)
}
