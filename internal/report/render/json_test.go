package render

import (
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/runner/result"
)

func TestAReportThatIsWrittenInPartsIsTheSameJSON(t *testing.T) {
	tricky := result.Finding{ID: "a.b", Detail: "\n      \"findings\": [] ##[x]", Evidence: []string{"req#1"}}
	for _, phases := range [][]result.Phase{nil, {{Findings: []result.Finding{}}, {Findings: []result.Finding{tricky, {}}}, {Findings: []result.Finding{tricky}}}} {
		var whole, inParts strings.Builder
		report := &result.Report{Blocked: tricky.Detail, Phases: phases}
		if JSON(&whole, report) != nil || reportJSON(&inParts, report) != nil || whole.String() != inParts.String() {
			t.Errorf("got %s, want %s", &inParts, &whole)
		}
	}
}
