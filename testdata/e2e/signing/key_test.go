package signing

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"path/filepath"
	"testing"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

func TestCosignAcceptsWhatEachKindOfKeySigns(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	report := filepath.Join(dir, "report")
	harness.Passmcp(t, "check", "--report-dir", report, "--stdio", "--", harness.Binary(t, "gosdk")).Expect(t, 0)

	password := []string{"COSIGN_PASSWORD=open sesame"}
	harness.Command{Args: []string{"cosign", "generate-key-pair"}, Dir: dir, Env: password}.Run(t).Expect(t, 0)
	must := func(key crypto.Signer, err error) crypto.Signer {
		if err != nil {
			t.Fatal(err)
		}
		return key
	}
	writeKeys(t, dir, "p256", must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)))
	writeKeys(t, dir, "p384", must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)))
	writeKeys(t, dir, "p521", must(ecdsa.GenerateKey(elliptic.P521(), rand.Reader)))
	writeKeys(t, dir, "rsa", must(rsa.GenerateKey(rand.Reader, 2048)))
	writeKeys(t, dir, "ed25519", ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	// With no root of its own, cosign would go and fetch the public one.
	root := harness.WriteFile(t, dir, "root.json", `{"mediaType":"application/vnd.dev.sigstore.trustedroot+json;version=0.1"}`)

	bundle := filepath.Join(report, "attestation.sigstore.json")
	for _, name := range []string{"cosign", "p256", "p384", "p521", "rsa", "ed25519"} {
		t.Run(name, func(t *testing.T) {
			key := filepath.Join(dir, name)
			harness.Command{Args: []string{harness.Binary(t, "passmcp"), "attest", report, "--key", key + ".key"}, Env: password}.Run(t).Expect(t, 0)
			harness.Passmcp(t, "verify", bundle, "--key", key+".pub", "--evidence", report, "--transport", "stdio").Expect(t, 0)
			harness.Command{Args: []string{
				"cosign", "verify-blob-attestation", filepath.Join(report, "subject.txt"), "--bundle", bundle, "--key", key + ".pub",
				"--trusted-root", root, "--insecure-ignore-tlog", "--type", predicateType,
			}}.Run(t).Expect(t, 0)
		})
	}
	says(t, harness.Passmcp(t, "attest", report, "--key", filepath.Join(dir, "cosign.key")).Expect(t, 1), "COSIGN_PASSWORD")
}
