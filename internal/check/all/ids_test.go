package all_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/internal/check"
)

// Policies that were written for the tools that this one replaces name these ids.
func TestEveryInheritedIDNamesACheck(t *testing.T) {
	shared := os.Getenv("PASSMCP_SHARED_DIR")
	if shared == "" {
		t.Skip("PASSMCP_SHARED_DIR is not set, so the list of ids is not at hand")
	}
	list, err := os.ReadFile(filepath.Join(shared, "reference", "check-ids.txt"))
	if err != nil || len(list) == 0 {
		t.Fatalf("read the list of ids: %v", err)
	}
	for id := range strings.FieldsSeq(string(list)) {
		if len(check.Find(id)) == 0 {
			t.Errorf("%s names no check", id)
		}
	}
}
