package probe

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"

	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

// probeNet finds out whether the server can be reached, or started.
func (r *run) probeNet() error {
	if r.target.IsStdio() {
		first, err := r.startProcess()
		if err != nil {
			return fmt.Errorf("the server could not be started: %w", err)
		}
		r.spare = first
		return nil
	}
	ctx, cancel := context.WithTimeout(r.ctx, r.settings.Limits.CallTimeout)
	defer cancel()
	r.http.Guard.NamedHosts = r.target.Credentials.Client.NamedHosts()
	if err := r.lookUp(ctx); err != nil {
		return err
	}
	conn, err := r.dial(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if r.target.URL.Scheme != "https" {
		return nil
	}
	if err := r.shakeHands(ctx, conn); err != nil {
		return err
	}
	r.tryOldTLS(r.target.URL)
	r.tryPlainHTTP()
	return nil
}

func (r *run) lookUp(ctx context.Context) error {
	dns := record.DNS{Host: r.target.URL.Hostname()}
	addresses, err := r.http.Guard.Resolve(ctx, dns.Host)
	if _, refused := errors.AsType[*wire.RefusalError](err); refused {
		return err
	}
	if err != nil {
		dns.Error = err.Error()
		if dnsErr, ok := errors.AsType[*net.DNSError](err); ok {
			dns.Error = dnsErr.Err // the rest names the resolver, which is not the user's concern
		}
		note(r, record.DNSFact, dns)
		return fmt.Errorf("%s does not resolve: %s", dns.Host, dns.Error)
	}
	for _, address := range addresses {
		dns.Addresses = append(dns.Addresses, address.String())
	}
	dns.Class = wire.MostExposed(addresses)
	note(r, record.DNSFact, dns)
	return nil
}

func (r *run) dial(ctx context.Context) (net.Conn, error) {
	tcp := record.TCP{Address: wire.HostPort(r.target.URL)}
	conn, err := r.http.DialContext(ctx, "tcp", tcp.Address)
	if err != nil {
		tcp.Error = err.Error()
		if opErr, ok := errors.AsType[*net.OpError](err); ok {
			tcp.Error = opErr.Err.Error()
		}
		err = fmt.Errorf("nothing answers at %s: %s", tcp.Address, tcp.Error)
	}
	note(r, record.TCPFact, tcp)
	return conn, err
}

func (r *run) shakeHands(ctx context.Context, conn net.Conn) error {
	secured := tls.Client(conn, r.http.TLSConfig(r.target.URL.Hostname()))
	var seen record.TLS
	err := secured.HandshakeContext(ctx)
	if err == nil {
		state := secured.ConnectionState()
		seen.Version, seen.NotAfter = tls.VersionName(state.Version), state.PeerCertificates[0].NotAfter
	} else {
		seen.Error = err.Error()
		if unverified, ok := errors.AsType[*tls.CertificateVerificationError](err); ok && len(unverified.UnverifiedCertificates) > 0 {
			seen.NotAfter = unverified.UnverifiedCertificates[0].NotAfter
		}
		if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unknown {
			err = fmt.Errorf("%w; pass a private authority with --ca-bundle", err)
		}
		err = fmt.Errorf("the TLS handshake failed: %w", err)
	}
	note(r, record.TLSFact, seen)
	return err
}
