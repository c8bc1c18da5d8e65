package oauth_test

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/judge/rubric"
)

func untilAuth(r *ct.Rig) {
	r.Target.Settings.Phases = []settings.Phase{settings.Net, settings.Discovery, settings.Auth}
}

// intercepting answers the requests that match in the server's place.
func intercepting(matches func(*http.Request) bool, answer http.HandlerFunc) fake.Option {
	return fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if matches(r) {
			next = answer
		}
		next.ServeHTTP(w, r)
	})
}

func TestAnAnswerThatMayBeAGatewaysIsNotChecked(t *testing.T) {
	t.Parallel()
	to := func(path string) func(*http.Request) bool {
		return func(r *http.Request) bool { return r.URL.Path == path }
	}
	bearing := func(prefix string) func(*http.Request) bool {
		return func(r *http.Request) bool { return strings.HasPrefix(bearerOf(r), prefix) }
	}
	registering := func(r *ct.Rig) { r.Target.Credentials.Client = target.Client{Register: true} }
	answers := map[string]http.HandlerFunc{
		"502":   page(502, "text/html", "<h1>No route to 10.2.0.14</h1>"),
		"408":   page(408, "text/plain", "too slow"),
		"reset": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"429": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		},
		// The twin: this one is the server's own, and fails.
		"410": page(410, "text/plain", "gone"),
	}
	for name, c := range map[string]struct {
		matches func(*http.Request) bool
		server  fake.Option
		rig     func(*ct.Rig)
		ids     []string
	}{
		"resource metadata": {to(ownMetadata), protected, loggedIn, []string{"discovery.prm", "discovery.prm.resource"}},
		"server metadata":   {to(fake.ServerMetadataPath), protected, asClient, []string{"discovery.as", "discovery.as.pkce", "auth.token"}},
		"token":             {to(fake.TokenPath), protected, asClient, []string{"auth.token", "auth.registration"}},
		"registration":      {to("/register"), issuer(`{"registration_endpoint": "ORIGIN/register"}`), registering, []string{"auth.registration", "auth.token"}},
		"made-up token":     {bearing("passmcp-invalid"), protected, loggedIn, []string{"auth.rejects_garbage"}},
		"expired token":     {bearing(foreignToken), protected, expired, []string{"auth.rejects_expired"}},
		"token on a call":   {bearing(foreignToken), guardingCalls, wrongAudience, []string{"auth.wrong_audience"}},
		"unsigned token":    {bearing(unsignedJWT), verifying, withJWT, []string{"auth.rejects_unsigned"}},
	} {
		for kind, answer := range answers {
			t.Run(name+" "+kind, func(t *testing.T) {
				t.Parallel()
				report := ct.Start(t, ct.HTTP, fake.With(intercepting(c.matches, answer), c.server), c.rig, untilAuth).Report()
				if kind != "410" {
					ct.NoDefects(t, report)
					expectUnchecked(t, report, c.ids...)
				} else if f := ct.Worst(report, c.ids[0]); !rubric.IsDefect(f) {
					t.Errorf("got %+v", f)
				}
			})
		}
	}
}

func TestAnIssuerWithABadCertificateIsNoPassingFault(t *testing.T) {
	t.Parallel()
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	report := ct.Start(t, ct.HTTP, resource(`{"authorization_servers": ["`+untrusted.URL+`"]}`), ct.Scanning).Report()
	if f := ct.Worst(report, "discovery.as"); !rubric.IsDefect(f) {
		t.Errorf("got %+v", f)
	}
}

func TestAGatewaysAnswerToAStrangerIsNoLogin(t *testing.T) {
	t.Parallel()
	anonymous := func(r *http.Request) bool { return r.URL.Path == fake.StreamablePath && bearerOf(r) == "" }
	report := ct.Start(t, ct.HTTP, intercepting(anonymous, page(502, "text/plain", "bad gateway")), loggedIn, untilAuth).Report()
	expectUnchecked(t, report, "auth.rejects_garbage", "auth.unauthenticated_tools", "discovery.challenge", "discovery.prm")
}

func TestAnErrorThatTheUserGetsTooSaysNothingOfAToken(t *testing.T) {
	t.Parallel()
	broken := page(500, "text/plain", "already initialised")
	var opened atomic.Bool
	// Every opening but the user's first fails, unless it has no token.
	oneClient := func(r *http.Request) bool {
		return methodOf(r) == "initialize" && bearerOf(r) != "" && (bearerOf(r) != token || opened.Swap(true))
	}
	modern := func(r *http.Request) bool { return bearerOf(r) != "" && methodOf(r) == "server/discover" }
	for name, server := range map[string]fake.Option{
		"a second client": fake.With(intercepting(oneClient, broken), intercepting(modern, broken), protected),
		"every token":     fake.With(intercepting(func(r *http.Request) bool { return bearerOf(r) != "" }, broken), protected),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expectUnchecked(t, ct.Start(t, ct.HTTP, server, expired, untilAuth).Report(), "auth.rejects_garbage", "auth.rejects_expired")
		})
	}
}

// neighbour serves the metadata of another endpoint on the origin: its authorization server's, and perhaps its own.
func neighbour(resource string) fake.Option {
	root := http.NotFound
	if resource != "" {
		root = page(200, "application/json", `{"resource": "`+resource+`", "authorization_servers": ["ORIGIN"]}`)
	}
	return fake.With(at(ownMetadata, http.NotFound), at(fake.ResourceMetadataPath, root))
}

func challenging(header string) fake.Option {
	return rewriting(func(_ *http.Request, sent http.Header, status int) int {
		if status == http.StatusUnauthorized {
			sent.Set("WWW-Authenticate", header)
		}
		return status
	})
}

// The authorization server of an endpoint that takes a key is not judged, so these give it a fault.
var (
	noPKCE fake.Option = func(s *fake.Server) { s.OAuth.Server = fake.JSON(`{"code_challenge_methods_supported": null}`) }
	bare               = challenging(`Bearer realm="shelf"`)
)

var _ = outside(
	ct.Case{ID: "discovery.prm", Name: "key beside an issuer", Want: "warn", Bad: fake.With(bare, neighbour(""), takingKey, noPKCE), BadRig: withKey},
	ct.Case{ID: "discovery.prm", Name: "key challenge beside an issuer", Want: "warn", Bad: fake.With(challenging("ApiKey"), neighbour(""), takingKey, noPKCE)},
	ct.Case{ID: "discovery.prm", Name: "bearer key beside an issuer", Want: "warn", Detail: "may be for another", Bad: fake.With(bare, neighbour(""), protected), BadRig: loggedIn},
	ct.Case{ID: "discovery.prm", Name: "key beside a resource", Want: "warn", Detail: "/other", Bad: fake.With(bare, neighbour("ORIGIN/other"), protected, noPKCE)},
	ct.Case{ID: "discovery.prm", Name: "key beside another origin", Want: "warn", Bad: fake.With(bare, neighbour("https://api.example"), takingKey), BadRig: withKey},
	ct.Case{ID: "discovery.prm", Name: "the issuer's own token", Want: "major", Bad: fake.With(bare, neighbour(""), protected), BadRig: asClient},
	ct.Case{ID: "discovery.prm", Name: "a JWT beside an issuer", Want: "major", Bad: fake.With(bare, neighbour(""), verifying), BadRig: withJWT},
	ct.Case{ID: "discovery.prm", Name: "OAuth beside a resource", Want: "major", Bad: fake.With(neighbour("ORIGIN/other"), protected)},
)
