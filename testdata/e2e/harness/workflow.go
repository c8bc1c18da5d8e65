package harness

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// Commit makes dir a repository that holds its files, which the workflow runners need.
func Commit(t testing.TB, dir, remote string) {
	t.Helper()
	script := `git init -qb main && git remote add origin "$0" && git add -A && git -c user.name=test -c user.email=test@example.test commit -qm test --allow-empty`
	Command{Args: []string{"sh", "-c", script, remote}, Dir: dir}.Run(t).Expect(t, 0)
}

// ValidateYAML holds each document of a YAML text to an official schema.
func ValidateYAML(t testing.TB, schemaName, text string) {
	t.Helper()
	for document := range strings.SplitSeq(text, "\n---\n") {
		var value any
		if err := yaml.Unmarshal([]byte(document), &value); err != nil {
			t.Fatal(err)
		}
		asJSON, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		ValidateJSON(t, schemaName, string(asJSON))
	}
}

// Examples returns the YAML blocks of a page of the docs.
func Examples(t testing.TB, page string) []string {
	t.Helper()
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(ReadFile(t, Repo(t, page)), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no example", page)
	}
	return blocks
}
