package replay_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/internal/check/checktest"
	"github.com/passmcp/passmcp-action/internal/evidence/replay"
	"github.com/passmcp/passmcp-action/internal/judge"
	"github.com/passmcp/passmcp-action/internal/report/folder"
	"github.com/passmcp/passmcp-action/runner/attestation"
	"github.com/passmcp/passmcp-action/runner/result"
)

func stored(t *testing.T, ndjson []byte) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, folder.Record), ndjson, 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestADamagedRecordIsRefused(t *testing.T) {
	whole := checktest.Start(t, checktest.HTTP, nil).Probe().NDJSON
	lines := bytes.SplitAfter(whole, []byte("\n"))
	swapped := slices.Clone(lines)
	swapped[3], swapped[4] = swapped[4], swapped[3]
	for want, ndjson := range map[string][]byte{
		"line 1":                 nil,
		"unexpected end":         whole[:len(whole)-9],
		"its first line says":    bytes.Join(lines[:9], nil),
		"has seq 4, expected 3":  bytes.Join(swapped, nil),
		"upgrade passmcp":        bytes.Replace(whole, []byte(`"version":2`), []byte(`"version":99`), 1),
		"each of the nine phase": bytes.Replace(whole, []byte(`{"phase":{"phase":"protocol"`), []byte(`{"other":{"phase":"protocol"`), 1),
		"not in the record":      bytes.Replace(whole, []byte(`"opening":`), []byte(`"opening":9999`), 1),
	} {
		_, err := replay.Bytes(ndjson)
		wantError(t, err, want)
	}
}

func TestAStatementIsHeldToItsRecord(t *testing.T) {
	r := checktest.Start(t, checktest.HTTP, nil).Probe()
	report, dir := judge.Of(r), stored(t, r.NDJSON)
	replayed, err := replay.Evidence(attestation.FromReport(report), dir)
	if err != nil {
		t.Fatal(err)
	}
	if notes := replayed.Notes(); len(notes) != 1 || !strings.Contains(notes[0], "execution.tools") || strings.Contains(notes[0], "net.tcp") {
		t.Errorf("the notes are %q, want one that names the verdicts on withheld content", notes)
	}

	first := attestation.FromReport(report).Predicate.Verdicts[0].ID
	for want, forge := range map[string]func(*attestation.Predicate){
		first + ": stated warn":       func(p *attestation.Predicate) { p.Verdicts[0].Status = result.Warn },
		first + ": stated no verdict": func(p *attestation.Predicate) { p.Verdicts = p.Verdicts[1:] },
		"score: stated 1 ":            func(p *attestation.Predicate) { p.Score.Total = 1 },
		"ranAt: stated":               func(p *attestation.Predicate) { p.RanAt = p.RanAt.AddDate(0, 0, 1) },
		"target: stated":              func(p *attestation.Predicate) { p.Target.Endpoint += "/other" },
		"origin: stated":              func(p *attestation.Predicate) { p.Origin.Commit = "abc" },
		"catalogSha256: stated":       func(p *attestation.Predicate) { p.Evidence.CatalogSHA256 = "00" },
		"names no record":             func(p *attestation.Predicate) { p.Evidence.RecordSHA256 = "" },
		"verify with that version":    func(p *attestation.Predicate) { p.Instrument.Version, p.Verdicts = "0.1.0", p.Verdicts[1:] },
	} {
		s := attestation.FromReport(report)
		forge(&s.Predicate)
		_, err := replay.Evidence(s, dir)
		wantError(t, err, want)
	}

	random := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		changed := bytes.Clone(r.NDJSON)
		changed[random.IntN(len(changed))] ^= byte(1 + random.IntN(255))
		_, err := replay.Evidence(attestation.FromReport(report), stored(t, changed))
		wantError(t, err, "it was changed")
	}
}

func TestAnotherVersionsRecordSaysSo(t *testing.T) {
	ndjson, err := os.ReadFile("../../../testdata/stored/attestation/telemetry.ndjson")
	if err != nil {
		t.Fatal(err)
	}
	replayed, err := replay.Bytes(bytes.Replace(ndjson, []byte("0.0.0-dev"), []byte("0.1.0"), 1))
	if err != nil {
		t.Fatal(err)
	}
	if notes := replayed.Notes(); !replayed.Report.Complete || len(notes) != 1 || !strings.Contains(notes[0], "passmcp 0.1.0 made the record") {
		t.Errorf("the notes are %q, and blocked is %q", notes, replayed.Report.Blocked)
	}
}

func TestTheCatalogueDigestDependsOnTheCatalogueAlone(t *testing.T) {
	r := checktest.Start(t, checktest.HTTP, nil).Probe()
	digest := judge.Of(r).Catalog.SHA256
	if again := checktest.Start(t, checktest.SSE, nil).Report().Catalog.SHA256; digest == "" || again != digest {
		t.Errorf("two runs give %q and %q", digest, again)
	}
	edited, err := replay.Bytes(bytes.ReplaceAll(r.NDJSON, []byte(`"readOnlyHint":true`), []byte(`"readOnlyHint":false`)))
	if err != nil || edited.Report.Catalog.SHA256 == digest {
		t.Errorf("a changed tool leaves the digest as it was; %v", err)
	}
}

func FuzzBytes(f *testing.F) {
	f.Add(checktest.Start(f, checktest.HTTP, nil).Probe().NDJSON)
	f.Fuzz(func(t *testing.T, ndjson []byte) {
		replayed, err := replay.Bytes(ndjson)
		if err == nil && replayed.Report.Complete == (replayed.Report.Score.Grade == "") {
			t.Errorf("complete is %v, and the grade %q", replayed.Report.Complete, replayed.Report.Score.Grade)
		}
	})
}
