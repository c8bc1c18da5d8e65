package signing

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	commit         = "4f2c1d0e9b8a7c6d5e4f3a2b1c0d9e8f7a6b5c4d"
	workflow       = "acme/crm/.github/workflows/mcp.yml@refs/heads/main"
	pipeline       = "gitlab.com/acme/crm//.gitlab-ci.yml@refs/heads/main"
	runnerBearer   = "runner-bearer-5d1f0c"
	writingToken   = "ghs_may_write_attestations"
	readOnlyToken  = "ghs_may_only_read"
	predicateType  = "https://satellion.com/attestation/mcp-evaluation/v1"
	gitHubIdentity = "https://github.com/" + workflow
)

// providers stands in for the OIDC issuers of GitHub and GitLab, and for GitHub's store of attestations.
type providers struct {
	*httptest.Server
	key *rsa.PrivateKey

	mu     sync.Mutex
	issued []string
	stored []json.RawMessage
}

func (p *providers) gitHubIssuer() string { return p.URL + "/github" }

func (p *providers) gitLabIssuer() string { return p.URL + "/gitlab" }

var encode = base64.RawURLEncoding.EncodeToString

func startProviders(t *testing.T) *providers {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	p := &providers{Server: httptest.NewServer(mux), key: key}
	t.Cleanup(p.Close)
	mux.HandleFunc("GET /{issuer}/.well-known/openid-configuration", func(w http.ResponseWriter, r *http.Request) {
		answer(w, 200, map[string]any{"issuer": p.URL + "/" + r.PathValue("issuer"), "jwks_uri": p.URL + "/keys", "id_token_signing_alg_values_supported": []string{"RS256"}})
	})
	mux.HandleFunc("GET /keys", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, 200, map[string]any{"keys": []any{map[string]string{"kty": "RSA", "alg": "RS256", "kid": "1", "e": "AQAB", "n": encode(key.N.Bytes())}}})
	})
	mux.HandleFunc("GET /token", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+runnerBearer || r.FormValue("api-version") != "2.0" {
			answer(w, 401, nil)
			return
		}
		answer(w, 200, map[string]string{"value": p.gitHubToken(r.FormValue("audience"))})
	})
	mux.HandleFunc("POST /repos/acme/crm/attestations", p.store)
	return p
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client reports a broken reply
}

func (p *providers) store(w http.ResponseWriter, r *http.Request) {
	var posted struct{ Bundle json.RawMessage }
	switch err := json.NewDecoder(r.Body).Decode(&posted); {
	case r.Header.Get("Authorization") != "Bearer "+writingToken:
		answer(w, 403, map[string]string{"message": "Resource not accessible by integration"})
	case err != nil || !strings.Contains(string(posted.Bundle), `"certificate":`):
		answer(w, 422, map[string]string{"message": "Invalid Argument - the bundle has no certificate"})
	default:
		p.mu.Lock()
		defer p.mu.Unlock()
		p.stored = append(p.stored, posted.Bundle)
		answer(w, 201, map[string]int{"id": len(p.stored)})
	}
}

// take returns the tokens that were issued and the bundles that were stored since it was last called.
func (p *providers) take() (issued []string, stored []json.RawMessage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	issued, stored, p.issued, p.stored = p.issued, p.stored, nil, nil
	return issued, stored
}

func (p *providers) gitHubToken(audience string) string {
	return p.token(map[string]any{
		"iss": p.gitHubIssuer(), "aud": audience, "sub": "repo:acme/crm:ref:refs/heads/main", "ref": "refs/heads/main", "sha": commit,
		"repository": "acme/crm", "repository_id": "7", "repository_owner": "acme", "repository_owner_id": "3", "repository_visibility": "private",
		"workflow": "mcp", "workflow_ref": workflow, "workflow_sha": commit, "job_workflow_ref": workflow, "job_workflow_sha": commit,
		"event_name": "push", "run_id": "42", "run_attempt": "1", "runner_environment": "github-hosted",
	})
}

func (p *providers) gitLabToken(audience string) string {
	return p.token(map[string]any{
		"iss": p.gitLabIssuer(), "aud": audience, "sub": "project_path:acme/crm:ref_type:branch:ref:main", "ref": "main", "ref_type": "branch", "sha": commit,
		"project_path": "acme/crm", "project_id": "7", "namespace_path": "acme", "namespace_id": "3", "project_visibility": "private",
		"ci_config_ref_uri": pipeline, "ci_config_sha": commit, "pipeline_source": "push", "pipeline_id": "9", "job_id": "42",
		"runner_id": 1, "runner_environment": "gitlab-hosted",
	})
}

func (p *providers) token(claims map[string]any) string {
	claims["iat"], claims["exp"] = time.Now().Unix(), time.Now().Add(5*time.Minute).Unix()
	payload, _ := json.Marshal(claims) // strings and numbers
	signed := encode([]byte(`{"alg":"RS256","kid":"1"}`)) + "." + encode(payload)
	digest := sha256.Sum256([]byte(signed))
	signature, _ := rsa.SignPKCS1v15(nil, p.key, crypto.SHA256, digest[:]) // Fulcio refuses a token that this left unsigned
	p.mu.Lock()
	defer p.mu.Unlock()
	p.issued = append(p.issued, signed+"."+encode(signature))
	return p.issued[len(p.issued)-1]
}
