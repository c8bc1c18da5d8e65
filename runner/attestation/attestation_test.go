package attestation

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passmcp/passmcp-action/internal/judge/rubric"
	"github.com/passmcp/passmcp-action/runner/result"
)

func shopReport() *result.Report {
	return &result.Report{
		Passmcp: result.Instrument{Version: "1.0.0", SchemaVersion: 1}, Started: time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC), Complete: true,
		Score:  result.Score{Rubric: rubric.Name},
		Target: result.Target{Transport: "http", Endpoint: "https://mcp.shop.example/mcp"},
		Phases: []result.Phase{
			{Name: "net", Findings: []result.Finding{{ID: "net.tls", Phase: "net", Status: result.Pass}}},
			{Name: "protocol", Findings: []result.Finding{
				{ID: "protocol.unknown_tool", Phase: "protocol", Status: result.Warn, Severity: result.Minor},
				{ID: "protocol.unknown_tool", Phase: "protocol", Status: result.Fail, Severity: result.Major, Evidence: []string{"req#9"}},
				{ID: "protocol.ping", Phase: "protocol", Status: result.Warn, Severity: result.Minor},
			}},
		},
	}
}

func encoded(t testing.TB, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAStatementHasEachChecksWorstVerdict(t *testing.T) {
	s, err := Parse(encoded(t, FromReport(shopReport())))
	if err != nil {
		t.Fatal(err)
	}
	want := []Verdict{
		{ID: "net.tls", Phase: "net", Status: result.Pass},
		{ID: "protocol.ping", Phase: "protocol", Status: result.Warn, Severity: result.Minor},
		{ID: "protocol.unknown_tool", Phase: "protocol", Status: result.Fail, Severity: result.Major, Evidence: []string{"req#9"}},
	}
	if p := s.Predicate; !reflect.DeepEqual(p.Verdicts, want) || p.Counts != (result.Counts{Pass: 1, Warn: 1, Fail: 1}) || p.Score.Total != 70 || p.Score.Grade != "C" {
		t.Errorf("got %+v with %+v", p, p.Score)
	}
	// printf 'http\nhttps://mcp.shop.example/mcp' | sha256sum
	if got := s.Subject[0].Digest["sha256"]; got != "23f78150534ddc5fa34fa9892265eb1938b48c95b9858b361eca605cfd30d6ca" {
		t.Errorf("the subject's digest is %s", got)
	}
}

func TestAnIncompleteRunHasNoScoreNoPassAndFailsInEveryPhase(t *testing.T) {
	report := shopReport()
	report.Complete, report.Blocked, report.Phases[1].Findings = false, "the server died", nil
	s, err := Parse(encoded(t, FromReport(report)))
	if err != nil {
		t.Fatal(err)
	}
	var failedIn []string
	for _, v := range s.Predicate.Verdicts {
		if v.Severity == result.Critical {
			failedIn = append(failedIn, v.Phase)
		}
	}
	if p := s.Predicate; p.Score != nil || p.Counts.Pass != 0 || p.Blocked != report.Blocked || !slices.Equal(failedIn, []string{"net", "protocol"}) {
		t.Errorf("got %+v", p)
	}
}

func TestValidateNamesWhatIsWrong(t *testing.T) {
	for want, spoil := range map[string]func(*Statement, *Predicate){
		"_type is":               func(s *Statement, _ *Predicate) { s.Type += "0" },
		"predicateType is":       func(s *Statement, _ *Predicate) { s.PredicateType = "" },
		"subjectKind is":         func(_ *Statement, p *Predicate) { p.SubjectKind = "a2a-target-descriptor" },
		"2 subjects":             func(s *Statement, _ *Predicate) { s.Subject = append(s.Subject, s.Subject[0]) },
		"subject's name":         func(s *Statement, _ *Predicate) { s.Subject[0].Name += "/" },
		"subject's sha256":       func(_ *Statement, p *Predicate) { p.Target.Transport = "stdio" },
		"subject's sha512":       func(s *Statement, _ *Predicate) { s.Subject[0].Digest["sha512"] = "00" },
		"neither a sha256":       func(s *Statement, _ *Predicate) { s.Subject[0].Digest = map[string]string{"md5": "00"} },
		"no endpoint":            func(_ *Statement, p *Predicate) { p.Target.Endpoint = " " },
		"expected http or stdio": func(_ *Statement, p *Predicate) { p.Target.Transport = "sse" },
		"instrument lacks":       func(_ *Statement, p *Predicate) { p.Instrument.Version = "" },
		"ranAt":                  func(_ *Statement, p *Predicate) { p.RanAt = time.Time{} },
		"checkInventory":         func(_ *Statement, p *Predicate) { p.JudgedAgainst.CheckInventory = "" },
		"names no rubric":        func(_ *Statement, p *Predicate) { p.JudgedAgainst.Rubric = "" },
		"no verdict":             func(_ *Statement, p *Predicate) { p.Verdicts = nil },
		"has no id":              func(_ *Statement, p *Predicate) { p.Verdicts[0].ID = "" },
		"the status of":          func(_ *Statement, p *Predicate) { p.Verdicts[0].Status = "ok" },
		"the severity of":        func(_ *Statement, p *Predicate) { p.Verdicts[2].Severity = "" },
		"several verdicts":       func(_ *Statement, p *Predicate) { p.Verdicts[0].ID = p.Verdicts[2].ID },
		"the counts are":         func(_ *Statement, p *Predicate) { p.Counts.Fail = 0 },
		"expected 0 to 100":      func(_ *Statement, p *Predicate) { p.Score.Total = 101 },
		"the score is 95 (C)":    func(_ *Statement, p *Predicate) { p.Score.Total = 95 },
		"the score is 70 (A)":    func(_ *Statement, p *Predicate) { p.Score.Grade = "A" },
		"categories differ":      func(_ *Statement, p *Predicate) { p.Score.ByCategory["catalog"] = 100 },
		"did not finish":         func(_ *Statement, p *Predicate) { p.Blocked = "it died" },
	} {
		s := FromReport(shopReport())
		spoil(s, &s.Predicate)
		if err := s.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAnotherProgramsStatementMayRepeatIDsAndScoreOtherwise(t *testing.T) {
	s := FromReport(shopReport())
	p := &s.Predicate
	p.JudgedAgainst.Rubric, p.Verdicts[0].ID, p.Score.Total = "1", p.Verdicts[2].ID, 12
	if _, err := Parse([]byte(strings.Replace(string(encoded(t, s)), `"took"`, `"plan":{"os":"linux"},"took"`, 1))); err != nil {
		t.Error(err)
	}
}

func TestAStatementIsScoredByItsOwnRubric(t *testing.T) {
	for name, c := range map[string]struct {
		rubric  string
		finding result.Finding
		total   float64
		grade   string
	}{
		"the first has no cap for a minor failure": {"", result.Finding{ID: "catalog.a", Status: result.Fail, Severity: result.Minor}, 91, "A"},
		"today's has":                    {rubric.Name, result.Finding{ID: "catalog.a", Status: result.Fail, Severity: result.Minor}, 91, "B"},
		"the first goes by the prefix":   {"", result.Finding{ID: "compat.a", Status: result.Warn}, 100, "A"},
		"today's does not":               {rubric.Name, result.Finding{ID: "compat.a", Status: result.Warn}, 97, "A"},
		"today's goes by what is stated": {rubric.Name, result.Finding{ID: "catalog.a", Status: result.Warn, Free: true}, 100, "A"},
	} {
		report := shopReport()
		c.finding.Phase = "catalog"
		report.Score.Rubric, report.Phases[1].Findings = c.rubric, []result.Finding{c.finding}
		s, err := Parse(encoded(t, FromReport(report)))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if score := s.Predicate.Score; score.Total != c.total || score.Grade != c.grade {
			t.Errorf("%s: got %v (%s), want %v (%s)", name, score.Total, score.Grade, c.total, c.grade)
		}
		if s.Predicate.Score.Grade = "F"; s.Validate() == nil {
			t.Errorf("%s: a wrong grade is valid", name)
		}
	}
}

var testKey = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

func signatureOf(payloadType string, payload []byte) []byte {
	return ed25519.Sign(testKey, fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(payloadType), payloadType, len(payload), payload))
}

func envelopeOf(t testing.TB, payloadType string, payload, signature []byte) []byte {
	return encoded(t, map[string]any{"payloadType": payloadType, "payload": payload, "signatures": []any{map[string]any{"sig": signature}}})
}

func TestNoChangedByteVerifies(t *testing.T) {
	payload := encoded(t, FromReport(shopReport()))
	parts := [][]byte{[]byte(PayloadType), payload, signatureOf(PayloadType, payload)}
	verify := func() error {
		_, err := Verify(envelopeOf(t, string(parts[0]), parts[1], parts[2]), testKey.Public())
		return err
	}
	if err := verify(); err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for p, part := range parts {
		for i, was := range part {
			if part[i] ^= byte(1 + random.IntN(255)); verify() == nil {
				t.Errorf("byte %d of part %d was changed to %#x, and it verifies", i, p, part[i])
			}
			part[i] = was
		}
	}
}

func TestVerifyRefusals(t *testing.T) {
	payload := encoded(t, FromReport(shopReport()))
	good, invalid := envelopeOf(t, PayloadType, payload, signatureOf(PayloadType, payload)), []byte(`{}`)
	for want, c := range map[string]struct {
		signed []byte
		key    any
	}{
		"unsigned":          {payload, testKey.Public()},
		"not a bundle":      {good[:len(good)-1], testKey.Public()},
		"payload's type":    {envelopeOf(t, "text/plain", payload, signatureOf("text/plain", payload)), testKey.Public()},
		"_type is":          {envelopeOf(t, PayloadType, invalid, signatureOf(PayloadType, invalid)), testKey.Public()},
		"another key":       {good, ed25519.NewKeyFromSeed([]byte(strings.Repeat("x", ed25519.SeedSize))).Public()},
		"expected an ECDSA": {good, nil},
	} {
		if _, err := Verify(c.signed, c.key); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNeedsOnlyTheStandardLibrary(t *testing.T) {
	modules, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}{{end}}{{end}}", ".").Output()
	if err != nil || len(strings.Fields(string(modules))) > 0 {
		t.Errorf("it needs %s %v", modules, err)
	}
}

func FuzzParse(f *testing.F) {
	stored, err := os.ReadFile("../../testdata/stored/attestation/attestation.json")
	if _, invalid := Parse(stored); err != nil || invalid != nil {
		f.Fatal(err, invalid)
	}
	f.Add(stored)
	f.Add(encoded(f, FromReport(shopReport())))
	f.Add(envelopeOf(f, PayloadType, stored, nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Verify(data, testKey.Public()); err == nil {
			t.Error("what the key never signed verifies")
		}
		if s, err := Parse(data); err == nil {
			if _, err := Parse(encoded(t, s)); err != nil {
				t.Errorf("a valid statement is invalid once written again: %v", err)
			}
		}
	})
}
