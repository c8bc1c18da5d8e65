package signing

import (
	"encoding/base64"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

// world is all that a job meets.
type world struct {
	*providers
	sigstore instance
	endpoint string
}

// run is a finished job.
type run struct {
	harness.Outcome
	report, bundle, subject string
}

// job runs `passmcp ci`. Its callers name the loopback instance, so that no default is ever contacted.
func job(t *testing.T, env ...string) run {
	t.Helper()
	dir := t.TempDir()
	report := filepath.Join(dir, "passmcp-report")
	outcome := harness.Command{Args: []string{harness.Binary(t, "passmcp"), "ci"}, Dir: dir, Env: env}.Run(t)
	return run{outcome, report, filepath.Join(report, "attestation.sigstore.json"), filepath.Join(report, "subject.txt")}
}

func (w world) onGitHub(t *testing.T, env ...string) run {
	t.Helper()
	dir := t.TempDir()
	return job(t, append([]string{
		"GITHUB_ACTIONS=true", "GITHUB_REPOSITORY=acme/crm", "GITHUB_API_URL=" + w.URL, "GITHUB_SHA=" + commit, "GITHUB_RUN_ID=42", "GITHUB_JOB=mcp",
		"GITHUB_EVENT_NAME=push", "GITHUB_EVENT_PATH=" + harness.WriteFile(t, dir, "event.json", `{"repository":{"visibility":"private"}}`),
		"GITHUB_OUTPUT=" + harness.WriteFile(t, dir, "output", ""),
		"ACTIONS_ID_TOKEN_REQUEST_URL=" + w.URL + "/token?api-version=2.0", "ACTIONS_ID_TOKEN_REQUEST_TOKEN=" + runnerBearer,
		"INPUT_ENDPOINT=" + w.endpoint, "INPUT_GITHUB-TOKEN=" + writingToken, "INPUT_UPLOAD-SARIF=false", "INPUT_SUMMARY=false",
		"INPUT_SIGNING-CONFIG=" + w.sigstore.config, "INPUT_TRUSTED-ROOT=" + w.sigstore.root,
	}, env...)...)
}

func (w world) onGitLab(t *testing.T, env ...string) run {
	t.Helper()
	return job(t, append([]string{
		"GITLAB_CI=true", "CI_JOB_NAME=mcp", "CI_PROJECT_VISIBILITY=private", "CI_PROJECT_URL=https://gitlab.com/acme/crm", "CI_COMMIT_SHA=" + commit,
		"CI_JOB_URL=https://gitlab.com/acme/crm/-/jobs/42", "SIGSTORE_ID_TOKEN=" + w.gitLabToken("sigstore"),
		"PASSMCP_ENDPOINT=" + w.endpoint, "PASSMCP_SIGN=required", "PASSMCP_SIGNING_CONFIG=" + harness.ReadFile(t, w.sigstore.config),
	}, env...)...)
}

// verify runs `passmcp verify` as for the GitHub job. Later flags replace earlier ones.
func (w world) verify(t *testing.T, bundle string, args ...string) harness.Outcome {
	t.Helper()
	return harness.Passmcp(t, append([]string{
		"verify", bundle, "--trusted-root", w.sigstore.root, "--certificate-oidc-issuer", w.gitHubIssuer(), "--certificate-identity", gitHubIdentity,
	}, args...)...)
}

func (r run) cosign(t *testing.T, root, issuer, identity string, args ...string) harness.Outcome {
	t.Helper()
	return harness.Command{Args: append([]string{
		"cosign", "verify-blob-attestation", r.subject, "--bundle", r.bundle, "--trusted-root", root, "--use-signed-timestamps", "--insecure-ignore-sct",
		"--type", predicateType, "--certificate-oidc-issuer", issuer, "--certificate-identity", identity,
	}, args...)}.Run(t)
}

func (r run) gh(t *testing.T, root, issuer, repository string) harness.Outcome {
	t.Helper()
	return harness.Command{
		Args: []string{
			"gh", "attestation", "verify", r.subject, "--bundle", r.bundle, "--custom-trusted-root", root, "--repo", repository,
			"--predicate-type", predicateType, "--cert-oidc-issuer", issuer,
		},
		Env: []string{"GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "DO_NOT_TRACK=1"},
	}.Run(t)
}

func says(t *testing.T, o harness.Outcome, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(o.Stdout+o.Stderr, part) {
			t.Errorf("%q is not in:\n%s%s", part, o.Stdout, o.Stderr)
		}
	}
}

func (r run) isUnsigned(t *testing.T, code int, why string) {
	t.Helper()
	says(t, r.Expect(t, code), why)
	if _, err := os.Stat(r.bundle); err == nil {
		t.Error("a bundle was written")
	}
}

func TestKeyless(t *testing.T) {
	t.Parallel()
	w := world{providers: startProviders(t), endpoint: harness.GoSDK(t)}
	w.sigstore = startSigstore(t, w.providers)
	signed := w.onGitHub(t, "INPUT_SIGN=required")
	signed.Expect(t, 0)

	t.Run("the bundle is stored, and the token is kept secret", func(t *testing.T) {
		issued, stored := w.take()
		if len(issued) != 1 || len(stored) != 1 || string(stored[0])+"\n" != harness.ReadFile(t, signed.bundle) {
			t.Fatalf("%d tokens were issued and %d bundles stored, want 1 of each and the bundle of the folder", len(issued), len(stored))
		}
		if log := strings.Replace(signed.Stdout+signed.Stderr, "::add-mask::"+issued[0], "", 1); strings.Contains(log, issued[0]) || strings.Contains(log, "not signed") {
			t.Errorf("the log has the token, or a complaint:\n%s", log)
		}
	})
	t.Run("cosign and gh accept it", func(t *testing.T) {
		signed.cosign(t, w.sigstore.root, w.gitHubIssuer(), gitHubIdentity).Expect(t, 0)
		signed.gh(t, w.sigstore.root, w.gitHubIssuer(), "acme/crm").Expect(t, 0)
		signed.gh(t, w.sigstore.root, w.gitHubIssuer(), "acme/other").Expect(t, 1)
	})
	t.Run("verify", func(t *testing.T) { w.testVerify(t, signed) })
	t.Run("no changed byte verifies", func(t *testing.T) { w.testChangedBytes(t, signed) })
	t.Run("an instance with no log", w.testWithoutLog)
	t.Run("GitLab", w.testGitLab)
	t.Run("what cannot be signed", w.testUnsigned)
}

// sameOrigin demands that the statement spells its origin as Fulcio does.
func sameOrigin(t *testing.T, verified harness.Outcome) {
	t.Helper()
	type said struct {
		Origin    map[string]string
		Signature struct{ Origin map[string]string }
	}
	if got := harness.Decode[said](t, verified.Expect(t, 0).Stdout); len(got.Origin) != 3 || !maps.Equal(got.Origin, got.Signature.Origin) {
		t.Errorf("the statement's origin is %v, and the certificate's %v", got.Origin, got.Signature.Origin)
	}
}

func (w world) testVerify(t *testing.T, signed run) {
	says(t, w.verify(t, signed.bundle, "--evidence", signed.report, "--endpoint", w.endpoint, "--max-fail", "0", "--max-age", "1h", "--full-run",
		"--certificate-repository", "https://github.com/acme/crm").Expect(t, 0), "VERIFIED", gitHubIdentity, commit+" (certified)")
	sameOrigin(t, w.verify(t, signed.bundle, "--output", "json"))
	says(t, w.verify(t, signed.bundle, "--endpoint", w.endpoint+"/").Expect(t, 2), "MISSED")

	says(t, w.verify(t, signed.bundle, "--certificate-identity", gitHubIdentity+"x").Expect(t, 1), "someone else signed it")
	says(t, w.verify(t, signed.bundle, "--certificate-oidc-issuer", w.gitLabIssuer()).Expect(t, 1), "someone else signed it")
	says(t, w.verify(t, signed.bundle, "--certificate-repository", "https://github.com/eve/crm").Expect(t, 1), "someone else signed it")
	says(t, w.verify(t, filepath.Join(signed.report, "attestation.json")).Expect(t, 1), "unsigned")
	says(t, harness.Passmcp(t, "verify", signed.bundle).Expect(t, 1), "no one is named")
	for pattern, code := range map[string]int{`https://github\.com/acme/.*`: 0, `acme/crm`: 1} {
		harness.Passmcp(t, "verify", signed.bundle, "--trusted-root", w.sigstore.root, "--certificate-oidc-issuer", w.gitHubIssuer(),
			"--certificate-identity-regexp", pattern).Expect(t, code)
	}

	stranger := w.sigstore.foreignRoot
	says(t, w.verify(t, signed.bundle, "--trusted-root", stranger).Expect(t, 1), "the signature does not verify")
	both := harness.WriteFile(t, t.TempDir(), "roots.jsonl", harness.ReadFile(t, stranger)+harness.ReadFile(t, w.sigstore.root))
	w.verify(t, signed.bundle, "--trusted-root", both).Expect(t, 0)
	w.onGitHub(t, "INPUT_SIGN=required", "INPUT_TRUSTED-ROOT="+stranger).isUnsigned(t, 1, "not signed")
}

func (w world) testChangedBytes(t *testing.T, signed run) {
	text := harness.ReadFile(t, signed.bundle)
	bundle := harness.Decode[struct {
		VerificationMaterial struct{ Certificate struct{ RawBytes []byte } }
		DSSEEnvelope         struct {
			Payload    []byte
			Signatures []struct{ Sig []byte }
		}
	}](t, text)
	random, spell := rand.New(rand.NewPCG(7, 7)), base64.StdEncoding.EncodeToString
	for _, part := range [][]byte{bundle.DSSEEnvelope.Payload, bundle.DSSEEnvelope.Signatures[0].Sig, bundle.VerificationMaterial.Certificate.RawBytes} {
		for range 12 {
			changed := slices.Clone(part)
			changed[random.IntN(len(changed))] ^= byte(1 + random.IntN(255))
			w.verify(t, harness.WriteFile(t, t.TempDir(), "b.json", strings.Replace(text, spell(part), spell(changed), 1))).Expect(t, 1)
		}
	}
	says(t, w.verify(t, harness.WriteFile(t, t.TempDir(), "b.json", text[:len(text)/2])).Expect(t, 1), "not a bundle")
}

func (w world) testWithoutLog(t *testing.T) {
	signed := w.onGitHub(t, "INPUT_SIGNING-CONFIG="+w.sigstore.loglessConfig, "INPUT_TRUSTED-ROOT="+w.sigstore.loglessRoot, "INPUT_GITHUB-TOKEN="+readOnlyToken)
	says(t, signed.Expect(t, 0), `add "attestations: write"`)
	w.verify(t, signed.bundle, "--trusted-root", w.sigstore.loglessRoot).Expect(t, 0)
	signed.cosign(t, w.sigstore.loglessRoot, w.gitHubIssuer(), gitHubIdentity, "--insecure-ignore-tlog").Expect(t, 0)
	signed.gh(t, w.sigstore.loglessRoot, w.gitHubIssuer(), "acme/crm").Expect(t, 0)
	says(t, w.verify(t, signed.bundle).Expect(t, 1), "log entries")
}

func (w world) testGitLab(t *testing.T) {
	signed := w.onGitLab(t)
	signed.Expect(t, 0)
	signed.cosign(t, w.sigstore.root, w.gitLabIssuer(), "https://"+pipeline).Expect(t, 0)
	sameOrigin(t, w.verify(t, signed.bundle, "--certificate-oidc-issuer", w.gitLabIssuer(), "--certificate-identity", "https://"+pipeline, "--output", "json"))
	w.onGitLab(t, "SIGSTORE_ID_TOKEN="+w.gitLabToken("another audience")).isUnsigned(t, 1, "Fulcio returned 400")
	w.onGitLab(t, "SIGSTORE_ID_TOKEN=").isUnsigned(t, 1, "id_tokens")
}

func (w world) testUnsigned(t *testing.T) {
	w.take()
	w.onGitHub(t, "ACTIONS_ID_TOKEN_REQUEST_URL=").isUnsigned(t, 0, `::the attestation is not signed: the job has no identity; add "id-token: write"`)
	w.onGitHub(t, "ACTIONS_ID_TOKEN_REQUEST_URL=", "INPUT_SIGN=required").isUnsigned(t, 1, "sign is required")
	w.onGitHub(t, "ACTIONS_ID_TOKEN_REQUEST_TOKEN=expired").isUnsigned(t, 0, "got HTTP 401")
	w.onGitHub(t, "INPUT_SIGNING-CONFIG={}").isUnsigned(t, 0, "not a signing config")
	w.onGitHub(t, "INPUT_SIGN=off").isUnsigned(t, 0, "")
	w.onGitHub(t, "INPUT_ENDPOINT="+w.URL+"/nothing-here", "INPUT_SIGN=required").isUnsigned(t, 3, "")
	fork := harness.WriteFile(t, t.TempDir(), "event.json", `{"pull_request":{"number":1,"head":{"repo":{"full_name":"eve/crm"}},"base":{"repo":{"full_name":"acme/crm"}}}}`)
	w.onGitHub(t, "GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH="+fork, "INPUT_COMMENT=false", "INPUT_SIGN=required").isUnsigned(t, 0, "the run is from a fork")
	if issued, stored := w.take(); len(issued)+len(stored) > 0 {
		t.Errorf("%d tokens were issued and %d bundles stored, want none", len(issued), len(stored))
	}
}
