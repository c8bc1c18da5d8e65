package gateway

import (
	"crypto/ed25519"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sigstore/sigstore/pkg/cryptoutils"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/passmcp/passmcp-action/internal/evidence/sign"
	"github.com/passmcp/passmcp-action/internal/judge/rubric"
	"github.com/passmcp/passmcp-action/runner/attestation"
	"github.com/passmcp/passmcp-action/runner/result"
)

const endpoint = "https://shop.example/mcp"

// ranAt is shortly before the stored samples were made.
var ranAt = time.Date(2026, 12, 25, 8, 0, 0, 0, time.UTC)

type rig struct {
	client
	*Processor
	dir  string
	days atomic.Int64
}

func keyOf(owner string) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed([]byte(strings.Repeat(owner, ed25519.SeedSize)[:ed25519.SeedSize]))
}

func newRig(t *testing.T) *rig {
	r := &rig{dir: t.TempDir()}
	r.Processor = &Processor{
		ConfigPath: filepath.Join(r.dir, "gateway.json"), MaxBytes: 1 << 20, Log: slog.New(slog.DiscardHandler),
		Now: func() time.Time { return ranAt.AddDate(0, 0, 1+int(r.days.Load())) },
	}
	r.client = connect(t, r.Processor)
	r.write("ann.pub", must(cryptoutils.MarshalPublicKeyToPEM(keyOf("ann").Public())))
	return r
}

func (r *rig) write(name string, content []byte) {
	if err := os.WriteFile(filepath.Join(r.dir, name), content, 0o600); err != nil {
		r.t.Fatal(err)
	}
}

// attest writes NAME.json. No signer leaves it unsigned.
func (r *rig) attest(name, signer string, change func(*result.Report)) {
	report := &result.Report{
		Passmcp: result.Instrument{Version: "1.0.0"}, Started: ranAt, Complete: true, Target: result.Target{Transport: "http", Endpoint: endpoint},
		Phases: []result.Phase{{Name: "net", Findings: []result.Finding{{ID: "net.tls", Phase: "net", Status: result.Pass}}}},
	}
	if change != nil {
		change(report)
	}
	content := must(json.Marshal(attestation.FromReport(report)))
	if signer != "" {
		key := must(cryptoutils.MarshalPrivateKeyToPEM(keyOf(signer)))
		content = must(must(sign.WithKey(string(key), os.Getenv)).Statement(r.t.Context(), content))
	}
	r.write(name+".json", content)
}

func failing(report *result.Report) {
	report.Phases[0].Findings[0].Status, report.Phases[0].Findings[0].Severity = result.Fail, result.Minor
}

func (r *rig) load(config string) error {
	r.write("gateway.json", []byte(config))
	return r.Load(r.t.Context())
}

// configure names each backend's own file, with ann as the signer.
func (r *rig) configure(policy string, backends ...string) {
	r.t.Helper()
	var targets []string
	for _, name := range backends {
		targets = append(targets, `"`+name+`": {"attestation": "`+name+`.json", "endpoint": "`+endpoint+`"}`)
	}
	if err := r.load(`{"signer": {"key": "ann.pub"}, "passthroughMethods": ["ping"], "policy": {` + policy + `}, "targets": {` + strings.Join(targets, ",") + `}}`); err != nil {
		r.t.Fatal(err)
	}
}

// expect demands a pass, or else a denial that holds the reason.
func (r *rig) expect(reason string, backends ...string) answer {
	r.t.Helper()
	got, err := r.call("CheckRequest", "tools/call", backends...)
	passed := got.Pass != nil && got.Error == nil
	denied := got.Pass == nil && got.Error != nil && got.Error.Code == 1 && strings.Contains(got.Error.Reason, reason)
	if err != nil || reason == "" && !passed || reason != "" && !denied {
		r.t.Errorf("%v: got %+v, %+v and %v, want %q", backends, got, got.Error, err, reason)
	}
	return got
}

func TestOnlyAWellAttestedBackendPasses(t *testing.T) {
	r := newRig(t)
	r.attest("good", "ann", nil)
	r.attest("forged", "eve", nil)
	r.attest("unsigned", "", nil)
	r.attest("failing", "ann", failing)
	r.attest("other", "ann", func(report *result.Report) { report.Target.Endpoint += "/v2" })
	r.attest("incomplete", "ann", func(report *result.Report) { report.Complete = false })
	r.attest("partial", "ann", func(report *result.Report) { report.LeftOut = []string{"the auth phase"} })
	r.attest("idle", "ann", func(report *result.Report) { report.Mode, report.Score.Rubric = "check", rubric.Name })
	r.attest("working", "ann", func(report *result.Report) {
		report.Mode, report.Score.Rubric, report.Execution.Exercised = "check", rubric.Name, []string{"search"}
	})
	r.configure("", "idle", "working", "good", "forged", "unsigned", "failing", "other", "incomplete", "partial", "missing")

	if got := r.expect("", "good").Metadata["passmcp"]["good"]; got["score"] != 100.0 || got["grade"] != "A" {
		t.Errorf("the metadata is %v", got)
	}
	for name, reason := range map[string]string{
		"idle": "full-run", "working": "",
		"forged": "does not verify", "unsigned": "does not verify", "failing": "max-fail", "other": "endpoint", "incomplete": "complete",
		"partial": "full-run", "missing": "is missing", "unknown": "has no attestation",
	} {
		r.expect(reason, name)
		r.expect(reason, "good", name)
	}
	r.expect("names no backend")
	if got, err := r.call("CheckRequest", "ping", "forged"); err != nil || got.Pass == nil {
		t.Errorf("a passthrough method: got %+v, %v", got, err)
	}
	for name, passes := range map[string]bool{"good": true, "forged": false} {
		if got, err := r.call("CheckResponse", "completion/complete", name); err != nil || (got.Pass != nil) != passes || (got.Error == nil) != passes || got.Metadata != nil {
			t.Errorf("the response of %s: got %+v, %v", name, got, err)
		}
	}
	r.days.Store(7)
	r.expect("stale", "good")
}

func TestAPolicyReplacesTheRefusalOfAnyFailure(t *testing.T) {
	r := newRig(t)
	r.attest("shop", "ann", failing) // it scores 85
	for policy, reason := range map[string]string{
		`"minScore": 85`: "", `"minScore": 86`: "min-score", `"denyFailIn": ["auth"]`: "", `"denyFailIn": ["auth", "net"]`: "no-fail-in:net",
		`"minScore": 0, "maxAge": "1h"`: "stale",
	} {
		r.configure(policy, "shop")
		r.expect(reason, "shop")
	}
	r.configure(`"requireAttestation": false`, "missing")
	r.expect("", "unknown")
	r.expect("is missing", "missing")
}

func TestABadConfigClosesTheGateway(t *testing.T) {
	r := newRig(t)
	r.attest("shop", "ann", nil)
	const shop = `"targets": {"shop": {"attestation": "shop.json", "endpoint": "` + endpoint + `"}}`
	for want, config := range map[string]string{
		"not JSON":             `{`,
		"no backend":           `{}`,
		"reads version 1":      `{"version": 2}`,
		"no signer is named":   `{` + shop + `}`,
		"read the public key":  `{"signer": {"key": "lost.pub"}, ` + shop + `}`,
		`unknown key "maxAgo"`: `{"policy": {"maxAgo": "1d"}, ` + shop + `}`,
		`"catalogue" is not`:   `{"policy": {"denyFailIn": ["catalogue"]}, ` + shop + `}`,
		"not an age":           `{"policy": {"maxAge": "7"}, ` + shop + `}`,
		"names no endpoint":    `{"targets": {"shop": {"attestation": "shop.json"}}}`,
		"nor an https URL":     `{"targets": {"shop": {"attestation": "http://127.0.0.1/shop.json"}}}`,
	} {
		r.configure("", "shop")
		r.expect("", "shop")
		if err := r.load(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if _, err := r.call("CheckRequest", "tools/call", "shop"); status.Code(err) != codes.Unavailable {
			t.Errorf("after %q: got %v", want, err)
		}
	}
}

func TestAnAttestationAtAURL(t *testing.T) {
	r := newRig(t)
	r.attest("shop", "", nil)
	files := httptest.NewTLSServer(http.FileServer(http.Dir(r.dir)))
	defer files.Close()
	r.Client = files.Client()
	for _, c := range []struct {
		file     string
		maxBytes int64
		reason   string
	}{{"shop.json", 1 << 20, ""}, {"shop.json", 100, "is missing"}, {"lost.json", 1 << 20, "is missing"}} {
		r.MaxBytes = c.maxBytes
		if err := r.load(`{"policy": {"allowUnsigned": true}, "targets": {"shop": {"attestation": "` + files.URL + "/" + c.file + `", "endpoint": "` + endpoint + `"}}}`); err != nil {
			t.Fatal(err)
		}
		r.expect(c.reason, "shop")
	}
}

func TestTheStoredConfigOpens(t *testing.T) {
	r := newRig(t)
	r.ConfigPath = "../../../testdata/stored/attestation/gateway.json"
	if err := r.Load(t.Context()); err != nil {
		t.Fatal(err)
	}
	r.expect("", "by-key", "keyless")
}

func TestAMalformedRequestIsAnError(t *testing.T) {
	for _, message := range []string{"\x0a\x05ab", "\x08\x01", "\xff"} {
		if _, _, err := parseRequest([]byte(message)); err == nil {
			t.Errorf("%q was read", message)
		}
	}
}
