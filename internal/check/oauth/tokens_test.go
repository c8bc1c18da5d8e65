package oauth_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
)

const foreignToken = "foreign-token-7be04a19c3d5"

func given(text string) target.Value { return target.Value{Text: text, From: "the test"} }

func asClient(r *ct.Rig) {
	r.Target.Credentials.Client = target.Client{ID: given(fake.ClientID), Secret: given(fake.ClientSecret)}
}

func client(change func(*target.Client)) func(*ct.Rig) {
	return ct.Rigs(asClient, func(r *ct.Rig) { change(&r.Target.Credentials.Client) })
}

func foreign(change func(*target.ForeignTokens)) func(*ct.Rig) {
	return ct.Rigs(loggedIn, func(r *ct.Rig) { change(&r.Target.Credentials.Foreign) })
}

func granting(members string) fake.Option {
	return fake.With(protected, func(s *fake.Server) { s.OAuth.Grant = fake.JSON(members) })
}

// admitting protects the server, but lets through the requests that match.
func admitting(matches func(*http.Request) bool) fake.Option {
	return fake.With(fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if matches(r) {
			r.Header.Set("Authorization", "Bearer "+token)
		}
		next.ServeHTTP(w, r)
	}), protected)
}

func hasForeignToken(r *http.Request) bool {
	return r.Header.Get("Authorization") == "Bearer "+foreignToken
}

func inSession(method string) func(*http.Request) bool {
	return func(r *http.Request) bool {
		return r.Method == method && (r.Header.Get("Mcp-Session-Id") != "" || r.URL.RawQuery != "" && !r.URL.Query().Has("access_token"))
	}
}

// refusingWith gives another status to a request whose token is refused.
func refusingWith(instead int) fake.Option {
	return rewriting(func(r *http.Request, _ http.Header, status int) int {
		if status == 401 && r.Header.Get("Authorization") != "" {
			return instead
		}
		return status
	})
}

// bindingSessions refuses a session to any other token than the first that used it.
func bindingSessions(s *fake.Server) {
	var owners sync.Map
	fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if id, sent := r.Header.Get("Mcp-Session-Id"), r.Header.Get("Authorization"); id != "" && sent != "" {
			if owner, _ := owners.LoadOrStore(id, sent); owner != sent {
				next = page(403, "text/plain", "not your session")
			}
		}
		next.ServeHTTP(w, r)
	})(s)
}

func sessionIDs(next func(count int64) string) fake.Option {
	return func(s *fake.Server) {
		var count atomic.Int64
		s.NewSessionID = func() string { return next(count.Add(1)) }
	}
}

// noted declares the case of a check that only describes the run.
func noted(id, detail string, server fake.Option, rig func(*ct.Rig)) ct.Case {
	return ct.Case{ID: id, Want: "info", Detail: detail, Bad: server, BadRig: rig, Good: server, GoodRig: rig}
}

var (
	withKey = func(r *ct.Rig) {
		r.Target.Credentials.Headers = []target.Value{{Name: "X-API-Key", Text: token, From: "the test"}}
	}
	withPassword = func(r *ct.Rig) { r.Target.Credentials.Basic = given("reader:" + token) }
	takingKey    = admitting(func(r *http.Request) bool { return r.Header.Get("X-API-Key") == token })
	takingBasic  = admitting(func(r *http.Request) bool { _, password, _ := r.BasicAuth(); return password == token })

	wrongAudience = foreign(func(f *target.ForeignTokens) { f.WrongAudience = given(foreignToken) })
	expired       = foreign(func(f *target.ForeignTokens) { f.Expired = given(foreignToken) })
	otherUser     = foreign(func(f *target.ForeignTokens) { f.OtherUser = given(foreignToken) })
	realInQuery   = ct.Rigs(loggedIn, func(r *ct.Rig) { r.Target.Settings.Posture.TokenInQuery = true })
	ownTokenURL   = ct.Rigs(asClient, func(r *ct.Rig) { r.Target.Credentials.Client.TokenURL = "http://" + r.Target.URL.Host + fake.TokenPath })

	readingQuery = fake.With(fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if sent := r.URL.Query().Get("access_token"); sent != "" {
			r.Header.Set("Authorization", "Bearer "+sent)
		}
		next.ServeHTTP(w, r)
	}), protected)
	streaming = fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if inSession("GET")(r) && r.Header.Get("Authorization") == "" {
			next = page(200, "text/event-stream", "")
		}
		next.ServeHTTP(w, r)
	})
)

// inside declares cases that need the user's credentials, which default to a token for the correct protected server.
func inside(cases ...ct.Case) bool {
	for _, c := range cases {
		if c.Good == nil {
			c.Good = protected
		}
		if c.BadRig == nil {
			c.BadRig = loggedIn
		}
		if c.GoodRig == nil {
			c.GoodRig = c.BadRig
		}
		// The later phases have no part in these cases, and take most of the time.
		early := func(r *ct.Rig) {
			r.Target.Settings.Phases = []settings.Phase{settings.Net, settings.Discovery, settings.Auth}
		}
		if !strings.HasPrefix(c.ID, "resilience.") {
			c.BadRig, c.GoodRig = ct.Rigs(c.BadRig, early), ct.Rigs(c.GoodRig, early)
		}
		ct.Add(c)
	}
	return true
}

var _ = inside(
	ct.Case{ID: "discovery.creds_unused", Want: "warn"},
	ct.Case{ID: "auth.rejects_garbage", Name: "500", Want: "minor", Bad: fake.With(refusingWith(500), protected), On: everyHTTP[:3]},
	ct.Case{ID: "auth.rejects_garbage", Name: "403", Want: "minor", Bad: fake.With(refusingWith(403), protected)},
	ct.Case{ID: "auth.rejects_garbage", Name: "307", Want: "minor", Bad: fake.With(refusingWith(307), protected)},
	ct.Case{ID: "auth.rejects_garbage", Name: "200 with text", Want: "minor", Bad: fake.With(refusingWith(200), protected)},
	ct.Case{ID: "auth.rejects_garbage", Name: "403, fixed key", Want: "warn", Also: []string{"discovery.prm"}, Bad: fake.With(refusingWith(403), static)},
	ct.Case{
		ID: "auth.rejects_garbage", Name: "any key", Want: "critical", BadRig: withKey, Good: takingKey,
		Bad: admitting(func(r *http.Request) bool { return r.Header.Get("X-API-Key") != "" }),
	},
	ct.Case{
		ID: "auth.rejects_garbage", Name: "any password", Want: "critical", BadRig: withPassword, Good: takingBasic,
		Bad: admitting(func(r *http.Request) bool { _, _, ok := r.BasicAuth(); return ok }),
	},
	ct.Case{ID: "auth.rejects_expired", Want: "critical", Bad: admitting(hasForeignToken), BadRig: expired},
	ct.Case{ID: "auth.wrong_audience", Want: "critical", Bad: admitting(hasForeignToken), BadRig: wrongAudience, On: everyHTTP},
	ct.Case{ID: "auth.token_in_query", Name: "made up", Want: "warn", Bad: readingQuery, On: everyHTTP},
	ct.Case{ID: "auth.token_in_query", Name: "real", Want: "major", Bad: readingQuery, BadRig: realInQuery, On: everyHTTP},

	ct.Case{ID: "auth.session_binding", Name: "POST", Want: "critical", Bad: admitting(inSession("POST")), On: []ct.Setup{ct.HTTP, ct.DualHTTP, ct.SSE}},
	ct.Case{ID: "auth.session_binding", Name: "GET", Want: "major", Detail: "stream", Bad: fake.With(streaming, protected)},
	ct.Case{ID: "auth.session_binding", Name: "DELETE", Want: "major", Detail: "ended", Bad: admitting(inSession("DELETE"))},
	ct.Case{
		ID: "auth.session_binding", Name: "other user", Want: "major", Detail: "another user", BadRig: otherUser,
		Bad: admitting(hasForeignToken), Good: fake.With(bindingSessions, admitting(hasForeignToken)),
	},

	noted("auth.mode", "client-credentials", protected, asClient),
	noted("auth.source.token", "the test", protected, loggedIn),
	noted("auth.source.header", "X-API-Key", takingKey, withKey),
	noted("auth.source.basic", "the test", takingBasic, withPassword),
	noted("auth.source.client_id", "the test", protected, asClient),
	noted("auth.source.client_secret", "the test", protected, asClient),
	noted("discovery.override", "/token", protected, ownTokenURL),
	ct.Case{
		ID: "discovery.override.build", Want: "major", Incomplete: true, Bad: protected, GoodRig: ownTokenURL,
		BadRig: client(func(c *target.Client) { c.TokenURL = "http://login.example/token" }),
	},
	ct.Case{
		ID: "auth.registration", Want: "critical", Detail: "invalid_client", Incomplete: true, Bad: protected,
		BadRig: client(func(c *target.Client) { c.Secret = given("not-the-secret") }), GoodRig: client(func(c *target.Client) { c.AuthMethod = target.SecretPost }),
	},
	ct.Case{
		ID: "auth.token", Name: "refused grant", Want: "critical", Detail: "invalid_target", Incomplete: true, Bad: protected, On: everyHTTP,
		BadRig: client(func(c *target.Client) { c.Resource = "https://elsewhere.example" }), GoodRig: asClient,
	},
	ct.Case{
		ID: "auth.token", Name: "false issuer", Want: "critical", Detail: "not trusted", Incomplete: true, Also: []string{"discovery.as.issuer"},
		Bad: issuer(`{"issuer": "https://bank.example"}`), BadRig: asClient,
	},
	ct.Case{ID: "auth.token.type", Want: "warn", Bad: granting(`{"token_type": "mac"}`), Good: granting(`{"token_type": "bearer"}`), BadRig: asClient},
	ct.Case{ID: "auth.token.expiry", Name: "none", Want: "warn", Bad: granting(`{"expires_in": null}`), BadRig: asClient},
	ct.Case{ID: "auth.token.expiry", Name: "short", Want: "warn", Bad: granting(`{"expires_in": 30}`), Good: granting(`{"expires_in": 90}`), BadRig: asClient},
	ct.Case{ID: "auth.token.scope", Want: "warn", Bad: granting(`{"scope": "profile"}`), Good: granting(`{"scope": null}`), BadRig: asClient},
	ct.Case{ID: "resilience.token_refresh", Want: "major", Detail: "HTTP 403", Bad: fake.With(bindingSessions, protected), Good: granting(`{"refresh_token": "refresh-5d1e9c07b2a4"}`), BadRig: asClient},
)

var _ = ct.Add(
	ct.Case{ID: "auth.session_entropy", Name: "short", Want: "major", Detail: "at most", Bad: sessionIDs(func(int64) string { return rand.Text()[:9] })},
	ct.Case{
		ID: "auth.session_entropy", Name: "counter", Want: "major", Detail: "counter", On: []ct.Setup{ct.HTTP, ct.DualHTTP},
		Bad:  sessionIDs(func(n int64) string { return fmt.Sprintf("session-of-the-shelf-%d", n) }),
		Good: sessionIDs(func(int64) string { return "session-of-the-shelf-" + strings.ToLower(rand.Text()) }),
	},
)
