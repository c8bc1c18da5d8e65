package oauth_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"testing"
	"time"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

const robotSecret = "robot-secret-3c81f0a97d5e4b26"

// deployment is oidc-provider with the server that it protects.
type deployment struct {
	issuer, endpoint, caBundle string
	roots                      *x509.CertPool
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func deploy(t *testing.T) deployment {
	dir, issuerPort, serverPort := t.TempDir(), harness.FreePort(t), harness.FreePort(t)
	d := deployment{issuer: "https://localhost:" + issuerPort, endpoint: "https://localhost:" + serverPort + "/mcp", roots: x509.NewCertPool()}
	write := func(name, kind string, der []byte) string {
		return harness.WriteFile(t, dir, name, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	caKey, key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	from, until := time.Now().Add(-time.Hour), time.Now().AddDate(0, 3, 0)
	ca := &x509.Certificate{Subject: pkix.Name{CommonName: "test CA"}, NotBefore: from, NotAfter: until, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	ca = must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, ca, ca, &caKey.PublicKey, caKey))))
	d.roots.AddCert(ca)
	d.caBundle = write("ca.pem", "CERTIFICATE", ca.Raw)
	leaf := &x509.Certificate{DNSNames: []string{"localhost"}, NotBefore: from, NotAfter: until}
	write("cert.pem", "CERTIFICATE", must(x509.CreateCertificate(rand.Reader, leaf, ca, &key.PublicKey, caKey)))
	write("key.pem", "PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
	harness.Command{
		Args: []string{"node", harness.Repo(t, "testdata/e2e/oauth/protected.mjs"), dir, issuerPort, serverPort}, Env: []string{"ROBOT_SECRET=" + robotSecret},
	}.Serve(t, serverPort)
	return d
}

// browser follows redirects and keeps cookies.
func (d deployment) browser() *http.Client {
	return &http.Client{Jar: must(cookiejar.New(nil)), Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: d.roots}}}
}

func (d deployment) token(t *testing.T, client, resource string) string {
	response := must(d.browser().PostForm(d.issuer+"/token", url.Values{ //nolint:bodyclose // it is closed below
		"grant_type": {"client_credentials"}, "client_id": {client}, "client_secret": {robotSecret}, "resource": {resource}, "scope": {"notes:read"},
	}))
	defer response.Body.Close()
	var grant map[string]any
	if err := json.NewDecoder(response.Body).Decode(&grant); err != nil || grant["access_token"] == nil {
		t.Fatalf("no token: %v %v", grant, err)
	}
	return grant["access_token"].(string)
}

func (d deployment) command(t *testing.T, name string, args ...string) harness.Command {
	return harness.Command{
		Args: append([]string{harness.Binary(t, "passmcp"), name, d.endpoint, "--ca-bundle", d.caBundle}, args...), Env: []string{"ROBOT_SECRET=" + robotSecret},
	}
}
