package render

import (
	"fmt"
	"strings"
	"testing"

	_ "github.com/passmcp/passmcp-action/internal/check/all"
	"github.com/passmcp/passmcp-action/runner/result"
)

func TestManyWarningsAreShownAsOneAndANewOneApart(t *testing.T) {
	undescribed := func(count int, status result.Status) (findings []result.Finding) {
		for i := range count {
			name := fmt.Sprintf("tool:t%02d", i)
			findings = append(findings, result.Finding{ID: "catalog.tools.descriptions", Status: status, Subject: name, Fingerprint: name, Detail: "none", Points: float64(i % 2)})
		}
		return findings
	}
	for want, findings := range map[int][]result.Finding{5: undescribed(5, result.Warn), 1: undescribed(6, result.Warn), 7: undescribed(7, result.Fail)} {
		if got := Grouped(findings, nil); len(got) != want {
			t.Errorf("got %+v; want %d entries", got, want)
		}
	}
	got := Grouped(undescribed(15, result.Warn), &result.Comparison{New: []string{"tool:t14"}})
	if len(got) != 2 || got[1].Subject != "tool:t14" || got[0].Points != 7 || !strings.HasSuffix(got[0].Detail, "tool:t12 and 1 more (14 in all)") {
		t.Errorf("got %+v", got)
	}
}

func TestOneHabitOfManyToolsIsOneLine(t *testing.T) {
	for id, want := range map[string]int{"execution.error_guidance": 1, "stdio.post_init_writes": 1, "execution.output_injection": 10} {
		var findings []result.Finding
		for i := range 10 {
			findings = append(findings, result.Finding{ID: id, Status: result.Warn, Subject: fmt.Sprint("tool:t", i)})
		}
		if got := Grouped(findings, nil); len(got) != want || strings.HasSuffix(got[0].Detail, "(10 in all)") != (want == 1) {
			t.Errorf("got %+v; want %d entries", got, want)
		}
	}
}
