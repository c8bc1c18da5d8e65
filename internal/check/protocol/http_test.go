package protocol_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/mcp"
)

// rewriting changes each request before the server sees it.
func rewriting(change func(*http.Request)) fake.Option {
	return fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		change(r)
		next.ServeHTTP(w, r)
	})
}

// answering takes over the requests that match.
func answering(matches func(*http.Request) bool, handle http.HandlerFunc) fake.Option {
	return fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if matches(r) {
			handle(w, r)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func onGet(handle http.HandlerFunc) fake.Option {
	return answering(func(r *http.Request) bool { return r.Method == http.MethodGet && r.URL.Path == fake.StreamablePath }, handle)
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func streaming(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, text)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}
}

// editedWriter changes a response's headers just before they are sent, and puts text in front of each write.
type editedWriter struct {
	http.ResponseWriter
	edit func(http.Header) (prefix string)
}

func (w editedWriter) WriteHeader(code int) {
	w.edit(w.Header())
	w.ResponseWriter.WriteHeader(code)
}

func (w editedWriter) Write(p []byte) (int, error) {
	fmt.Fprint(w.ResponseWriter, w.edit(w.Header()))
	return w.ResponseWriter.Write(p)
}

func (w editedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func editingResponses(edit func(http.Header) (prefix string)) fake.Option {
	return fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(editedWriter{w, edit}, r)
	})
}

func withContentType(value string) fake.Option {
	return editingResponses(func(header http.Header) string {
		if header.Get("Content-Type") == "application/json" {
			header.Set("Content-Type", value)
		}
		return ""
	})
}

func streamingReplies(s *fake.Server) { s.StreamReplies = true }

func withEventIDs(step int64) fake.Option {
	var last atomic.Int64
	return fake.With(streamingReplies, editingResponses(func(header http.Header) string {
		if header.Get("Content-Type") != "text/event-stream" {
			return ""
		}
		return fmt.Sprintf("id: %d\n", last.Add(step))
	}))
}

// inLastSession puts a request that has no session id into the session that was last used.
func inLastSession(s *fake.Server) {
	var last atomic.Value
	rewriting(func(r *http.Request) {
		switch id := r.Header.Get("Mcp-Session-Id"); {
		case id == "" && r.Header.Get("MCP-Protocol-Version") == mcp.Rev20251125:
			r.Header.Set("Mcp-Session-Id", last.Load().(string))
		case id != "" && !strings.HasPrefix(id, "passmcp-"):
			last.Store(id)
		}
	})(s)
}

var _ = ct.Add(
	ct.Case{ID: "protocol.bogus_session", Want: "warn", Bad: func(s *fake.Server) { s.AnySession = true }},
	ct.Case{ID: "protocol.missing_session", Want: "warn", Bad: inLastSession},
	ct.Case{ID: "protocol.version_header", Want: "minor", Bad: rewriting(func(r *http.Request) { r.Header.Del("MCP-Protocol-Version") })},
	ct.Case{
		ID: "protocol.accept_header", Want: "warn", Detail: "HTTP 500",
		Bad:  answering(lacksAccept, status(http.StatusInternalServerError)),
		Good: answering(lacksAccept, status(http.StatusNotAcceptable)),
	},
	ct.Case{
		ID: "protocol.content_type", Want: "major", Detail: "text/plain", On: []ct.Setup{ct.HTTP, ct.DualHTTP},
		Bad: withContentType("text/plain"), Good: withContentType("Application/JSON; charset=utf-8"),
	},
	ct.Case{
		ID: "protocol.get_stream", Name: "held-back", Want: "major", Detail: "timed out", BadRig: ct.Impatient,
		Bad: onGet(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }), Good: onGet(streaming("")),
	},
	ct.Case{ID: "protocol.get_stream", Name: "no-route", Want: "warn", Bad: onGet(status(http.StatusNotFound))},
	ct.Case{
		ID: "protocol.get_stream", Name: "page", Want: "minor", Detail: "text/html",
		Bad: onGet(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Welcome</html>") }),
	},
	ct.Case{
		ID: "protocol.get_stream", Name: "response", Want: "minor", Detail: "response",
		Bad: onGet(streaming(`data: {"jsonrpc":"2.0","id":1,"result":{}}` + "\n\n")), Good: onGet(streaming(": keep-alive\n\n")),
	},
	ct.Case{ID: "protocol.get_stream", Name: "removed", Want: "warn", Bad: onGet(streaming("")), On: []ct.Setup{ct.StatelessHTTP}},
	ct.Case{
		ID: "protocol.stream_buffering", Want: "warn", On: []ct.Setup{ct.StatelessHTTP}, Good: streamingReplies,
		Bad: fake.With(streamingReplies, editingResponses(func(header http.Header) string {
			header.Del("X-Accel-Buffering")
			return ""
		})),
	},
	ct.Case{ID: "protocol.event_ids", Want: "minor", Bad: withEventIDs(0), Good: withEventIDs(1)},
	ct.Case{
		ID: "protocol.batch", Want: "warn", On: []ct.Setup{{Transport: mcp.Streamable, Revision: mcp.Rev20250326}},
		Bad: fake.When(func(call *fake.Call) bool { return call.Message.IsArray() }, fake.Always(fake.Refuse(mcp.InvalidRequest, "no batches"))),
	},
)

func lacksAccept(r *http.Request) bool {
	return r.Method == http.MethodPost && r.Header.Get("Accept") == ""
}
