package service

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestWhatIsRetriedAndAfterHowLong(t *testing.T) {
	reset := func(after time.Duration) http.Header {
		return http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {strconv.FormatInt(time.Now().Add(after).Unix(), 10)}}
	}
	for name, c := range map[string]struct {
		status int
		header http.Header
		body   string
		// least is 0 for a reply that is final.
		least time.Duration
	}{
		"a missing permission": {403, http.Header{}, "Resource not accessible by integration", 0},
		"a bad body":           {422, http.Header{}, "", 0},
		"a bad gateway":        {502, http.Header{}, "", firstWait},
		"a named wait":         {429, http.Header{"Retry-After": {"7"}}, "", 7 * time.Second},
		"a secondary limit":    {403, http.Header{}, "You have exceeded a secondary rate limit", time.Minute},
		"a quota that is near": {403, reset(time.Minute), "", 30 * time.Second},
		"a quota that is far":  {403, reset(time.Hour), "", 0},
	} {
		reply := &http.Response{StatusCode: c.status, Header: c.header, Body: io.NopCloser(strings.NewReader(c.body))}
		retry, _ := shouldRetry(t.Context(), reply, nil)
		body, _ := io.ReadAll(reply.Body)
		if wait := backoff(0, 0, 0, reply); retry != (c.least > 0) || wait < c.least || string(body) != c.body {
			t.Errorf("%s: retry %v after %v, body %q", name, retry, wait, body)
		}
	}
}

func TestPrivateAuthority(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	for trusted, authority := range map[bool][]byte{true: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), false: nil} {
		reply, err := NewClient(authority).Get(server.URL + "/blob?sig=secret")
		if err == nil {
			_ = reply.Body.Close()
		}
		if trusted != (err == nil) || err != nil && strings.Contains(WithoutURL(err).Error(), "secret") {
			t.Errorf("trusted %v: %v", trusted, err)
		}
	}
}
