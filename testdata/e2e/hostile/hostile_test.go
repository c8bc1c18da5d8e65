// Package hostile shows that nothing a server sends can take passmcp down.
package hostile

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

const maxMiB = 256

// forEver writes text until the client goes away.
func forEver(w io.Writer, text string) {
	block := []byte(strings.Repeat(text, 1+(32<<10)/len(text)))
	for {
		if _, err := w.Write(block); err != nil {
			return
		}
	}
}

// atList serves a correct handshake, and gives tools/list to a handler, with the start of its reply.
func atList(t *testing.T, list func(w http.ResponseWriter, r *http.Request, opening string)) []string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message struct {
			ID     json.RawMessage
			Method string
		}
		if json.NewDecoder(r.Body).Decode(&message) != nil || message.ID == nil {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		switch opening := fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,`, message.ID); message.Method {
		case "initialize":
			fmt.Fprint(w, opening, `"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"x","version":"1"}}}`)
		case "ping":
			fmt.Fprint(w, opening, `"result":{}}`)
		case "tools/list":
			list(w, r, opening)
		default:
			fmt.Fprint(w, opening, `"error":{"code":-32601,"message":"no"}}`)
		}
	}))
	t.Cleanup(server.Close)
	return []string{server.URL}
}

func streaming(t *testing.T, start, repeated string) []string {
	return atList(t, func(w http.ResponseWriter, _ *http.Request, _ string) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, start)
		forEver(w, repeated)
	})
}

// paging serves pages without end, each with this many tools of this size.
func paging(t *testing.T, tools, size int) []string {
	var page atomic.Int64
	return atList(t, func(w http.ResponseWriter, _ *http.Request, opening string) {
		number, listed := page.Add(1), []string{}
		for i := range tools {
			listed = append(listed, fmt.Sprintf(`{"name":"t%d_%d","description":%q,"inputSchema":{"type":"object"}}`, number, i, strings.Repeat("Reads it. ", size/10)))
		}
		fmt.Fprintf(w, `%s"result":{"nextCursor":"%d","tools":[%s]}}`, opening, number, strings.Join(listed, ","))
	})
}

func shell(script string) []string { return []string{"--stdio", "--", "sh", "-c", script} }

func TestEachEndsAtItsLimit(t *testing.T) {
	const notification = `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`
	for name, c := range map[string]struct {
		target []string
		limit  string
	}{
		"an endless body":     {atList(t, func(w http.ResponseWriter, _ *http.Request, _ string) { forEver(w, "x") }), "max-message-bytes"},
		"an endless event":    {streaming(t, "data: ", "x"), "max-message-bytes"},
		"endless comments":    {streaming(t, "", ": still here\n"), "max-target-bytes"},
		"endless events":      {streaming(t, "", "data: "+notification+"\n\n"), "max-target-bytes"},
		"endless tiny events": {streaming(t, "", "data: 1\n\n"), "max-target-bytes"},
		"endless nesting":     {atList(t, func(w http.ResponseWriter, _ *http.Request, _ string) { forEver(w, "[") }), "max-depth"},
		"endless empty pages": {paging(t, 0, 0), "max-pages"},
		"endless tools":       {paging(t, 100, 40), "max-tools"},
		"endless large pages": {paging(t, 10, 400_000), "max-target-bytes"},
		"a compression bomb": {atList(t, func(w http.ResponseWriter, _ *http.Request, _ string) {
			w.Header().Set("Content-Encoding", "gzip")
			forEver(gzip.NewWriter(w), " ")
		}), "max-message-bytes"},
		"a slow drip": {append(atList(t, func(w http.ResponseWriter, r *http.Request, _ string) {
			for r.Context().Err() == nil {
				fmt.Fprint(w, " ")
				_ = http.NewResponseController(w).Flush()
				time.Sleep(50 * time.Millisecond)
			}
		}), "--target-timeout", "2s"), "target-timeout"},
		"an endless line on stdout": {shell(`tr '\0' x </dev/zero`), "max-message-bytes"},
		"notifications on stdout":   {shell(`yes '` + notification + `'`), "max-target-bytes"},
		"noise on stdout":           {shell(`yes`), "max-target-bytes"},
		"a flood on stderr":         {shell(`yes >&2`), "max-target-bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			args := append([]string{harness.Binary(t, "passmcp"), "check", "--report-dir", t.TempDir()}, c.target...)
			cost := harness.Command{Args: args}.Measure(t)
			verdict, _, _ := strings.Cut(cost.Stdout, "\n")
			if cost.Code != 3 || !strings.Contains(verdict, "--"+c.limit) || cost.PeakMiB > maxMiB {
				t.Errorf("want exit 3 by --%s within %d MiB", c.limit, maxMiB)
			}
			t.Logf("exit %d after %s in %.0f MiB: %.200s%.200s", cost.Code, cost.Wall.Round(time.Millisecond), cost.PeakMiB, verdict, cost.Stderr)
		})
	}
}
