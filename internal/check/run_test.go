package check

import (
	"slices"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/probe/probes"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/runner/result"
)

func runDeclared(t *testing.T, runs ...func(*Report)) ([]result.Finding, error) {
	t.Helper()
	before := slices.Clone(catalogue)
	t.Cleanup(func() { catalogue = before })
	for i, run := range runs {
		Declare(Check{ID: "sample." + string(rune('a'+i)), Phase: settings.Net, Run: run})
	}
	return Run(NewEvidence(&record.Record{Header: record.Header{Version: record.FormatVersion}}), settings.Net)
}

func at(subject string, seq int) record.Citation {
	return record.Citation{Subject: subject, Seqs: []int{seq}}
}

func TestAPanicIsOneFindingAndStopsNoOtherCheck(t *testing.T) {
	findings, err := runDeclared(t, func(r *Report) {
		r.Pass(at("", 1), "half way")
		panic("boom")
	}, func(r *Report) { r.Pass(at("", 1), "fine") })
	if err == nil || !strings.Contains(err.Error(), "sample.a broke") || len(findings) != 2 {
		t.Fatalf("got %+v, %v", findings, err)
	}
	if broke := findings[0]; broke.ID != "run.check_broke" || broke.Subject != "check:sample.a" || broke.Phase != "net" || findings[1].Status != result.Pass {
		t.Errorf("got %+v", findings)
	}
}

func TestTheWorstVerdictOnASubjectStands(t *testing.T) {
	findings, _ := runDeclared(t, func(r *Report) {
		r.Pass(at("tool:fine", 1), "")
		r.Warn(at("tool:a", 2), "mild")
		r.Major(at("tool:a", 3), "grave")
		r.Major(at("tool:a", 4), "grave")
	})
	if len(findings) != 1 || findings[0].Severity != result.Major || findings[0].Detail != "grave" || !slices.Equal(findings[0].Evidence, []string{"req#3", "req#4"}) {
		t.Errorf("got %+v", findings)
	}
}

func TestNothingExaminedIsASkip(t *testing.T) {
	findings, _ := runDeclared(t, Each(Probed(probes.Liveness), func(*Report, *record.Event) {}))
	if len(findings) != 1 || findings[0].Status != result.Skip || findings[0].NotApplicable {
		t.Errorf("got %+v", findings)
	}
}
