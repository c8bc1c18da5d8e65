package oauth_test

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/judge"
	"github.com/passmcp/passmcp-action/runner/result"
)

func segment(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

var (
	jwtClaims   = segment(`{"sub":"reader-4417","aud":"shelf"}`)
	signedJWT   = segment(`{"alg":"ES256","kid":"shelf-key-1"}`) + "." + jwtClaims + "." + segment("the signature of the shelf")
	unsignedJWT = segment(`{"alg":"none","kid":"shelf-key-1"}`) + "." + jwtClaims + "."
	withJWT     = ct.WithToken(signedJWT)
)

func methodOf(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return gjson.GetBytes(body, "method").Str
}

func bearerOf(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// guarding asks for a token on the methods with these prefixes alone. It takes signedJWT too, and on calls also lax.
func guarding(lax string, prefixes ...string) fake.Option {
	return admitting(func(r *http.Request) bool {
		method, isGuarded := methodOf(r), false
		for _, prefix := range prefixes {
			isGuarded = isGuarded || strings.HasPrefix(method, prefix)
		}
		endsSession := r.Method != http.MethodPost && r.URL.Path == fake.StreamablePath
		return !isGuarded && !endsSession || bearerOf(r) == signedJWT || lax != "" && bearerOf(r) == lax && method == "tools/call"
	})
}

// refusingInResults has no login but in its tools, which answer a token that they do not take with an error.
func refusingInResults(takes func(bearer string) bool) fake.Option {
	return fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if sent := gjson.ParseBytes(body); sent.Get("method").Str == "tools/call" && !takes(bearerOf(r)) {
			next = page(200, "application/json", `{"jsonrpc":"2.0","id":`+sent.Get("id").Raw+`,"result":{"isError":true,"content":[{"type":"text","text":"Log in."}]}}`)
		}
		next.ServeHTTP(w, r)
	})
}

var _ = func() bool {
	for id, c := range map[string]struct {
		lax string
		rig func(*ct.Rig)
	}{"auth.rejects_expired": {foreignToken, expired}, "auth.wrong_audience": {foreignToken, wrongAudience}, "auth.rejects_unsigned": {unsignedJWT, withJWT}} {
		taking := func(lax string) fake.Option {
			return refusingInResults(func(sent string) bool { return sent == token || sent == signedJWT || sent == lax })
		}
		onCall := func(name string, bad, good fake.Option, on ...ct.Setup) ct.Case {
			return ct.Case{ID: id, Name: name, Want: "critical", Detail: "tools/call was served", Bad: bad, Good: good, BadRig: c.rig, GoodRig: c.rig, On: on}
		}
		ct.Add(
			onCall("open list", guarding(c.lax, "tools/call"), guarding("", "tools/call"), everyHTTP...),
			onCall("open opening", guarding(c.lax, "tools/"), guarding("", "tools/"), ct.HTTP),
			onCall("refused in the result", taking(c.lax), taking(token), ct.HTTP),
		)
	}
	return true
}()

var (
	verifying = admitting(func(r *http.Request) bool { return bearerOf(r) == signedJWT })
	decoding  = admitting(func(r *http.Request) bool { return strings.Contains(bearerOf(r), "."+jwtClaims+".") })
)

var _ = inside(
	ct.Case{ID: "auth.rejects_unsigned", Want: "critical", Detail: "alg: none", Bad: decoding, Good: verifying, BadRig: withJWT, On: everyHTTP},
	ct.Case{
		ID: "auth.rejects_unsigned", Name: "given as a header", Want: "critical", Bad: decoding, Good: verifying,
		BadRig: func(r *ct.Rig) {
			r.Target.Credentials.Headers = []target.Value{{Name: "Authorization", Text: "Bearer " + signedJWT, From: "the test"}}
		},
	},
	ct.Case{
		ID: "auth.rejects_garbage", Name: "so an unsigned one shows nothing", Want: "critical", NotChecked: []string{"auth.rejects_unsigned"},
		Bad: fake.With(anyToken, protected), Good: verifying, BadRig: withJWT,
	},
	ct.Case{ID: "auth.rejects_garbage", Name: "403 for an unsigned one too", Want: "minor", Bad: fake.With(refusingWith(403), verifying), Good: verifying, BadRig: withJWT},
)

var _ = ct.Add(ct.Case{
	ID: "auth.rejects_garbage", Name: "refused in the result", Want: "critical", Detail: "tools/call was served", BadRig: loggedIn, GoodRig: loggedIn,
	Bad: refusingInResults(func(sent string) bool { return sent != "" }), Good: refusingInResults(func(sent string) bool { return sent == token }),
})

func expectUnchecked(t *testing.T, report *result.Report, ids ...string) {
	t.Helper()
	for _, id := range ids {
		// A run that has stopped has no findings for its later phases.
		if len(ct.Of(report, id)) == 0 && report.Complete {
			t.Errorf("%s has no finding", id)
		}
		for _, f := range ct.Of(report, id) {
			if f.Status != result.Skip || f.NotApplicable {
				t.Errorf("%s got %s (not applicable: %v): %s", id, f.Status, f.NotApplicable, f.Detail)
			}
		}
	}
}

func TestTheUnsignedCopyIsMaskedAndGoesOnlyToTheEndpoint(t *testing.T) {
	t.Parallel()
	var sent atomic.Int64
	echo := fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if w.Header().Set("X-Echo", bearerOf(r)); bearerOf(r) == unsignedJWT {
			if sent.Add(1); r.URL.Path != fake.StreamablePath {
				t.Errorf("it went to %s", r.URL)
			}
		}
		next.ServeHTTP(w, r)
	})
	probed := ct.Start(t, ct.HTTP, fake.With(echo, verifying), withJWT).Probe()
	if sent.Load() == 0 || bytes.Contains(probed.NDJSON, []byte(unsignedJWT[:20])) || bytes.Contains(probed.NDJSON, []byte(jwtClaims)) {
		t.Errorf("it was sent %d times, or is in the record", sent.Load())
	}
	sent.Store(0)
	if ct.Start(t, ct.HTTP, fake.With(echo, verifying), withJWT, ct.Scanning).Probe(); sent.Load() > 0 {
		t.Error("a scan sent it")
	}
}

func TestWhatIsMissingToTryATokenOnACallIsNamed(t *testing.T) {
	t.Parallel()
	report := judge.Of(ct.Start(t, ct.HTTP, guardingCalls, loggedIn).Probe())
	expectUnchecked(t, report, "auth.rejects_expired", "auth.wrong_audience")
	if f := ct.Worst(report, "auth.rejects_expired"); !strings.Contains(f.Detail, "--expired-token-env") || !ct.Worst(report, "auth.rejects_unsigned").NotApplicable {
		t.Errorf("got %+v and %+v", f, ct.Worst(report, "auth.rejects_unsigned"))
	}
	expectUnchecked(t, ct.Start(t, ct.HTTP, nil, expired).Report(), "auth.rejects_expired")
}

func TestARefusalThatDoesNotComeAgainProvesNoGuard(t *testing.T) {
	t.Parallel()
	var refused atomic.Bool
	once := refusingInResults(func(sent string) bool { return sent != "" || refused.Swap(true) })
	report := ct.Start(t, ct.HTTP, once, expired).Report()
	ct.NoDefects(t, report)
	expectUnchecked(t, report, "auth.rejects_garbage", "auth.rejects_expired")
}

func TestEachTokenIsTriedInASessionThatWorks(t *testing.T) {
	t.Parallel()
	var ended sync.Map
	unforgiving := fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		id := r.Header.Get("Mcp-Session-Id")
		if _, isEnded := ended.Load(id); isEnded {
			next = http.NotFoundHandler()
		} else if id != "" && strings.HasPrefix(bearerOf(r), "passmcp-invalid") {
			ended.Store(id, true)
		}
		next.ServeHTTP(w, r)
	})
	report := ct.Start(t, ct.HTTP, fake.With(unforgiving, guarding(foreignToken, "tools/call")), expired).Report()
	if f := ct.Worst(report, "auth.rejects_expired"); f.Severity != result.Critical {
		t.Errorf("got %+v", f)
	}
}
