package coverage

import (
	"flag"
	"os"
	"slices"
	"testing"

	"github.com/passmcp/passmcp-action/internal/check"
	_ "github.com/passmcp/passmcp-action/internal/check/all"
)

var update = flag.Bool("update", false, "rewrite docs/spec-coverage.md")

func requirements() (all []requirement) {
	for _, t := range topics() {
		all = append(all, t.requirements...)
	}
	return all
}

func TestEachRequirementHasChecksThatHoldInItsRevisions(t *testing.T) {
	for _, r := range requirements() {
		if r.standing != checked {
			if r.why == "" || r.standing == open && r.level == "MUST" {
				t.Errorf("%q needs a check, or a reason why there can be none", r.text)
			}
			continue
		}
		var covered []string
		for _, id := range r.checks {
			found := check.Find(id)
			if len(found) != 1 || found[0].ID != id {
				t.Errorf("%q names %s, which is not in the catalogue", r.text, id)
				continue
			}
			covered = append(covered, found[0].Revisions...)
		}
		for _, revision := range r.revisions {
			if !slices.Contains(covered, revision) {
				t.Errorf("%q holds in %s, and none of its checks does", r.text, revision)
			}
		}
	}
}

func TestThePageIsUpToDate(t *testing.T) {
	const path = "../../../docs/spec-coverage.md"
	if *update {
		if err := os.WriteFile(path, []byte(Markdown()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || string(page) != Markdown() {
		t.Errorf("%s is out of date (%v); run go test ./internal/check/coverage -update", path, err)
	}
}
