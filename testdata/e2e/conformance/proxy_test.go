package conformance_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

// behindFaultyProxy breaks a correct server, since agreeing only on what passes would show little. The proxy hides
// Host and Origin from it, turns each JSON-RPC error into status 200, and spoils a caching hint and an error code.
func behindFaultyProxy(t *testing.T) string {
	t.Helper()
	upstream, err := url.Parse(harness.Real(t, "typescript-2026/http").URL)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL, r.Out.Host = upstream, upstream.Host
			r.Out.Header.Del("Origin")
		},
		ModifyResponse: spoil,
	})
	t.Cleanup(proxy.Close)
	return proxy.URL + upstream.Path
}

func spoil(response *http.Response) error {
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
		return nil
	}
	body, err := io.ReadAll(response.Body)
	if response.StatusCode == http.StatusBadRequest || response.StatusCode == http.StatusNotFound {
		response.StatusCode = http.StatusOK
	}
	switch response.Request.Header.Get("Mcp-Method") {
	case "prompts/list":
		body = bytes.ReplaceAll(body, []byte(`"ttlMs":0`), []byte(`"ttlMs":-1`))
	case "resources/read":
		body = bytes.ReplaceAll(body, []byte("-32602"), []byte("-32603"))
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	response.Header.Set("Content-Length", strconv.Itoa(len(body)))
	return err
}
