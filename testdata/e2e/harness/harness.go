// Package harness starts the real programs of the end-to-end suite. Tests that use it run through ../run.
package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func setting(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf("%s is not set; start the suite with testdata/e2e/run", name)
	}
	return value
}

// Binary returns the path of passmcp, or of a program built from a folder of ../servers.
func Binary(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(setting(t, "PASSMCP_E2E_BIN"), name)
}

// Repo returns a path in the repository.
func Repo(t testing.TB, path string) string {
	t.Helper()
	return filepath.Join(setting(t, "PASSMCP_ROOT"), path)
}

// NodeBinary returns the path of a program that an npm package of the suite installs.
func NodeBinary(t testing.TB, name string) string {
	t.Helper()
	return Repo(t, "testdata/e2e/node_modules/.bin/"+name)
}

// Schema returns the path of an official schema, and skips the test if they are not at hand.
func Schema(t testing.TB, name string) string {
	t.Helper()
	if os.Getenv("PASSMCP_SHARED_DIR") == "" {
		t.Skip("PASSMCP_SHARED_DIR is not set, so the official schemas are not at hand")
	}
	return filepath.Join(os.Getenv("PASSMCP_SHARED_DIR"), "schemas", name)
}

// Command is a program to run. Env is added to PATH and a scratch HOME; nothing else is inherited.
type Command struct {
	Args  []string
	Dir   string
	Env   []string
	Stdin string
}

func (c Command) build(t testing.TB) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env = c.Dir, append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}, c.Env...)
	return cmd
}

// Outcome is how a program ended.
type Outcome struct {
	Code           int
	Stdout, Stderr string
}

// Run runs a program to its end.
func (c Command) Run(t testing.TB) Outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := c.build(t)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewBufferString(c.Stdin), &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatalf("run %s: %v", c.Args[0], err)
	}
	return Outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Passmcp runs passmcp with these arguments.
func Passmcp(t testing.TB, args ...string) Outcome {
	t.Helper()
	return Command{Args: append([]string{Binary(t, "passmcp")}, args...)}.Run(t)
}

// Expect stops the test unless the program ended with this code.
func (o Outcome) Expect(t testing.TB, code int) Outcome {
	t.Helper()
	if o.Code != code {
		t.Fatalf("exit code %d, want %d\nstdout:\n%s\nstderr:\n%s", o.Code, code, o.Stdout, o.Stderr)
	}
	return o
}

// ReadFile returns the text of a file.
func ReadFile(t testing.TB, path ...string) string {
	t.Helper()
	raw, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

// WriteFile writes a file below dir, and returns its path.
func WriteFile(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
	return path
}

// Decode parses JSON text.
func Decode[T any](t testing.TB, text string) T {
	t.Helper()
	var value T
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in:\n%.2000s", err, text)
	}
	return value
}
