package drift_test

import (
	"strings"
	"testing"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/input/lock"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/runner/result"
)

func TestOtherToolsLocksAreComparedAsFarAsTheyGo(t *testing.T) {
	for _, name := range []string{"passmcp-baseline.json", "mcp-posture-v1.lock.json"} {
		file, err := lock.Read("../../../testdata/stored/locks/" + name)
		if err != nil {
			t.Fatal(err)
		}
		report := func(option fake.Option) *result.Report {
			return ct.Start(t, ct.DualHTTP, option, ct.Listing, func(r *ct.Rig) {
				r.Target.Settings.Catalog.Baseline = &settings.Baseline{Pinned: file.Targets[file.Keys()[0]].Pinned}
			}).Report()
		}
		same := ct.Worst(report(fake.EditTool(`{"_meta": {"com.example/build": 7}}`)), id)
		if same.Status != result.Info || !strings.Contains(same.Detail, "cannot hold instructions") {
			t.Errorf("%s: the same server gets %+v", name, same)
		}
		edited := ct.Worst(report(fake.EditTool(`{"annotations": {"readOnlyHint": true}}`)), id)
		if edited.Status != result.Fail || edited.Detail != "annotations.openWorldHint is gone, and was false" {
			t.Errorf("%s: an edited server gets %+v", name, edited)
		}
	}
}
