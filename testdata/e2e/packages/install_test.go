// Package packages tries passmcp as its users get it: from a package, from source, and through other programs.
package packages

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

// snapshot commits the working tree to a repository of the test's own, since git refuses to clone another user's.
func snapshot(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	harness.Command{Args: []string{"rsync", "-rlp", "--exclude=.git", "--filter=:- .gitignore", harness.Repo(t, ".") + "/", dir}}.Run(t).Expect(t, 0)
	harness.Commit(t, dir, "https://github.com/acme/passmcp-action.git")
	return dir
}

// run keeps the suite's environment, and with it the build cache.
func run(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return harness.Command{Args: args, Dir: dir, Env: append(os.Environ(), "GOPROXY=off")}.Run(t).Expect(t, 0).Stdout
}

func expectText(t *testing.T, what, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%.2000s", what, want, text)
		}
	}
}

func expectDemo(t *testing.T, program string) {
	t.Helper()
	dir := t.TempDir()
	demo := harness.Command{Args: []string{program, "demo", "--report-dir", "report"}, Dir: dir}.Run(t).Expect(t, 0)
	expectText(t, "the demo", demo.Stdout, "acme-crm", "protocol.unknown_tool")
	expectText(t, "report.html", harness.ReadFile(t, dir, "report/report.html"), "acme-crm")
}

func TestGoInstallFromAClone(t *testing.T) {
	t.Parallel()
	clone, bin := t.TempDir(), t.TempDir()
	run(t, clone, "git", "clone", "-q", "file://"+snapshot(t), ".")
	run(t, clone, "env", "GOBIN="+bin, "go", "install", "./cmd/passmcp")
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	expectDemo(t, filepath.Join(bin, "passmcp"))
}

// nativeConfig is the release's config for this platform alone, so that nothing is compiled twice.
func nativeConfig(t *testing.T) string {
	t.Helper()
	var config map[string]any
	if err := yaml.Unmarshal([]byte(harness.ReadFile(t, harness.Repo(t, ".ci/packages/goreleaser.yaml"))), &config); err != nil {
		t.Fatal(err)
	}
	build := config["builds"].([]any)[0].(map[string]any)
	build["goos"], build["goarch"] = []string{"linux"}, []string{runtime.GOARCH}
	text, err := yaml.Marshal(config)
	if err != nil {
		t.Fatal(err)
	}
	return harness.WriteFile(t, t.TempDir(), "goreleaser.yaml", string(text))
}

func TestReleasePackages(t *testing.T) {
	t.Parallel()
	const stem = "passmcp_1.2.3_linux_" + runtime.GOARCH
	repo, root := snapshot(t), t.TempDir()
	dist := filepath.Join(repo, "dist")
	run(t, repo, "git", "tag", "v1.2.3")
	run(t, repo, "env", "GORELEASER_CURRENT_TAG=v1.2.3", "goreleaser", "release", "--config", nativeConfig(t), "--skip", "publish")

	run(t, dist, "dpkg-deb", "--extract", stem+".deb", root)
	program := filepath.Join(root, "usr/bin/passmcp")
	expectDemo(t, program)
	expectText(t, "the version", run(t, root, program, "version"), "passmcp 1.2.3\n")
	for _, script := range []string{"bash-completion/completions/passmcp", "zsh/vendor-completions/_passmcp", "fish/vendor_completions.d/passmcp.fish"} {
		expectText(t, script, harness.ReadFile(t, root, "usr/share", script), "__complete")
	}

	run(t, dist, "cp", "../.ci/packages/passmcp.nix", ".")
	expectText(t, "the checksums", run(t, dist, "sha256sum", "--check", "checksums.txt"), stem+".tar.gz", stem+".deb", stem+".rpm", stem+".cdx.json")
	expectText(t, "the SBOM", harness.ReadFile(t, dist, stem+".cdx.json"), "CycloneDX", "pkg:golang/github.com/spf13/cobra@")

	digest := strings.Fields(run(t, dist, "sha256sum", stem+".tar.gz"))[0]
	for _, recipe := range []string{"homebrew/passmcp.rb", "aur/passmcp-bin.pkgbuild"} {
		expectText(t, recipe, harness.ReadFile(t, dist, recipe), digest, "https://github.com/acme/passmcp-action/releases/download/v")
	}
	unpacked := t.TempDir()
	run(t, unpacked, "tar", "-xf", filepath.Join(dist, stem+".tar.gz"))
	run(t, unpacked, "bash", "-ec", `pkgdir=aur; source "$0"; package; aur/usr/bin/passmcp version`, filepath.Join(dist, "aur/passmcp-bin.pkgbuild"))
}
