// Package drift_test pins real servers, and then holds them to their locks.
package drift_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

func TestAnEditToOneParameterTurnsTheRunRed(t *testing.T) {
	const was, now = "An array of entity names to retrieve", "An array of entity names to retrieve, with all their relatives"
	dir := t.TempDir()
	if err := os.Symlink(harness.Repo(t, "testdata/e2e/node_modules"), filepath.Join(dir, "node_modules")); err != nil {
		t.Fatal(err)
	}
	source := harness.ReadFile(t, dir, "node_modules/@modelcontextprotocol/server-memory/dist/index.js")
	harness.WriteFile(t, dir, "package.json", harness.ReadFile(t, dir, "node_modules/@modelcontextprotocol/server-memory/package.json"))
	passmcp := func(args ...string) harness.Outcome {
		server := []string{"--stdio-set", "MEMORY_FILE_PATH=" + filepath.Join(dir, "memory.jsonl"), "--stdio", "--", "node", "dist/server.js"}
		return harness.Command{Args: slices.Concat([]string{harness.Binary(t, "passmcp")}, args, server), Dir: dir}.Run(t)
	}
	harness.WriteFile(t, dir, "dist/server.js", source)
	passmcp("pin").Expect(t, 0)
	passmcp("check", "--baseline", "passmcp.lock.json").Expect(t, 0)

	harness.WriteFile(t, dir, "dist/server.js", strings.Replace(source, was, now, 1))
	printed := passmcp("check", "--baseline", "passmcp.lock.json", "--report-dir", "report").Expect(t, 2).Stdout
	for name, text := range map[string]string{"the terminal": printed, "report.md": harness.ReadFile(t, dir, "report/report.md")} {
		if !strings.Contains(text, "with all their relatives") {
			t.Errorf("%s does not show the edit:\n%s", name, text)
		}
	}
	stored := harness.ReadFile(t, dir, "report/report.json")
	if failed := harness.Decode[harness.Report](t, stored).With("fail"); len(failed) != 1 || failed[0].Subject != "tool:open_nodes" {
		t.Errorf("the failures are %+v", failed)
	}
	changes := harness.Decode[struct {
		Catalog struct{ Changes []struct{ Diff []string } }
	}](t, stored).Catalog.Changes
	if want := []string{"@ inputSchema.properties.names.description", `- "` + was + `"`, `+ "` + now + `"`}; len(changes) != 1 || !slices.Equal(changes[0].Diff, want) {
		t.Errorf("the changes are %+v, want %q", changes, want)
	}

	// The record holds the baseline, so a replay needs no lock.
	if err := os.Remove(filepath.Join(dir, "passmcp.lock.json")); err != nil {
		t.Fatal(err)
	}
	if replayed := harness.Passmcp(t, "replay", filepath.Join(dir, "report")).Expect(t, 2).Stdout; !strings.Contains(replayed, now) {
		t.Errorf("the replay does not show the edit:\n%s", replayed)
	}
}

// No real catalogue fails a check, or differs from its own lock when the server is started anew.
func TestRealServersMatchTheirOwnLocks(t *testing.T) {
	for _, server := range harness.Servers {
		if !strings.HasSuffix(server.Name, "/stdio") && server.Name != "gosdk-stateless/http" {
			continue
		}
		t.Run(server.Name, func(t *testing.T) {
			t.Parallel()
			lock := filepath.Join(t.TempDir(), "lock.json")
			harness.Passmcp(t, append([]string{"pin", "-o", lock}, server.Start(t).Args()...)...).Expect(t, 0)
			check := []string{"check", "--phases", "catalog", "--baseline", lock, "--output", "json"}
			report := harness.Decode[harness.Report](t, harness.Passmcp(t, append(check, server.Start(t).Args()...)...).Expect(t, 0).Stdout)
			if !slices.Contains(report.IDs("pass"), "catalog.baseline") {
				t.Errorf("the baseline did not pass; the warnings are %+v", report.With("warn"))
			}
			t.Logf("%d warnings: %v", len(report.With("warn")), report.IDs("warn"))
		})
	}
}
