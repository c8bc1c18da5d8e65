package checktest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"time"
)

// Secure makes the server speak https, with a trusted certificate that has 90 days left.
func Secure(r *Rig) { CertifiedFor(90 * 24 * time.Hour)(r) }

// CertifiedFor is Secure with another lifetime, which may be negative.
func CertifiedFor(left time.Duration) func(*Rig) {
	return func(r *Rig) {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		if err != nil {
			r.T.Fatal(err)
		}
		template := &x509.Certificate{
			DNSNames: []string{"localhost", "*.shelf.example"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
			NotBefore: time.Now().AddDate(0, -1, 0), NotAfter: time.Now().Add(left),
		}
		der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
		if err != nil {
			r.T.Fatal(err)
		}
		leaf, err := x509.ParseCertificate(der)
		if err != nil {
			r.T.Fatal(err)
		}
		r.TLS = &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
		r.Env.Roots = x509.NewCertPool()
		r.Env.Roots.AddCert(leaf)
	}
}
