package sign

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sigstore/sigstore/pkg/cryptoutils"
)

const samples = "../../../testdata/stored/attestation/"

func sample(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(samples + name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func noPassword(string) string { return "" }

func testKeys(t *testing.T) (private, public string) {
	t.Helper()
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		t.Fatal(err)
	}
	publicPEM, err := cryptoutils.MarshalPublicKeyToPEM(key.Public())
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})), string(publicPEM)
}

func TestAKeyIsReadHoweverItWasStored(t *testing.T) {
	private, public := testKeys(t)
	path := filepath.Join(t.TempDir(), "signing.key")
	if err := os.WriteFile(path, []byte("\uFEFF"+private), 0o600); err != nil {
		t.Fatal(err)
	}
	open, err := Trust{Key: public}.Opener()
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range []string{
		private, path, public + private, strings.ReplaceAll(private, "\n", "\r\n"), strings.ReplaceAll(private, "\n", `\n`), "  " + strings.ReplaceAll(private, "\n", "\n  "),
	} {
		signer, err := WithKey(key, noPassword)
		if err != nil {
			t.Fatalf("%q: %v", key, err)
		}
		bundle, err := signer.Statement(t.Context(), sample(t, "attestation.json"))
		if _, invalid := open(bundle); err != nil || invalid != nil {
			t.Errorf("%q: %v, %v", key, err, invalid)
		}
		if _, err := signer.Statement(t.Context(), []byte(`{"_type":"anything"}`)); err == nil {
			t.Error("it signed what is no statement")
		}
	}
}

func TestABadKeyIsNeverQuoted(t *testing.T) {
	private, public := testKeys(t)
	body := strings.Split(private, "\n")[1]
	for _, key := range []string{body, base64.StdEncoding.EncodeToString([]byte(private)), private[:len(private)-20], public} {
		if _, err := WithKey(key, noPassword); err == nil || strings.Contains(err.Error(), key[30:50]) {
			t.Errorf("%q: got %v", key, err)
		}
	}
}

func TestOpeningTheStoredSamples(t *testing.T) {
	byKey := Trust{Key: samples + "signer.pub"}
	byIdentity := Trust{TrustedRoot: samples + "trusted_root.jsonl", Issuer: "http://127.0.0.1:35467/github", IdentityRegexp: `https://github\.com/acme/.*`}
	for _, c := range []struct {
		trust      Trust
		file, want string
	}{
		{Trust{}, "attestation.json", ""},
		{byKey, "key.sigstore.json", ""},
		{byIdentity, "keyless.sigstore.json", ""},
		{Trust{}, "key.sigstore.json", "no one is named"},
		{Trust{}, "keyless.sigstore.json", "no one is named"},
		{byKey, "attestation.json", "unsigned"},
		{byKey, "keyless.sigstore.json", "another key"},
		{byIdentity, "attestation.json", "unsigned"},
		{byIdentity, "key.sigstore.json", "signed with a key"},
		{Trust{Key: byKey.Key, Issuer: "x"}, "key.sigstore.json", "keep one"},
		{Trust{Key: samples + "attestation.json"}, "key.sigstore.json", "no PEM block"},
		{Trust{TrustedRoot: byIdentity.TrustedRoot, Issuer: byIdentity.Issuer}, "keyless.sigstore.json", "give the certificate's identity"},
		{Trust{TrustedRoot: byIdentity.TrustedRoot, Identity: "x"}, "keyless.sigstore.json", "issuer is missing"},
		{Trust{Issuer: "x", Identity: "x"}, "keyless.sigstore.json", "trusted root is missing"},
		{Trust{Issuer: "x", Identity: "x", TrustedRoot: samples + "gateway.json"}, "keyless.sigstore.json", "not one of Sigstore's"},
	} {
		open, err := c.trust.Opener()
		if err == nil {
			_, err = open(sample(t, c.file))
		}
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %+v: got %v, want %q", c.file, c.trust, err, c.want)
		}
	}
}

func TestABusyAuthorityIsAskedAgain(t *testing.T) {
	var asked atomic.Int32
	authority := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if asked.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		http.Error(w, "unknown issuer", http.StatusBadRequest)
	}))
	defer authority.Close()
	signer, err := Keyless(Services{fulcio: authority.URL}, func(context.Context) (string, error) {
		return "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"sub":"job"}`)) + ".c2ln", nil
	}, nil)
	if err == nil {
		_, err = signer.Statement(t.Context(), sample(t, "attestation.json"))
	}
	if asked.Load() != 2 || err == nil || !strings.Contains(err.Error(), "unknown issuer") {
		t.Errorf("it was asked %d times, and the error is %v", asked.Load(), err)
	}
}

func TestASigningConfigNeedsAWitnessOfTheTime(t *testing.T) {
	for version, ok := range map[string]bool{"1": true, "2": false} {
		_, err := ParseServices([]byte(`{"mediaType":"application/vnd.dev.sigstore.signingconfig.v0.2+json","rekorTlogConfig":{"selector":"ANY"},
			"caUrls":[{"url":"https://ca.example","majorApiVersion":1}],"rekorTlogUrls":[{"url":"https://log.example","majorApiVersion":`+version+`}]}`), time.Now())
		if (err == nil) != ok {
			t.Errorf("Rekor v%s alone: got %v", version, err)
		}
	}
}
