package protocol_test

import (
	"net/http"
	"strings"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
)

func anyOrigin(s *fake.Server) { s.AnyOrigin = true }

func toBePublic(r *ct.Rig) {
	r.Target.Settings.Posture.Public, r.Target.Settings.Posture.NoLogin = true, true
}

var hostOnly = rewriting(func(r *http.Request) { r.Header.Del("Origin") })

// originMatchingHost is the guard that DNS rebinding defeats.
var originMatchingHost = fake.With(anyOrigin, answering(func(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin != "" && !strings.HasSuffix(origin, "//"+r.Host)
}, status(http.StatusForbidden)))

func withCORS(allowed, exposed string, preflight int) fake.Option {
	return fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Allow-Headers", allowed)
		w.Header().Set("Access-Control-Expose-Headers", exposed)
		if r.Method == http.MethodOptions {
			w.WriteHeader(preflight)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// forPages has to serve a foreign Origin, which is a finding of its own.
func forPages(name, detail string, cors fake.Option) ct.Case {
	return ct.Case{
		ID: "protocol.cors", Name: name, Want: "warn", Detail: detail, Also: []string{"protocol.origin"},
		Bad: fake.With(anyOrigin, cors), BadRig: toBePublic, Good: cors,
	}
}

var _ = ct.Add(
	ct.Case{ID: "protocol.origin", Name: "local", Want: "major", Bad: anyOrigin, On: []ct.Setup{ct.HTTP, ct.StatelessHTTP, ct.DualHTTP, ct.SSE}},
	ct.Case{ID: "protocol.origin", Name: "to-be-public", Want: "warn", Bad: anyOrigin, BadRig: toBePublic},
	ct.Case{ID: "protocol.origin", Name: "host-only", Want: "warn", Detail: "keep web pages out", Bad: hostOnly},
	ct.Case{ID: "protocol.origin", Name: "host-only-with-cors", Want: "major", Bad: fake.With(hostOnly, withCORS("*", "*", http.StatusNoContent))},
	ct.Case{ID: "protocol.host", Want: "major", Bad: originMatchingHost, On: []ct.Setup{ct.HTTP, ct.DualHTTP, ct.SSE}},
	forPages("headers", "does not allow mcp-protocol-version", withCORS("Content-Type, Mcp-Session-Id", "Mcp-Session-Id", http.StatusNoContent)),
	forPages("session", "Expose-Headers", withCORS("*", "", http.StatusNoContent)),
	forPages("preflight", "HTTP 401", withCORS("*", "*", http.StatusUnauthorized)),
)

var _ = ct.Add(ct.Case{
	ID: "protocol.host", Name: "breaks", Want: "skip", Detail: "HTTP 500",
	Bad: fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Host == "passmcp-probe.invalid" {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		next.ServeHTTP(w, r)
	}),
})
