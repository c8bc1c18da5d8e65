package connectivity_test

import (
	"crypto/tls"
	"crypto/x509"
	"time"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
)

const day = 24 * time.Hour

var _ = ct.Add(
	ct.Case{
		ID: "net.tls", Want: "critical", Detail: "unknown authority", Incomplete: true,
		BadRig: ct.Rigs(ct.Secure, func(r *ct.Rig) { r.Env.Roots = x509.NewCertPool() }), GoodRig: ct.Secure,
	},
	ct.Case{
		ID: "net.tls.version", Want: "warn",
		BadRig: ct.Rigs(ct.Secure, func(r *ct.Rig) { r.TLS.MaxVersion = tls.VersionTLS12 }), GoodRig: ct.Secure,
	},
	ct.Case{ID: "net.tls.cert", Name: "expired", Want: "critical", Incomplete: true, BadRig: ct.CertifiedFor(-time.Minute), GoodRig: ct.Secure},
	ct.Case{ID: "net.tls.cert", Name: "expiring", Want: "warn", BadRig: ct.CertifiedFor(13 * day), GoodRig: ct.CertifiedFor(15 * day)},
)
