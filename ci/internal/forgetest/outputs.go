package forgetest

import (
	"os"
	"strings"
	"testing"
)

// ReadOutputs parses a GITHUB_OUTPUT file as the runner does.
func ReadOutputs(t testing.TB, path string) map[string]string {
	t.Helper()
	raw, err := os.ReadFile(path) //nolint:gosec // the test names the file
	if err != nil {
		t.Fatal(err)
	}
	outputs := map[string]string{}
	for rest := string(raw); rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		name, delimiter, opened := strings.Cut(line, "<<")
		var closed bool
		if outputs[name], rest, closed = strings.Cut(rest, "\n"+delimiter+"\n"); !opened || !closed {
			t.Fatalf("the runner would refuse this GITHUB_OUTPUT:\n%s", raw)
		}
	}
	return outputs
}

// Commands returns the lines of a log that the runner would take for workflow commands.
func Commands(log string) []string {
	var commands []string
	for _, line := range strings.FieldsFunc(log, func(c rune) bool { return c == '\r' || c == '\n' }) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "::") || strings.Contains(line, "##[") {
			commands = append(commands, line)
		}
	}
	return commands
}
