package verify

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passmcp/passmcp-action/internal/evidence/sign"
	"github.com/passmcp/passmcp-action/internal/judge/gate"
	"github.com/passmcp/passmcp-action/runner/attestation"
	"github.com/passmcp/passmcp-action/runner/result"
)

var ranAt = time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)

// statementOf takes verdicts such as "net.tcp=pass" and "protocol.origin=major".
func statementOf(verdicts ...string) *attestation.Statement {
	var findings []result.Finding
	for _, verdict := range verdicts {
		id, level, _ := strings.Cut(verdict, "=")
		phase, _, _ := strings.Cut(id, ".")
		f := result.Finding{ID: id, Phase: phase, Status: result.Status(level)}
		if slices.Contains([]string{"minor", "major", "critical"}, level) {
			f.Status, f.Severity = result.Fail, result.Severity(level)
		}
		findings = append(findings, f)
	}
	return attestation.FromReport(&result.Report{
		Complete: true, Started: ranAt, Target: result.Target{Transport: "http", Endpoint: "https://shop.example/mcp"}, Phases: []result.Phase{{Findings: findings}},
	})
}

func missedNames(gates []Gate) string {
	var names []string
	for _, g := range Missed(gates) {
		names = append(names, g.Name)
	}
	return strings.Join(names, " ")
}

func TestDemands(t *testing.T) {
	s := statementOf("net.tcp=pass", "net.tls=skip", "protocol.origin=minor", "other.check=pass") // it scores 90
	s.Predicate.LeftOut = []string{"the catalog phase"}
	for _, c := range []struct {
		demands Demands
		want    string
	}{
		{Demands{}, ""},
		{Demands{Endpoint: "https://shop.example/mcp", MaxFail: new(1), MinScore: new(90.0), Require: []string{"net.tcp", "NET.TCP", "other.check"}, NoFailIn: []string{"net"}}, ""},
		{Demands{Endpoint: "https://shop.example/mcp/"}, "endpoint"},
		{Demands{Transport: "stdio"}, "endpoint"},
		{Demands{FullRun: true}, "full-run"},
		{Demands{MaxFail: new(0), MinScore: new(90.01)}, "max-fail min-score"},
		{Demands{Require: []string{"net.tls", "net.dns", "typo"}}, "require:net.tls require:net.dns require:typo"},
		{Demands{NoFailIn: []string{"protocol"}}, "no-fail-in:protocol"},
	} {
		if got := missedNames(c.demands.Gates(s)); got != c.want {
			t.Errorf("%+v misses %q, want %q", c.demands, got, c.want)
		}
	}
}

func TestAFailureIsNotHiddenBehindAPassOfTheSameID(t *testing.T) {
	s := statementOf("net.tcp=pass")
	s.Predicate.Verdicts = append(s.Predicate.Verdicts, attestation.Verdict{ID: "net.tcp", Status: result.Fail})
	if got := missedNames(Demands{Require: []string{"net.tcp"}}.Gates(s)); got != "require:net.tcp" {
		t.Errorf("it misses %q", got)
	}
}

func TestFresh(t *testing.T) {
	for _, c := range []struct {
		later, signedEarlier time.Duration
		want                 bool
	}{{day, 0, true}, {day + time.Second, 0, false}, {-time.Minute, 0, true}, {-time.Hour, 0, false}, {time.Hour, day, false}} {
		opened := sign.Opened{Statement: statementOf(), Signature: &sign.Signature{}}
		if c.signedEarlier != 0 {
			opened.Signature.At = ranAt.Add(-c.signedEarlier)
		}
		if got := Fresh(opened, day, ranAt.Add(c.later)); got.Met != c.want {
			t.Errorf("%+v: %+v", c, got)
		}
	}
	for text, want := range map[string]time.Duration{"7d": 7 * day, "90m": 90 * time.Minute, "7": 0, "0d": 0, "-1h": 0, "d": 0, "999999d": 0} {
		if got, err := ParseAge(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestAgainst(t *testing.T) {
	for change, met := range map[string]bool{
		"pass pass": true, "pass info": true, "major minor": true, "major pass": true, "major skip": true, "skip warn": true,
		"pass warn": false, "warn minor": false, "minor major": false, "skip minor": false,
	} {
		from, to, _ := strings.Cut(change, " ")
		delta, err := Against(statementOf("net.tls="+from), statementOf("net.tls="+to))
		if err != nil || delta.Gate().Met != met {
			t.Errorf("%s: got %+v, %v", change, delta, err)
		}
	}
	other := statementOf()
	other.Predicate.Target.Endpoint += "/v2"
	if _, err := Against(other, statementOf()); err == nil {
		t.Error("statements about two servers were compared")
	}
}

func TestAnExemptionExpiresByTodaysDate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy.json")
	text := `{"version":1,"name":"p","max_fail":0,"min_category_score":{"protocol":60},"exemptions":[{"check":"protocol.origin","reason":"proxied","expires":"2026-12-10"}]}`
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	policy, err := gate.LoadPolicy(path)
	if err != nil {
		t.Fatal(err)
	}
	for days, want := range map[int]string{9: "", 10: "policy:max_fail policy:exemption"} {
		if got := missedNames(Policy(policy, *ReportOf(statementOf("protocol.origin=major")), ranAt.AddDate(0, 0, days))); got != want {
			t.Errorf("after %d days it misses %q, want %q", days, got, want)
		}
	}
}
