package rubric

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/passmcp/passmcp-action/runner/result"
)

func finding(phase, id, level string) result.Finding {
	f := result.Finding{Phase: phase, ID: id, Status: result.Status(level), Free: id == "compat.a"}
	if level == "critical" || level == "major" || level == "minor" {
		f.Status, f.Severity = result.Fail, result.Severity(level)
	}
	return f
}

var onePhaseOfEachCategory = []string{"net", "auth", "protocol", "catalog", "execution", "performance"}

func allPassing(more ...result.Finding) []result.Finding {
	for _, phase := range onePhaseOfEachCategory {
		more = append(more, finding(phase, phase+".fine", "pass"))
	}
	return more
}

func TestThePublishedSampleScores6925(t *testing.T) {
	score := Score(allPassing(
		finding("auth", "auth.unauthenticated_tools", "warn"),
		finding("protocol", "protocol.unknown_tool", "major"),
		finding("protocol", "protocol.origin", "major"),
		finding("protocol", "protocol.invalid_params", "minor"),
		finding("handshake", "handshake.protocol_era", "warn"),
		finding("protocol", "protocol.malformed_json", "warn"),
		finding("protocol", "protocol.bogus_session", "warn"),
		finding("catalog", "catalog.semantic.ambiguity", "major"),
		finding("catalog", "catalog.tools.descriptions", "warn"),
		finding("execution", "execution.validation", "minor"),
	), true)
	if score.Total != 69.25 || score.Grade != "C" {
		t.Errorf("got %v (%s), want 69.25 (C)", score.Total, score.Grade)
	}
	for i, want := range []int{100, 95, 0, 55, 85, 100} {
		if got := score.Categories[i]; got.Score != want {
			t.Errorf("%s scores %d, want %d", got.Name, got.Score, want)
		}
	}
}

func TestScore(t *testing.T) {
	for name, c := range map[string]struct {
		findings   []result.Finding
		incomplete bool
		total      float64
		grade      string
	}{
		"a critical failure caps the grade": {findings: allPassing(finding("net", "a", "critical")), total: 90, grade: "D"},
		"a check costs once, at its worst": {
			findings: allPassing(finding("catalog", "a", "warn"), finding("catalog", "a", "major"), finding("catalog", "a", "major")), total: 94, grade: "C",
		},
		"a compat warning is free": {findings: allPassing(finding("catalog", "compat.a", "warn")), total: 100, grade: "A"},
		"a compat failure is not":  {findings: allPassing(finding("catalog", "compat.a", "major")), total: 94, grade: "C"},
		"a skipped category drops out": {
			findings: []result.Finding{finding("net", "a", "pass"), finding("auth", "b", "skip"), finding("protocol", "c", "minor")}, total: 90, grade: "B",
		},
		"an incomplete run has no grade": {findings: allPassing(), incomplete: true, total: 100},
		"nothing assessed has no grade":  {findings: []result.Finding{finding("net", "a", "skip")}},
	} {
		if score := Score(c.findings, !c.incomplete); score.Total != c.total || score.Grade != c.grade {
			t.Errorf("%s: got %v (%s), want %v (%s)", name, score.Total, score.Grade, c.total, c.grade)
		}
	}
}

func TestPointsAlwaysAddUp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	levels := []string{"pass", "skip", "info", "warn", "warn", "minor", "major", "critical"}
	for range 500 {
		findings := []result.Finding{finding("net", "net.fine", "pass")}
		for range random.IntN(25) {
			phase := onePhaseOfEachCategory[random.IntN(len(onePhaseOfEachCategory))]
			findings = append(findings, finding(phase, fmt.Sprint(phase, random.IntN(6)), levels[random.IntN(len(levels))]))
		}
		left := 100 - Score(findings, true).Total
		for _, f := range findings {
			left -= f.Points
		}
		if math.Abs(left) > 1e-9 {
			t.Fatalf("%v points are not accounted for in %+v", left, findings)
		}
	}
}
