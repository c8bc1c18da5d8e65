package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func readRepoFile(t *testing.T, path string) string {
	t.Helper()
	raw, err := os.ReadFile("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

// What the page calls the same or different must exist, and what it calls not offered must not.
func TestMigratingPageIsTrue(t *testing.T) {
	var action struct{ Inputs map[string]any }
	if err := yaml.Unmarshal([]byte(readRepoFile(t, "action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	root, quoted := newRoot(), regexp.MustCompile("`(?:--)?([^`]+)`")
	tables := map[string]func(firstCell, name string) bool{
		"| Command | Here |": func(_, name string) bool {
			_, rest, err := root.Find(strings.Fields(name))
			return err == nil && len(rest) == 0
		},
		"| Command | Flags | Here |": func(command, name string) bool {
			cmd, _, err := root.Find(strings.Fields(strings.Trim(command, "` ")))
			return err == nil && cmd.Flag(name) != nil
		},
		"| Inputs | Here |": func(_, name string) bool { return action.Inputs[name] != nil },
	}
	seen := map[string]bool{}
	for block := range strings.SplitSeq(readRepoFile(t, "docs/migrating.md"), "\n\n") {
		rows := strings.Split(strings.TrimSpace(block), "\n")
		exists := tables[rows[0]]
		if exists == nil {
			continue
		}
		seen[rows[0]] = true
		for _, row := range rows[2:] {
			cells := strings.Split(strings.Trim(row, "| "), " | ")
			names, claim := cells[len(cells)-2], cells[len(cells)-1]
			for _, name := range quoted.FindAllStringSubmatch(names, -1) {
				if got := exists(cells[0], name[1]); got == strings.HasPrefix(claim, "Not offered") {
					t.Errorf("%s exists: %t; the page says: %s", name[0], got, row)
				}
			}
		}
	}
	if len(seen) != len(tables) {
		t.Errorf("of %d kinds of table, the page has only %v", len(tables), seen)
	}
}
