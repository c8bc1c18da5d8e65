package gitlab

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/testdata/e2e/forgetest"
	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

const token = "e2e-token-d04b7c2e9a1f6583"

// runPipeline runs a .gitlab-ci.yml under gitlab-ci-local's shell executor, with passmcp on the path in the image's place.
func runPipeline(t *testing.T, lab *forgetest.GitLab, files map[string]string, variables ...string) (dir string, run harness.Outcome) {
	t.Helper()
	dir = t.TempDir()
	for _, name := range []string{".gitlab-ci-template.yml", "templates/passmcp.yml"} {
		files[name] = harness.ReadFile(t, harness.Repo(t, name))
	}
	for name, text := range files {
		harness.WriteFile(t, dir, name, text)
	}
	harness.Commit(t, dir, "https://gitlab.example.test/acme/crm.git")
	args := []string{harness.NodeBinary(t, "gitlab-ci-local"), "--force-shell-executor", "--shell-isolation"}
	for _, variable := range slices.Concat(lab.Variables(), variables, []string{"PASSMCP_GITLAB_TOKEN=" + forgetest.AccessToken}) {
		args = append(args, "--variable", variable)
	}
	path := "PATH=" + filepath.Dir(harness.Binary(t, "passmcp")) + ":" + os.Getenv("PATH")
	return dir, harness.Command{Args: args, Dir: dir, Env: []string{path, "NO_UPDATE_NOTIFIER=1"}}.Run(t)
}

func expectNote(t *testing.T, lab *forgetest.GitLab, run harness.Outcome, text string) {
	t.Helper()
	if notes := lab.By(forgetest.ProjectBot); len(notes) != 1 || !strings.Contains(notes[0], text) {
		t.Errorf("want one note with %q, got %q\n%s%s", text, notes, run.Stdout, run.Stderr)
	}
}

func TestTemplate(t *testing.T) {
	lab := forgetest.NewGitLab(t)
	dir, run := runPipeline(t, lab, map[string]string{".gitlab-ci.yml": `include: [{local: .gitlab-ci-template.yml}]
variables:
  MCP_ENDPOINT: ` + harness.GoSDK(t, "-token", token) + `
  PASSMCP_ARGS: --samples 2
later:
  stage: deploy
  script: [test "$PASSMCP_PASSED $PASSMCP_GRADE" = "true A"]
`}, "MCP_TOKEN="+token)
	expectNote(t, lab, run.Expect(t, 0), "✅")
	for _, name := range []string{"report.junit.xml", "gl-code-quality-report.json", "gl-sast-report.json", "telemetry.ndjson"} {
		if text := harness.ReadFile(t, dir, "passmcp-report", name); strings.Contains(text+run.Stdout, token) {
			t.Errorf("the token is in %s or the log", name)
		}
	}
}

func TestComponentFailsByTheGateAndQuotesTheServerAsText(t *testing.T) {
	lab := forgetest.NewGitLab(t)
	dir, run := runPipeline(t, lab, map[string]string{".gitlab-ci.yml": `include:
  - local: templates/passmcp.yml
    inputs:
      endpoint: ` + harness.Unruly(t) + `
      args: --deny "a tool"
      report-dir: out
`})
	expectNote(t, lab, run.Expect(t, 1), "❌")
	harness.ExpectInert(t, strings.Join(lab.By(forgetest.ProjectBot), ""))
	if !strings.Contains(harness.ReadFile(t, dir, "out/gl-code-quality-report.json"), "catalog.text.instructions") || len(lab.QuickActions) > 0 {
		t.Errorf("the Code Quality report lacks the finding, or GitLab would run %q", lab.QuickActions)
	}
}

func TestShardsAsInTheDocs(t *testing.T) {
	examples := harness.Examples(t, "docs/gitlab.md")
	example := examples[slices.IndexFunc(examples, func(text string) bool { return strings.Contains(text, "parallel:") })]
	lab := forgetest.NewGitLab(t)
	_, run := runPipeline(t, lab, map[string]string{
		".gitlab-ci.yml":  "include: [{local: .gitlab-ci-template.yml}]\n" + example,
		"mcp-targets.txt": harness.GoSDK(t) + "\nstdio: " + harness.Binary(t, "gosdk") + "\n",
	})
	expectNote(t, lab, run.Expect(t, 0), "2 of 2 targets passed")
}

func TestSchemaAcceptsTheFilesAndExamples(t *testing.T) {
	texts := harness.Examples(t, "docs/gitlab.md")
	for _, name := range []string{".gitlab-ci-template.yml", "templates/passmcp.yml"} {
		texts = append(texts, harness.ReadFile(t, harness.Repo(t, name)))
	}
	for _, text := range texts {
		harness.ValidateYAML(t, "gitlab-ci.schema.json", text)
	}
}
