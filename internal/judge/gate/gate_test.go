package gate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/passmcp/passmcp-action/internal/judge/rubric"
	"github.com/passmcp/passmcp-action/internal/report/folder"
	"github.com/passmcp/passmcp-action/runner/result"
)

const today = "2026-03-10"

// runOf makes a run of one target from findings written as "LEVEL ID [SUBJECT [ALIAS]]".
func runOf(specs ...string) *result.Summary {
	findings := []result.Finding{{ID: "protocol.ping", Phase: "protocol", Status: result.Pass}}
	for _, spec := range specs {
		words := append(strings.Fields(spec), "", "")
		f := result.Finding{ID: words[1], Phase: "protocol", Status: result.Status(words[0]), Subject: words[2], Aliases: strings.Fields(words[3]), Fingerprint: spec}
		if words[0] == "critical" || words[0] == "major" || words[0] == "minor" {
			f.Status, f.Severity = result.Fail, result.Severity(words[0])
		}
		findings = append(findings, f)
	}
	started, _ := time.Parse(time.DateTime, today+" 23:59:00")
	report := &result.Report{
		Target: result.Target{Name: "crm", Endpoint: "https://crm.example/mcp", Transport: "http"}, Started: started, Complete: true,
		Score: rubric.Score(findings, true), Phases: []result.Phase{{Name: "protocol", Findings: findings}},
	}
	return &result.Summary{Targets: []result.TargetSummary{folder.Row(report, ".")}}
}

func failingOn(t *testing.T, name string) Gate {
	t.Helper()
	threshold, err := ParseThreshold(name)
	if err != nil {
		t.Fatal(err)
	}
	return Gate{Policy: Policy{FailOn: threshold}}
}

func expect(t *testing.T, g Gate, run *result.Summary, code int, said string) {
	t.Helper()
	g.Apply(run)
	all := strings.Join(append(run.Gate.Reasons, run.Gate.Notes...), "\n")
	if run.Gate.ExitCode != code || run.Gate.Passed != (code == 0) || !strings.Contains(all, said) || said == "" && all != "" {
		t.Errorf("exit %d with %q, want %d with %q", run.Gate.ExitCode, all, code, said)
	}
}

func TestThresholdsOnBothScales(t *testing.T) {
	for name, said := range map[string]string{
		"critical": "", "major": "", "HIGH": "", "error": "", "never": "",
		"minor": "crm: 1 minor failure", "medium": "1 minor failure", "failure": "1 minor failure", "low": "1 minor failure, 1 warning",
	} {
		code := 0
		if said != "" {
			code = 2
		}
		expect(t, failingOn(t, name), runOf("minor protocol.origin", "warn protocol.id_echo"), code, said)
	}
}

func TestAnUncheckedTargetWinsOverTheGate(t *testing.T) {
	for _, name := range []string{"failure", "never"} {
		run := runOf("major protocol.origin")
		run.Targets = append(run.Targets, folder.Row(&result.Report{Target: result.Target{Name: "dead"}, Blocked: "nothing answers"}, "."))
		expect(t, failingOn(t, name), run, 3, "dead: not checked: nothing answers")
	}
}

func TestFindingsAcrossTargetsCount(t *testing.T) {
	run := runOf()
	run.Findings = []result.Finding{{ID: "protocol.origin", Target: "crm", Status: result.Fail, Severity: result.Major}}
	expect(t, failingOn(t, "failure"), run, 2, "across targets: 1 major failure")
}

func suppressing(t *testing.T, s Suppression) Gate {
	t.Helper()
	s.Reason, s.Source = "accepted", result.Source{File: "passmcp.toml", Line: 4}
	if err := s.Compile(); err != nil {
		t.Fatal(err)
	}
	g := failingOn(t, "failure")
	g.Suppressions = []Suppression{s}
	return g
}

func TestSuppressions(t *testing.T) {
	origin := Selector{"Protocol.Origin"}
	until := func(day string) result.Suppression { return result.Suppression{Expires: day} }
	expect(t, suppressing(t, Suppression{Check: origin, Suppression: until(today)}), runOf("major protocol.origin"), 0, "")
	expect(t, suppressing(t, Suppression{Check: origin, Suppression: until("2026-03-09")}), runOf("major protocol.origin"), 2, "expired on 2026-03-09")
	expect(t, suppressing(t, Suppression{Check: origin}), runOf("pass protocol.origin"), 0, "(passmcp.toml:4) is unused")
	expect(t, suppressing(t, Suppression{Check: origin, Subject: "tool:a"}), runOf("major protocol.origin tool:a", "minor protocol.origin tool:ab"), 2, "crm: 1 minor failure")
	expect(t, suppressing(t, Suppression{Check: origin, Target: "https://*.example/*"}), runOf("major protocol.origin"), 0, "")
	expect(t, suppressing(t, Suppression{Check: origin, Target: "other"}), runOf("major protocol.origin"), 2, "1 major failure")

	run := runOf("major protocol.origin")
	suppressing(t, Suppression{Check: origin}).Apply(run)
	if f := run.Targets[0].Report.Findings()[1]; f.Suppressed == nil || f.Status != result.Fail || f.Points == 0 {
		t.Errorf("a suppressed finding stays in the report with its points; got %+v", f)
	}
}

func TestAnAliasPicksOnlyTheFindingsThatCarryIt(t *testing.T) {
	g := failingOn(t, "failure")
	g.Suppressions = []Suppression{{Check: Selector{"MCPP-PIN02"}}}
	expect(t, g, runOf("minor catalog.baseline tool:gone MCPP-PIN02", "major catalog.baseline tool:edited MCPP-PIN03"), 2, "crm: 1 major failure")
}

func TestOnlyNew(t *testing.T) {
	against := func(base *result.Summary) Gate {
		g := failingOn(t, "failure")
		least := 90.0
		g.OnlyNew, g.MinScore = true, &least
		if base != nil {
			g.Base = &Base{Name: "main", Summary: base}
		}
		return g
	}
	old := "major protocol.origin"
	expect(t, against(runOf(old)), runOf(old), 0, "")
	expect(t, against(runOf(old)), runOf(old, "minor protocol.id_echo"), 2, "crm: 1 minor failure")
	expect(t, against(runOf(old)), runOf(old, "warn protocol.id_echo"), 2, "the score of 55, where the least allowed is 90")
	expect(t, against(runOf("warn protocol.origin")), runOf(old), 2, "1 major failure")
	expect(t, against(nil), runOf(old), 2, "no earlier report to compare with")

	one := 1
	atMostOne := Gate{Policy: Policy{MaxFail: &one}, OnlyNew: true, Base: &Base{Summary: runOf(old)}}
	expect(t, atMostOne, runOf(old, "major protocol.id_echo"), 2, "failures: 2, allowed: 1")

	editedAgain := runOf("major catalog.baseline tool:a")
	editedAgain.Targets[0].Report.Phases[0].Findings[1].Detail = "its description changed in another way"
	expect(t, against(runOf("major catalog.baseline tool:a")), editedAgain, 2, "1 major failure")

	unchecked := runOf(old)
	unchecked.Targets[0].Complete = false
	expect(t, against(unchecked), runOf(old), 2, "main has no complete report on crm")

	wasSuppressed := runOf(old)
	suppressing(t, Suppression{Check: Selector{"protocol.origin"}}).Apply(wasSuppressed)
	expect(t, against(wasSuppressed), runOf(old), 2, "1 major failure")
}

func TestWhatWentUncheckedIsNotFixed(t *testing.T) {
	g := Gate{Base: &Base{Name: "main", Summary: runOf("major a", "major b", "major c", "warn d", "major e tool:x")}}
	run := runOf("pass a", "skip b", "warn d", "pass e", "skip e tool:x", "minor f")
	g.Apply(run)
	if c := run.Targets[0].Comparison; len(c.Fixed) != 1 || c.Fixed[0].ID != "a" || len(c.New) != 1 || c.New[0] != "minor f" || c.Unchanged != 1 {
		t.Errorf("got %+v", c)
	}
}

func load(t *testing.T, rules string) (Gate, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policy.json")
	if err := os.WriteFile(path, []byte("{\"version\": 1, \"name\": \"p\", // ours\n"+rules+"}"), 0o600); err != nil {
		t.Fatal(err)
	}
	return LoadPolicy(path)
}

func TestPolicyRules(t *testing.T) {
	const exempt = `"exemptions": [{"check": "protocol.origin", "reason": "behind a proxy", "expires": "DAY"}],`
	for rules, said := range map[string]string{
		``:                                       "",
		`"must_pass": ["protocol.ping"]`:         "",
		`"must_pass": ["net.tls"]`:               "net.tls, which must pass and is skip",
		`"must_not_fail": ["net.tls"]`:           "",
		`"must_not_fail": ["net.dns"]`:           "is absent",
		`"max_fail": 0`:                          "failures: 1, allowed: 0",
		`"max_fail": 1, "max_warn": 0`:           "warnings: 1, allowed: 0",
		`"min_score": 55`:                        "",
		`"min_score": 55.1`:                      "the score of 55",
		`"min_category_score": {"catalog": 0}`:   "no catalog score",
		`"min_category_score": {"protocol": 60}`: "the protocol score of 55",
		`"forbid_severity": "critical"`:          "",
		`"forbid_severity": "major"`:             "1 major failure",
		`"target": {"transport": "stdio"}`:       "over stdio",

		strings.Replace(exempt, "DAY", today, 1) + `"max_fail": 0`: "",
		strings.Replace(exempt, "DAY", "2026-01-01", 1):            "whose exemption expired",
	} {
		g, err := load(t, rules)
		if err != nil {
			t.Fatal(err)
		}
		code := 0
		if said != "" {
			code = 2
		}
		t.Run(rules, func(t *testing.T) {
			expect(t, g, runOf("major protocol.origin", "warn protocol.id_echo", "skip net.tls"), code, said)
		})
	}
}

func TestABadPolicyNamesItsLine(t *testing.T) {
	for rules, want := range map[string]string{
		`"max_fails": 0`:                         `:2: unknown key "max_fails"; did you mean "max_fail"?`,
		`"max_fail": "none"`:                     ":2: max_fail is a JSON string; expected a whole number",
		"\"max_fail\": 0,\n\"max_fail\": 9":      `:3: the key "max_fail" is given twice`,
		`"max_fail" 0`:                           ":2: this is not JSON",
		`"min_score": 101`:                       ":2: min_score: 101 is not from 0 to 100",
		`"min_category_score": {"protocols": 1}`: `did you mean "protocol"?`,
		`"must_pass": ["protocol.orign"]`:        `:2: must_pass: there is no check "protocol.orign"; did you mean "protocol.origin"?`,

		"\"exemptions\": [\n{\"check\": \"net.tls\", \"expires\": \"2027-01-01\"}]":                              ":3: the suppression of net.tls gives no reason",
		`"exemptions": [{"check": "net.tls", "reason": "r"}]`:                                                    "never expires",
		`"exemptions": [{"check": "net.tls", "reason": "r", "expires": "1/2/2027"}]`:                             "YYYY-MM-DD",
		`"must_pass": ["net.tls"], "exemptions": [{"check": "net.tls", "reason": "r", "expires": "2027-01-01"}]`: "both required and exempted",
	} {
		if _, err := load(t, rules); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func reportWith(findings ...result.Finding) result.TargetSummary {
	return result.TargetSummary{Name: "shelf", Complete: true, Report: &result.Report{Complete: true, Phases: []result.Phase{{Findings: findings}}}}
}

func TestWhatWasPartlyCheckedIsNotFixed(t *testing.T) {
	on := func(tool string) result.Finding {
		return result.Finding{ID: "execution.validation", Subject: "tool:" + tool, Status: result.Warn}
	}
	base := &Base{Summary: &result.Summary{Targets: []result.TargetSummary{reportWith(on("a"), on("b"))}}}
	for want, now := range []result.TargetSummary{reportWith(on("a"), result.Finding{ID: "execution.validation", Status: result.Skip}), reportWith(on("a"))} {
		if (Gate{Base: base}).Judge(&now); len(now.Comparison.Fixed) != want {
			t.Errorf("%+v are fixed; want %d", now.Comparison.Fixed, want)
		}
	}
}

func TestWhatFailsTheGateShowsNoA(t *testing.T) {
	for name, c := range map[string]struct {
		gate   Gate
		across []result.Finding
		want   string
	}{
		"it holds":          {gate: failingOn(t, "failure"), want: "A"},
		"a warning":         {gate: failingOn(t, "warn"), want: "B the gate failed"},
		"a least score":     {gate: Gate{Policy: Policy{MinScore: new(99.0)}}, want: "B the gate failed"},
		"across targets":    {failingOn(t, "failure"), []result.Finding{{Target: "crm", Status: result.Fail, Severity: result.Major}}, "B its findings across targets fail the gate"},
		"another's failure": {failingOn(t, "failure"), []result.Finding{{Target: "other", Status: result.Fail, Severity: result.Major}, {Target: "crm", Status: result.Warn}}, "A"},
	} {
		run := runOf("warn protocol.ping")
		run.Findings = c.across
		c.gate.Apply(run)
		row := run.Targets[0]
		if got := strings.TrimSpace(row.Grade + " " + row.Capped); got != c.want || row.Report.Score.Grade != "A" {
			t.Errorf("%s: got %q, want %q; the report's own grade is %s", name, got, c.want, row.Report.Score.Grade)
		}
		if (Gate{}).Apply(run); run.Targets[0].Grade != "A" {
			t.Errorf("%s: the cap outlasts its gate", name)
		}
	}
}
