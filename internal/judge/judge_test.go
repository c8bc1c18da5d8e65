package judge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/judge/gate"
	"github.com/passmcp/passmcp-action/internal/judge/rubric"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/report/folder"
	"github.com/passmcp/passmcp-action/runner/result"
)

func TestAReportDescribesTheServerAndFilesEachFindingOnce(t *testing.T) {
	report := ct.Start(t, ct.DualHTTP, nil).Report()
	if !report.Complete || report.Score.Grade != "A" || len(report.Phases) != len(settings.Phases) || len(report.Server.Revisions) != 2 {
		t.Fatalf("got %+v", report)
	}
	if tools := report.Catalog.Tools; len(tools) != 1 || !slices.Equal(report.Execution.Exercised, []string{tools[0].Name}) {
		t.Errorf("both sessions list one tool, and the report has %+v and %+v", tools, report.Execution)
	}
	seen := map[string]bool{}
	for _, f := range report.Findings() {
		if seen[f.Fingerprint] {
			t.Errorf("%s %s is there twice", f.ID, f.Subject)
		}
		seen[f.Fingerprint] = true
	}
	if report.Counts != rubric.Count(report.Findings()) {
		t.Errorf("the counts are %+v", report.Counts)
	}
}

func TestARunThatStopsHasNoGradeAndPassesNothingAfterwards(t *testing.T) {
	report := ct.Start(t, ct.HTTP, fake.On("tools/list", fake.Always(fake.Refuse(mcp.InternalError, "down")))).Report()
	if report.Complete || report.Score.Grade != "" || !strings.Contains(report.Blocked, "tools/list") {
		t.Fatalf("complete %v, grade %q, blocked by %q", report.Complete, report.Score.Grade, report.Blocked)
	}
	for _, phase := range report.Phases {
		if settings.Phase(phase.Name).ComesAfter(settings.Catalog) && (phase.Status != result.Skip || phase.Skipped == "") {
			t.Errorf("the phase %s is %s", phase.Name, phase.Status)
		}
	}
}

func TestRefusalsAloneEarnNoScoreForExecution(t *testing.T) {
	refuses := fake.Always(fake.Refuse(mcp.InvalidParams, "there is no such shelf; list the shelves first"))
	report := ct.Start(t, ct.HTTP, fake.With(fake.On("tools/call", refuses), fake.On("resources/read", refuses), fake.On("prompts/get", refuses))).Report()
	for _, f := range report.Findings() {
		if f.Phase == string(settings.Execution) && (f.Status == result.Pass || f.Status == result.Info) {
			t.Errorf("%s is %s", f.ID, f.Status)
		}
	}
}

func TestWhatTheSettingsLeaveOutIsNamed(t *testing.T) {
	report := ct.Start(t, ct.HTTP, nil, func(r *ct.Rig) {
		r.Target.Settings.Phases, r.Target.Settings.Posture.Disable = settings.Phases[1:], []string{"protocol.ping"}
	}).Report()
	if want := []string{"the net phase", "protocol.ping"}; !slices.Equal(report.LeftOut, want) || len(report.Phases[0].Findings) > 0 {
		t.Errorf("left out: %q; the first phase has %+v", report.LeftOut, report.Phases[0].Findings)
	}
}

func TestASeventhUndescribedToolIsOneNewFinding(t *testing.T) {
	with := func(count int) result.TargetSummary {
		var tools []string
		for i := range count {
			tools = append(tools, fmt.Sprintf(`{"name": "shelf_%d", "inputSchema": {"type": "object", "properties": {}}, "annotations": {"readOnlyHint": true}}`, i))
		}
		return folder.Row(ct.Lint(t, "["+strings.Join(tools, ",")+"]", settings.Expectations{}), "")
	}
	warn, _ := gate.ParseThreshold("warn")
	g := gate.Gate{Policy: gate.Policy{FailOn: warn}, OnlyNew: true, Base: &gate.Base{Summary: &result.Summary{Targets: []result.TargetSummary{with(6)}}}}
	for added, now := range []result.TargetSummary{with(6), with(7)} {
		if g.Judge(&now); len(now.Comparison.New) != added || now.Passed != (added == 0) {
			t.Errorf("with %d more, passed is %v and the comparison %+v", added, now.Passed, now.Comparison)
		}
	}
}
