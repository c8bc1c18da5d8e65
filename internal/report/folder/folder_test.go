package folder

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func commit(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	f, err := Open(dir)
	must(t, err)
	for name, content := range files {
		must(t, f.Write(name, text(content)))
	}
	must(t, errors.Join(f.Commit(), f.Close()))
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			raw, _ := os.ReadFile(filepath.Join(dir, name))
			files[name] = string(raw)
		}
		return err
	}))
	return files
}

const twoTargets = `{"passmcp": {"schema_version": 1}, "targets": [{"dir": "targets/a"}, {"dir": "targets/b"}, {"dir": "mine"}]}`

func TestANewRunRemovesTheOldOneAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	commit(t, dir, map[string]string{
		Summary: twoTargets, "targets/a/" + Report: "old", "targets/a/" + Bundle: "old", "targets/b/" + Report: "old",
		"notes.txt": "mine", "targets/b/notes.txt": "mine", "mine/" + Report: "mine",
	})
	commit(t, dir, map[string]string{Summary: "new", Report: "new"})
	want := []string{"mine/" + Report, "notes.txt", Report, Summary, "targets/b/notes.txt"}
	if got := slices.Sorted(maps.Keys(contents(t, dir))); !slices.Equal(got, want) {
		t.Errorf("the folder holds %v, want %v", got, want)
	}
}

func TestAFailedWriteLeavesTheEarlierRunWhole(t *testing.T) {
	dir := t.TempDir()
	earlier := map[string]string{Summary: twoTargets, "targets/a/" + Report: "old"}
	commit(t, dir, earlier)
	f, err := Open(dir)
	must(t, err)
	must(t, f.Write("targets/a/"+Report, text("new")))
	err = f.Write(Summary, func(io.Writer) error { return errors.New("no space left on device") })
	must(t, f.Close())
	if err == nil || !strings.Contains(err.Error(), "write summary.json in "+dir+": no space left") {
		t.Errorf("the error is %v", err)
	}
	if got := contents(t, dir); !maps.Equal(got, earlier) {
		t.Errorf("the folder holds %v", got)
	}
}

func TestALinkLeadsNoWriteOutOfTheFolder(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(dir, "targets")); err != nil {
		t.Skip("links cannot be made here:", err)
	}
	f, err := Open(dir)
	must(t, err)
	defer f.Close()
	must(t, f.Write("targets/a/"+Report, text("new")))
	if err := f.Commit(); err == nil || len(contents(t, outside)) > 0 {
		t.Errorf("the error is %v, and outside are %v", err, contents(t, outside))
	}
}

func TestReadRefusesWhatIsNoReport(t *testing.T) {
	for want, content := range map[string]string{
		"is not a passmcp report":      `{"passmcp": `,
		"no passmcp.schema_version":    `{"tools": []}`,
		"upgrade passmcp":              `{"passmcp": {"schema_version": 2}}`,
		"is outside the report folder": `{"passmcp": {"schema_version": 1}, "targets": [{"dir": "../x"}]}`,
		"no such file":                 twoTargets,
	} {
		dir := t.TempDir()
		must(t, WriteFile(filepath.Join(dir, Summary), text(content)))
		if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestWithdrawRemovesWhatIsOursAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	mine := map[string]string{Report: "mine", "targets/a/" + Markdown: "mine", ".passmcp-ignore": "mine"}
	commit(t, dir, mine)
	must(t, Withdraw(dir, false))
	if got := contents(t, dir); !maps.Equal(got, mine) {
		t.Errorf("with no earlier run, the folder holds %v", got)
	}
	commit(t, dir, map[string]string{Summary: twoTargets, Markdown: "old", "targets/a/" + Bundle: "old", "job.json": "old"})
	killed, err := Open(dir)
	must(t, err)
	defer killed.Close()
	must(t, killed.Write(Report, text("half")))
	must(t, Withdraw(dir, false, "job.json"))
	if got := contents(t, dir); !maps.Equal(got, mine) {
		t.Errorf("the folder holds %v", got)
	}
}

func TestACommitThatFailsLeavesNoReport(t *testing.T) {
	dir := t.TempDir()
	must(t, WriteFile(filepath.Join(dir, Summary, "mine"), text("mine")))
	f, err := Open(dir)
	must(t, err)
	must(t, errors.Join(f.Write(Markdown, text("new")), f.Write(Summary, text("new"))))
	err = f.Commit()
	if must(t, f.Close()); err == nil || len(contents(t, dir)) != 1 {
		t.Errorf("the error is %v, and the folder holds %v", err, contents(t, dir))
	}
}
