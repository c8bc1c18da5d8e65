package rubric

import (
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/runner/result"
)

func TestCaps(t *testing.T) {
	first, _ := Named(First)
	for _, c := range []struct {
		level        string
		noToolWorked bool
		want, was    string
	}{
		{"warn", false, "A", "A"},
		{"minor", false, "B net.a is a minor failure", "A"},
		{"major", true, "C net.a is a major failure", "A"},
		{"critical", false, "D net.a is a critical failure", "D"},
		{"pass", true, "B no tool was seen to work", "A"},
	} {
		findings := allPassing(finding("net", "net.a", c.level))
		now, old := Current().Score(findings, true, c.noToolWorked), first.Score(findings, true, c.noToolWorked)
		if got := strings.TrimSpace(now.Grade + " " + now.Capped); got != c.want || old.Grade != c.was || old.Total != now.Total {
			t.Errorf("%+v: got %q, and %s by the first rubric", c, got, old.Grade)
		}
		if score := Current().Score(findings, false, c.noToolWorked); score.Grade+score.Capped != "" {
			t.Errorf("%+v: an incomplete run has %+v", c, score)
		}
	}
	if score := Score([]result.Finding{finding("net", "a", "major")}, true); score.Grade != "C" || score.Capped != "" {
		t.Errorf("a grade that the total gives is called capped: %+v", score)
	}
}

func TestNoToolWorked(t *testing.T) {
	listed := result.Catalog{SHA256: "00", Tools: []result.Tool{{Name: "a"}}}
	for name, c := range map[string]struct {
		report result.Report
		want   bool
	}{
		"none worked":         {result.Report{Mode: "check", Catalog: listed}, true},
		"none was asked for":  {result.Report{Mode: "check"}, true},
		"one worked":          {result.Report{Mode: "check", Catalog: listed, Execution: result.Execution{Exercised: []string{"a"}}}, false},
		"the server has none": {result.Report{Mode: "check", Catalog: result.Catalog{SHA256: "00"}}, false},
		"a scan":              {result.Report{Mode: "scan", Catalog: listed}, false},
	} {
		if got := NoToolWorked(&c.report); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
