// Package signing signs against Sigstore's own servers, and has cosign and gh verify the result.
// Only the CI providers are stand-ins: their OIDC issuers and GitHub's attestations API.
package signing

import (
	"crypto"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

// instance is a Sigstore on loopback.
type instance struct {
	// The paths of a signing config and a trusted root, with the log and, as GitHub's own instance is, without.
	config, root, loglessConfig, loglessRoot string
	// foreignRoot has the same log and timestamps, and another certificate authority.
	foreignRoot string
}

const since = "start-time=2024-01-01T00:00:00Z"

func startSigstore(t *testing.T, issuers *providers) instance {
	t.Helper()
	dir := t.TempDir()
	fulcio, fulcioChain := startFulcio(t, dir, issuers)
	tsa, tsaChain := startTimestamps(t, dir)
	rekor, rekorKey := startRekor(t, dir)

	create := func(name string, args ...string) string {
		path := filepath.Join(dir, name)
		harness.Command{Args: append(append([]string{"cosign"}, args...), "--out", path)}.Run(t).Expect(t, 0)
		// gh reads a root from each line.
		return harness.WriteFile(t, dir, name, strings.ReplaceAll(harness.ReadFile(t, path), "\n", "")+"\n")
	}
	service := func(url string, version int) string {
		return fmt.Sprintf("url=%s,api-version=%d,%s,operator=test", url, version, since)
	}
	config := []string{"signing-config", "create", "--fulcio", service(fulcio, 1), "--tsa", service(tsa, 1), "--tsa-config", "ANY"}
	root := func(name, authority string, args ...string) string {
		return create(name, append([]string{
			"trusted-root", "create", "--fulcio", "url=" + fulcio + ",certificate-chain=" + authority, "--tsa", "url=" + tsa + ",certificate-chain=" + tsaChain,
		}, args...)...)
	}
	log := "--rekor=url=" + rekor + ",public-key=" + rekorKey + "," + since + ",origin=127.0.0.1"
	return instance{
		loglessConfig: create("logless-config.json", config...), loglessRoot: root("logless-root.jsonl", fulcioChain),
		config: create("config.json", append(config, "--rekor", service(rekor, 2), "--rekor-config", "ANY")...),
		root:   root("root.jsonl", fulcioChain, log), foreignRoot: root("foreign-root.jsonl", tsaChain, log),
	}
}

// startFulcio works once in a network namespace, since Fulcio also binds a socket with a fixed name.
func startFulcio(t *testing.T, dir string, issuers *providers) (url, chain string) {
	t.Helper()
	config := fmt.Sprintf(`oidc-issuers:
  %[1]q: {issuer-url: %[1]q, client-id: sigstore, type: github-workflow}
  %[2]q: {issuer-url: %[2]q, client-id: sigstore, type: gitlab-pipeline}
`, issuers.gitHubIssuer(), issuers.gitLabIssuer())
	port := harness.FreePort(t)
	harness.Command{Args: []string{
		"fulcio", "serve", "--ca", "ephemeralca", "--ct-log-url=", "--config-path", harness.WriteFile(t, dir, "fulcio.yaml", config),
		"--host", "127.0.0.1", "--port", port, "--grpc-host", "127.0.0.1", "--grpc-port", harness.FreePort(t), "--metrics-port", harness.FreePort(t),
	}}.Serve(t, port)
	url = "http://127.0.0.1:" + port
	return url, harness.WriteFile(t, dir, "fulcio.pem", get(t, url+"/api/v1/rootCert"))
}

func startTimestamps(t *testing.T, dir string) (url, chain string) {
	t.Helper()
	port := harness.FreePort(t)
	harness.Command{Args: []string{
		"timestamp-server", "serve", "--host", "127.0.0.1", "--port", port, "--timestamp-signer", "memory", "--disable-ntp-monitoring",
	}}.Serve(t, port)
	url = "http://127.0.0.1:" + port + "/api/v1/timestamp"
	return url, harness.WriteFile(t, dir, "tsa.pem", get(t, url+"/certchain"))
}

func startRekor(t *testing.T, dir string) (url, publicKey string) {
	t.Helper()
	_, private, _ := ed25519.GenerateKey(nil) // the system's randomness does not fail
	privateKey, publicKey := writeKeys(t, dir, "rekor", private)
	port := harness.FreePort(t)
	harness.Command{Args: []string{
		"rekor-server", "serve", "--storage-dir", filepath.Join(dir, "log"), "--signer-filepath", privateKey, "--hostname", "127.0.0.1",
		"--http-port", port, "--grpc-port", harness.FreePort(t), "--http-metrics-port", harness.FreePort(t), "--checkpoint-interval", "1s",
	}}.Serve(t, port)
	return "http://127.0.0.1:" + port, publicKey
}

func writeKeys(t *testing.T, dir, name string, key crypto.Signer) (private, public string) {
	t.Helper()
	privateDER, errPrivate := x509.MarshalPKCS8PrivateKey(key)
	publicDER, errPublic := x509.MarshalPKIXPublicKey(key.Public())
	if err := errors.Join(errPrivate, errPublic); err != nil {
		t.Fatal(err)
	}
	return harness.WriteFile(t, dir, name+".key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: privateDER}))),
		harness.WriteFile(t, dir, name+".pub", string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: publicDER})))
}

func get(t *testing.T, url string) string {
	t.Helper()
	reply, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil || reply.StatusCode != http.StatusOK {
		t.Fatalf("GET %s: %d %s %v", url, reply.StatusCode, body, err)
	}
	return string(body)
}
