package explain

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/internal/check"
	_ "github.com/passmcp/passmcp-action/internal/check/all"
)

func TestEveryFixIsForACheckThatExists(t *testing.T) {
	for _, fixes := range sdkFixes {
		for _, id := range fixes.checks {
			if len(check.Find(id)) == 0 {
				t.Errorf("there is no check %s", id)
			}
		}
	}
}

func TestAModelGetsOnlyTheFindings(t *testing.T) {
	standIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path != "/v1/messages" || r.Header.Get("X-Api-Key") != "right-key" || r.Header.Get("Anthropic-Version") == "" {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error": {"message": "invalid key %s"}}`, r.Header.Get("X-Api-Key"))
			return
		}
		fmt.Fprintf(w, `{"content": [{"type": "text", "text": %q}]}`, body)
	}))
	defer standIn.Close()
	api, _ := url.Parse(standIn.URL)
	entries := []Entry{{Target: "secret-project", ID: "protocol.origin", Detail: "it was accepted"}}

	sent, err := Model{Name: "m", Key: "right-key", API: api}.Ask(t.Context(), entries)
	if err != nil || !strings.Contains(sent, "it was accepted") || strings.Contains(sent, "secret-project") {
		t.Errorf("sent %s: %v", sent, err)
	}
	if _, err := (Model{Name: "m", Key: "wrong-key", API: api}).Ask(t.Context(), entries); err == nil || !strings.Contains(err.Error(), "HTTP 401 with no text: invalid key [REDACTED]") {
		t.Errorf("got %v", err)
	}
}
