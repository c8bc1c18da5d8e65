package oauth_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/judge"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/runner/result"
)

func TestAScanSendsOnlyValidRequestsThatChangeNothing(t *testing.T) {
	t.Parallel()
	passive := strings.Fields(`server/discover initialize notifications/initialized ping tools/list prompts/list resources/list resources/templates/list`)
	var requests atomic.Int64
	witness := fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		sent, isPassive := r.Header.Get("Authorization"), gjson.ValidBytes(body) && slices.Contains(passive, gjson.GetBytes(body, "method").Str)
		if r.Method == http.MethodPost && !isPassive || sent != "" && (sent != "Bearer "+token || r.URL.Path != fake.StreamablePath) || r.Header.Get("Origin")+r.URL.RawQuery != "" ||
			r.Header.Get("Mcp-Session-Id") != "" && sent == "" {
			t.Errorf("the server got %s %s %s with %v", r.Method, r.URL, body, r.Header)
		}
		requests.Add(1)
		next.ServeHTTP(w, r)
	})
	report := ct.Start(t, ct.DualHTTP, fake.With(witness, protected), ct.Scanning, realInQuery, wrongAudience).Report()
	if !report.Complete || len(report.Catalog.Tools) != 1 || requests.Load() < 10 {
		t.Errorf("blocked %q after %d requests", report.Blocked, requests.Load())
	}
}

func TestNoCredentialReachesAnotherOrigin(t *testing.T) {
	t.Parallel()
	var visits atomic.Int64
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if visits.Add(1); r.Method != http.MethodGet || r.Header.Get("Authorization")+r.Header.Get("X-API-Key") != "" {
			t.Errorf("another origin got %s %s with %v", r.Method, r.URL, r.Header)
		}
		http.NotFound(w, r)
	}))
	defer other.Close()
	forwarding := at(fake.TokenPath, http.RedirectHandler(other.URL, http.StatusTemporaryRedirect).ServeHTTP)
	report := ct.Start(t, ct.HTTP, fake.With(forwarding, resource(`{"authorization_servers": ["`+other.URL+`", "ORIGIN"]}`)), asClient, withKey).Report()
	if !strings.Contains(report.Blocked, "HTTP 307") || visits.Load() == 0 {
		t.Errorf("blocked %q after %d visits", report.Blocked, visits.Load())
	}
}

func TestIssuedTokensAreMaskedAndNoRealOneIsPutInAURL(t *testing.T) {
	t.Parallel()
	const refreshToken = "refresh-8e27b5d90c41"
	echo := fake.With(sending("X-Debug", refreshToken), fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if w.Header().Set("X-Echo", r.Header.Get("Authorization")); strings.Contains(r.URL.RawQuery, "issued-") {
			t.Errorf("a real token is in %s", r.URL)
		}
		next.ServeHTTP(w, r)
	}))
	probed := ct.Start(t, ct.HTTP, fake.With(echo, granting(`{"refresh_token": "`+refreshToken+`"}`)), asClient).Probe()
	for _, secret := range []string{"Bearer issued-", refreshToken, fake.ClientSecret} {
		if bytes.Contains(probed.NDJSON, []byte(secret)) {
			t.Errorf("the record holds %s", secret)
		}
	}
	if renewals := probed.Labelled(record.TokenRenewal); len(renewals) != 1 || !strings.Contains(renewals[0].Request.Text, "grant_type=refresh_token") {
		t.Errorf("the renewals are %+v", renewals)
	}
}

func TestAnAliasSelectsOnlyTheFindingsThatCarryIt(t *testing.T) {
	t.Parallel()
	probed := ct.Start(t, ct.HTTP, resource(`{"resource": "ENDPOINT#a"}`), ct.Scanning).Probe()
	for disabled, want := range map[string]result.Status{"MCPP-PRM03": result.Fail, "MCPP-PRM08": result.Skip, "discovery.prm.resource": result.Skip} {
		probed.Settings.Posture.Disable = []string{disabled}
		if got := ct.Worst(judge.Of(probed), "discovery.prm.resource"); got.Status != want {
			t.Errorf("without %s: %+v", disabled, got)
		}
	}
	probed.Settings.Posture.Disable, probed.Settings.Posture.Enable = nil, []string{"MCPP-PRM03"}
	if report := judge.Of(probed); report.Counts.Fail != 0 || !report.Complete {
		t.Errorf("with MCPP-PRM03 alone: %+v, blocked %q", report.Counts, report.Blocked)
	}
}

func TestAServerThatGuardsOnlyItsListsIsCompleteForAScan(t *testing.T) {
	t.Parallel()
	openHandshake := admitting(func(r *http.Request) bool {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		return !bytes.Contains(body, []byte("/list"))
	})
	report := ct.Start(t, ct.HTTP, openHandshake, ct.Scanning).Report()
	if ct.NoDefects(t, report); !report.Complete || ct.Worst(report, "discovery.challenge").Status != result.Pass {
		t.Errorf("blocked %q, %+v", report.Blocked, ct.Worst(report, "discovery.challenge"))
	}
}

func TestATokenIsRenewedBeforeItEnds(t *testing.T) {
	t.Parallel()
	slow := fake.On("initialize", func(_ *fake.Call, next func() fake.Reply) fake.Reply {
		time.Sleep(time.Second)
		return next()
	})
	probed := ct.Start(t, ct.HTTP, fake.With(slow, granting(`{"expires_in": 1}`)), ct.Scanning, asClient).Probe()
	if report := judge.Of(probed); !report.Complete || len(probed.Labelled(record.TokenRenewal)) == 0 {
		t.Errorf("no token was renewed; blocked %q", report.Blocked)
	}
}
