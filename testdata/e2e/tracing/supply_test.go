package tracing

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

func TestProvenanceFollowsTheCheckout(t *testing.T) {
	t.Parallel()
	dir, program := t.TempDir(), filepath.Join(t.TempDir(), "server")
	harness.WriteFile(t, dir, "go.mod", "module shelf.example/server\n\ngo 1.26\n")
	harness.WriteFile(t, dir, "main.go", "package main\n\nfunc main() {}\n")
	cache, _ := os.UserCacheDir()
	build := func(script string) harness.Report {
		harness.Command{
			Args: []string{"sh", "-ec", script + `; go build -trimpath -buildvcs=true -o "$0"`, program}, Dir: dir,
			Env: []string{"GOCACHE=" + filepath.Join(cache, "go-build")},
		}.Run(t).Expect(t, 0)
		return harness.Decode[harness.Report](t, harness.Passmcp(t, "check", "--output", "json", "--stdio", "--", program).Expect(t, 3).Stdout)
	}
	clean := build("git init -q; git add .; git -c user.name=test -c user.email=test@shelf.example commit -qm Start")
	expect(t, clean, "supply.buildinfo", "info", "", "shelf.example/server")
	expect(t, clean, "supply.provenance", "pass", "", "a clean tree")
	expect(t, build("echo >>main.go"), "supply.provenance", "warn", "", "uncommitted")
}

func TestSBOMListsARealProgramWithNoNetwork(t *testing.T) {
	t.Parallel()
	list := harness.Command{Args: []string{harness.Binary(t, "passmcp"), "sbom", harness.Binary(t, "gosdk")}, Env: []string{"SOURCE_DATE_EPOCH=86400"}}
	written := list.Run(t).Expect(t, 0).Stdout
	for _, want := range []string{`"pkg:golang/github.com/modelcontextprotocol/go-sdk@v1.`, `"1970-01-02T00:00:00Z"`} {
		if !strings.Contains(written, want) {
			t.Errorf("%s is not in:\n%s", want, written)
		}
	}
	list.Args = append(list.Args, "--osv", "--osv-url", "http://127.0.0.1:"+listen(t, "127.0.0.1"))
	if failed := list.Run(t).Expect(t, 1); failed.Stdout != "" || !strings.Contains(failed.Stderr, "ask OSV") {
		t.Errorf("got %+v", failed)
	}
}
