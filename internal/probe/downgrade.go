package probe

import (
	"context"
	"crypto/tls"
	"net/url"
	"slices"
	"time"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

// asideLimit bounds a probe that may rightly get no answer, such as one of a port behind a firewall.
const asideLimit = 3 * time.Second

// tryOldTLS offers an origin nothing newer than TLS 1.1, once, while the run goes on.
func (r *run) tryOldTLS(origin *url.URL) {
	if origin == nil || origin.Scheme != "https" || r.settings.Posture.NoTLSProbe || !r.settings.Selects(settings.Net) {
		return
	}
	seen := record.TLS{Address: wire.HostPort(origin)}
	if _, tried := r.oauth.oldTLS.LoadOrStore(seen.Address, true); tried {
		return
	}
	event := r.add(&record.Event{Kind: record.Note, Label: record.Label(record.OldTLSFact)})
	r.oauth.aside.Go(func() {
		ctx, cancel := context.WithTimeout(r.ctx, asideLimit)
		defer cancel()
		conn, err := r.http.DialContext(ctx, "tcp", seen.Address)
		if seen.Inconclusive = err != nil; err == nil {
			secured := tls.Client(conn, oldTLSConfig(origin.Hostname()))
			if err = secured.HandshakeContext(ctx); err == nil {
				seen.Version = tls.VersionName(secured.ConnectionState().Version)
			}
			seen.Inconclusive = err != nil && ctx.Err() != nil
			_ = conn.Close()
		}
		if err != nil {
			seen.Error = err.Error()
		}
		record.OldTLSFact.Set(&event.Facts, seen)
	})
}

func oldTLSConfig(host string) *tls.Config {
	//nolint:gosec // the handshake is the probe, and nothing is sent over it
	config := &tls.Config{MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS11, ServerName: host, InsecureSkipVerify: true}
	for _, suite := range slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites()) {
		config.CipherSuites = append(config.CipherSuites, suite.ID)
	}
	return config
}

// tryPlainHTTP asks for the endpoint on port 80. Beside any port but 443, that would be some other service.
func (r *run) tryPlainHTTP() {
	endpoint := r.target.URL
	if port := endpoint.Port(); port != "" && port != "443" || !r.settings.Selects(settings.Net) {
		return
	}
	plain := url.URL{Scheme: "http", Host: endpoint.Host[:len(endpoint.Host)-len(endpoint.Port())], Path: endpoint.Path}
	if endpoint.Port() != "" {
		plain.Host += "80"
	}
	r.oauth.aside.Go(func() {
		r.exchange(r.within(asideLimit), record.PlainHTTP, r.plainGet(plain.String()), r.http.Fetch).Phase = settings.Net
	})
}
