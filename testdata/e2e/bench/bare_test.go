package bench

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

// recorded is one exchange of telemetry.ndjson.
type recorded struct {
	Kind, Label, Method, URL string
	Connection               int
	Headers                  map[string]string `json:"request_headers"`
	Request                  struct {
		JSON json.RawMessage
		Text string
	}
}

func requestsIn(b *testing.B, record string) []recorded {
	var requests []recorded
	for line := range strings.Lines(record) {
		if event := harness.Decode[recorded](b, line); event.Kind == "exchange" {
			requests = append(requests, event)
		}
	}
	return requests
}

// sendAll sends the requests of a record one after another, and looks at no answer but for its session id.
func sendAll(b *testing.B, requests []recorded) harness.Cost {
	transport, sessions := &http.Transport{}, map[int]string{}
	defer transport.CloseIdleConnections()
	started := time.Now()
	for _, sent := range requests {
		ctx, cancel := context.WithTimeout(b.Context(), 5*time.Second)
		request, err := http.NewRequestWithContext(ctx, sent.Method, sent.URL, strings.NewReader(string(sent.Request.JSON)+sent.Request.Text))
		if err != nil {
			b.Fatal(err)
		}
		for name, value := range sent.Headers {
			request.Header.Set(name, value)
		}
		// The record masks session ids. The one that was made up stays as its mask.
		if sent.Headers["mcp-session-id"] != "" && sent.Label != "bogus-session" {
			request.Header.Set("Mcp-Session-Id", sessions[sent.Connection])
		}
		request.Host = sent.Headers["host"]
		response, err := transport.RoundTrip(request)
		if err != nil {
			b.Fatal(sent.Label, err)
		}
		if id := response.Header.Get("Mcp-Session-Id"); id != "" && sent.Label == "initialize" {
			sessions[sent.Connection] = id
		}
		if sent.Method != http.MethodGet {
			_, _ = io.Copy(io.Discard, response.Body) // only the time counts
		}
		_ = response.Body.Close()
		cancel()
	}
	return harness.Cost{Wall: time.Since(started)}
}
