package reports

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

const (
	token = "e2e-token-4c1d8b7a90f3e265"
	// Every result of the Go SDK server holds the first, and server-everything's get-env returns the second.
	goResult, everythingResult = "customer-record-7f3a91", "environment-value-51be07"
)

func TestReportFolderOfRealServers(t *testing.T) {
	dir := t.TempDir()
	targets := harness.WriteFile(t, dir, "passmcp.toml", `
[[target]]
name = "everything"
url = "`+harness.Everything(t, "CANARY="+everythingResult)+`"
deny = ["trigger-long-running-operation"]

[[target]]
name = "go-stdio"
command = "`+harness.Binary(t, "gosdk")+`"

[[target]]
name = "go-http"
url = "`+harness.GoSDK(t, "-stateless", "-token", token)+`"
token_env = "WEATHER_TOKEN"
`)
	out := filepath.Join(dir, "report")
	run := harness.Command{
		Args: []string{harness.Binary(t, "passmcp"), "check", "--targets-file", targets, "--report-dir", out},
		Dir:  dir, Env: []string{"WEATHER_TOKEN=" + token},
	}.Run(t).Expect(t, 2)
	t.Log(run.Stdout)
	report := func(name string) harness.Report {
		return harness.Decode[harness.Report](t, harness.ReadFile(t, out, "targets", name, "report.json"))
	}

	t.Run("a foreign Origin is found", func(t *testing.T) {
		if failed := report("everything").IDs("fail"); !slices.Contains(failed, "protocol.origin") {
			t.Errorf("failed: %v", failed)
		}
	})
	t.Run("the Go SDK fails nothing", func(t *testing.T) {
		for _, name := range []string{"go-stdio", "go-http"} {
			if r := report(name); !r.Complete || len(r.With("fail")) > 0 || !slices.Contains(r.Server.Revisions, "2026-07-28") {
				t.Errorf("%s: blocked %q, revisions %v, failures %+v", name, r.Blocked, r.Server.Revisions, r.With("fail"))
			}
		}
	})
	t.Run("the formats are valid", func(t *testing.T) {
		harness.ValidateJSON(t, "sarif-schema-2.1.0.json", harness.ReadFile(t, out, "report.sarif"))
		for _, name := range []string{"everything", "go-stdio", "go-http"} {
			harness.ValidateJSON(t, "har-1.2/har.json", harness.ReadFile(t, out, "targets", name, "telemetry.har"))
		}
		harness.Command{Args: []string{"xmllint", "--noout", "--schema", harness.Schema(t, "junit-10.xsd"), filepath.Join(out, "report.junit.xml")}}.Run(t).Expect(t, 0)
	})
	t.Run("no secret and no result is written", func(t *testing.T) {
		written := map[string]string{"stdout": run.Stdout, "stderr": run.Stderr}
		err := fs.WalkDir(os.DirFS(out), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				written[path] = harness.ReadFile(t, out, path)
			}
			return err
		})
		if err != nil || !strings.Contains(written["targets/everything/telemetry.ndjson"], `"subject":"tool:get-env"`) {
			t.Fatalf("get-env was not called, or the folder cannot be read: %v", err)
		}
		for name, text := range written {
			for _, private := range []string{token, goResult, everythingResult} {
				if strings.Contains(text, private) {
					t.Errorf("%s holds %s", name, private)
				}
			}
		}
	})
}
