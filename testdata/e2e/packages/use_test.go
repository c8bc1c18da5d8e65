package packages

import (
	"slices"
	"testing"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

func TestInspectorCallsCheck(t *testing.T) {
	t.Parallel()
	passmcp, port := harness.Binary(t, "passmcp"), harness.FreePort(t)
	harness.Command{Args: []string{passmcp, "demo", "--serve", "127.0.0.1:" + port}}.Serve(t, port)
	endpoint := "http://127.0.0.1:" + port + "/mcp"
	called := harness.Command{Dir: t.TempDir(), Args: []string{
		harness.NodeBinary(t, "mcp-inspector"), "--cli", passmcp, "mcp",
		"--method", "tools/call", "--tool-name", "passmcp_check", "--tool-arg", "endpoint=" + endpoint,
	}}.Run(t).Expect(t, 0)

	got := harness.Decode[struct {
		StructuredContent struct {
			Endpoint, Grade string
			Failures        []harness.Finding
		}
	}](t, called.Stdout).StructuredContent
	planted := func(f harness.Finding) bool { return f.ID == "protocol.unknown_tool" }
	if got.Endpoint != endpoint || got.Grade == "" || !slices.ContainsFunc(got.Failures, planted) {
		t.Errorf("the result is not the demo server's:\n%s", called.Stdout)
	}
}

func TestActionlintAcceptsWhatInitWrites(t *testing.T) {
	t.Parallel()
	for name, files := range map[string]map[string]string{
		"empty":  {},
		"node":   {"package.json": `{"name": "crm", "bin": "dist/server.js", "scripts": {"build": "tsc"}}`, "package-lock.json": "{}"},
		"python": {"pyproject.toml": "[project]\nname = \"crm\"\n[project.scripts]\ncrm = \"crm:main\"\n"},
		"go":     {"go.mod": "module example.test/crm\n", "main.go": "package main\n"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for file, text := range files {
				harness.WriteFile(t, dir, file, text)
			}
			// As a local action, ours has its inputs checked too.
			harness.WriteFile(t, dir, "action.yml", harness.ReadFile(t, harness.Repo(t, "action.yml")))
			harness.Commit(t, dir, "https://github.com/acme/crm")
			harness.Passmcp(t, "init", dir, "--action", "./").Expect(t, 0)
			run(t, dir, "actionlint", ".github/workflows/passmcp.yml")
		})
	}
}
