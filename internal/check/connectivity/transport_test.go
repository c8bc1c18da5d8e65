package connectivity_test

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
)

var deployed = ct.Rigs(ct.Public, ct.Secure, openOnPurpose)

// usualPorts stands in for ports 443 and 80 with listeners of the test's own. Every other port is closed.
type usualPorts struct {
	wire.Network
	listeners map[string]string
}

func (n usualPorts) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if _, port, _ := net.SplitHostPort(address); n.listeners[port] != "" {
		return n.Network.DialContext(ctx, network, n.listeners[port])
	}
	return nil, &net.OpError{Op: "dial", Net: network, Err: syscall.ECONNREFUSED}
}

func onPort80(handler http.Handler) func(*ct.Rig) {
	return ct.Rigs(deployed, func(r *ct.Rig) {
		listeners := map[string]string{"443": r.Target.URL.Host}
		if handler != nil {
			plain := httptest.NewServer(handler)
			r.T.Cleanup(plain.Close)
			listeners["80"] = plain.Listener.Addr().String()
		}
		r.Env.Network, r.Target.URL.Host, r.Host = usualPorts{r.Env.Network, listeners}, r.Host, ""
	})
}

var askingForToken = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	w.WriteHeader(http.StatusUnauthorized)
})

// hiddenHeader drops a header that is set behind it, just before the response goes out.
type hiddenHeader struct {
	http.ResponseWriter
	name string
}

func (w hiddenHeader) WriteHeader(status int) {
	w.ResponseWriter.Header().Del(w.name)
	w.ResponseWriter.WriteHeader(status)
}

func (w hiddenHeader) Unwrap() http.ResponseWriter { return w.ResponseWriter }

var noHSTS = fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
	next.ServeHTTP(hiddenHeader{w, "Strict-Transport-Security"}, r)
	w.Header().Del("Strict-Transport-Security")
})

// redirecting sends each request for the endpoint once to where place says, unless that is nowhere.
func redirecting(place func(*http.Request) string) fake.Option {
	return fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Path == fake.StreamablePath && r.URL.RawQuery == "" && place(r) != "" {
			next = http.RedirectHandler(place(r), http.StatusTemporaryRedirect)
		}
		next.ServeHTTP(w, r)
	})
}

func withSessionIn(key string) fake.Option {
	return redirecting(func(r *http.Request) string {
		return strings.TrimSuffix("/mcp?"+key+"="+r.Header.Get("Mcp-Session-Id"), "/mcp?"+key+"=")
	})
}

var sameOrigin = redirecting(func(*http.Request) string { return "/mcp?region=eu" })

var _ = ct.Add(
	ct.Case{
		ID: "net.tls.legacy", Want: "major", Detail: "TLS 1.1", GoodRig: ct.Secure,
		BadRig: ct.Rigs(ct.Secure, func(r *ct.Rig) { r.TLS.MinVersion = tls.VersionTLS10 }),
	},
	ct.Case{ID: "net.plain_http", Name: "asks for a token", Want: "minor", BadRig: onPort80(askingForToken), GoodRig: onPort80(nil)},
	ct.Case{
		ID: "net.plain_http", Name: "serves", Want: "warn", BadRig: onPort80(fake.New().Handler()),
		GoodRig: onPort80(http.RedirectHandler("https://mcp.shelf.example/mcp", http.StatusMovedPermanently)),
	},
	ct.Case{ID: "net.hsts", Want: "warn", Bad: noHSTS, BadRig: deployed, Good: noHSTS, GoodRig: ct.Secure},
	ct.Case{
		ID: "net.transport", Want: "warn", On: []ct.Setup{ct.SSE},
		BadRig:  func(r *ct.Rig) { r.Target.Settings.Posture.Disable = nil },
		GoodRig: func(r *ct.Rig) { r.Target.Settings.Posture.Disable, r.Target.URL.Path = nil, fake.StreamablePath },
	},
	ct.Case{
		ID: "net.redirect", Want: "warn", Detail: "https://moved.example/mcp", Incomplete: true, Also: []string{"discovery.first_contact"},
		Bad: redirecting(func(*http.Request) string { return "https://moved.example/mcp" }),
	},
	ct.Case{ID: "net.redirect", Name: "same origin", Want: "warn", Bad: sameOrigin},
	ct.Case{
		ID: "net.redirect", Name: "downgrade", Want: "major", Incomplete: true, Also: []string{"discovery.first_contact"}, BadRig: ct.Secure,
		Bad: redirecting(func(r *http.Request) string { return "http://" + r.Host + "/mcp/" }),
	},
	ct.Case{ID: "net.session_in_url", Name: "by name", Want: "major", Bad: withSessionIn("sessionId"), Good: sameOrigin, GoodRig: func(r *ct.Rig) { r.Target.Settings.Posture.Disable = []string{"net.redirect"} }},
	ct.Case{ID: "net.session_in_url", Name: "by value", Want: "major", Bad: withSessionIn("s"), Good: sameOrigin, GoodRig: func(r *ct.Rig) { r.Target.Settings.Posture.Disable = []string{"net.redirect"} }},
)
