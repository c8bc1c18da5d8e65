package fakeserver

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/passmcp/passmcp-action/internal/mcp"
)

// The paths of the two HTTP transports.
const (
	StreamablePath = "/mcp"
	SSEPath        = "/sse"
)

const maxRequestBytes = 4 << 20

// Handler serves Streamable HTTP and HTTP+SSE.
func (s *Server) Handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range map[string]http.HandlerFunc{
		"POST " + StreamablePath: s.post, "DELETE " + StreamablePath: s.endSession,
		"GET " + SSEPath: s.openStream, "POST " + messagesPath: s.postToStream,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if s.admits(w, r) && s.authorizes(w, r) {
				handle(w, r)
			}
		})
	}
	var handler http.Handler = mux
	for _, wrap := range slices.Backward(s.Middleware) {
		handler = wrap(handler)
	}
	return handler
}

// admits keeps web pages out. A Host header is held to loopback names only where the server listens on loopback.
func (s *Server) admits(w http.ResponseWriter, r *http.Request) bool {
	origin, err := url.Parse(r.Header.Get("Origin"))
	foreignOrigin := err != nil || origin.String() != "" && origin.Host != r.Host
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	host := (&url.URL{Host: r.Host}).Hostname()
	_, notAddress := netip.ParseAddr(host)
	foreignHost := local != nil && local.IP.IsLoopback() && notAddress != nil && host != "localhost" && !strings.HasSuffix(host, ".example")
	if (foreignOrigin || foreignHost) && !s.AnyOrigin {
		http.Error(w, "foreign origin", http.StatusForbidden)
		return false
	}
	return true
}

func (s *Server) post(w http.ResponseWriter, r *http.Request) {
	raw, _ := io.ReadAll(io.LimitReader(r.Body, maxRequestBytes)) // what is cut short is refused as malformed
	session, _ := s.sessions.Load(r.Header.Get("Mcp-Session-Id"))
	revision, _ := session.(string)
	call := s.newCall(r.Context(), raw, cmp.Or(revision, r.Header.Get("MCP-Protocol-Version")))
	out := &responder{w: w}
	call.Header, call.Send = r.Header, func(message Object) { out.event("message", encode(message)) }

	reply, refused := s.checkHeaders(call, session != nil)
	if !refused {
		reply = s.handle(call)
	}
	if agreed, ok := reply.Result["protocolVersion"].(string); ok && call.Method == "initialize" {
		if id := s.NewSessionID(); id != "" {
			s.sessions.Store(id, agreed)
			w.Header().Set("Mcp-Session-Id", id)
		}
	}
	switch frame := reply.frame(call); {
	case frame == nil && !out.streaming:
		w.WriteHeader(cmp.Or(reply.Status, http.StatusAccepted))
	case frame == nil:
	case out.streaming || s.StreamReplies && reply.Status == 0:
		out.event("message", frame)
	default:
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
		_, _ = w.Write(frame)
	}
}

// checkHeaders applies the transport's own rules, which come before those of the message.
func (s *Server) checkHeaders(call *Call, knownSession bool) (Reply, bool) {
	version, id := call.Header.Get("MCP-Protocol-Version"), call.Header.Get("Mcp-Session-Id")
	refuse := func(status int, message string) (Reply, bool) {
		return Refuse(mcp.InvalidRequest, message).withStatus(status), true
	}
	switch {
	case !strings.HasPrefix(call.Header.Get("Content-Type"), "application/json"):
		return refuse(http.StatusUnsupportedMediaType, "the body must be application/json")
	case call.Malformed, s.isStateless(call), call.Method == "initialize":
	case version != "" && (!slices.Contains(s.Revisions, version) || mcp.Stateless.In(version)):
		return refuse(http.StatusBadRequest, "unsupported protocol version")
	case knownSession, s.AnySession, s.NewSessionID() == "":
	case id == "":
		return refuse(http.StatusBadRequest, "no session id")
	default:
		return refuse(http.StatusNotFound, "unknown session")
	}
	return Reply{}, false
}

func (s *Server) endSession(w http.ResponseWriter, r *http.Request) {
	if s.AnySession || r.Header.Get("Mcp-Session-Id") == "" {
		w.WriteHeader(http.StatusMethodNotAllowed)
	} else if _, known := s.sessions.LoadAndDelete(r.Header.Get("Mcp-Session-Id")); !known {
		w.WriteHeader(http.StatusNotFound)
	}
}

// responder writes a response as an event stream.
type responder struct {
	mu        sync.Mutex
	w         http.ResponseWriter
	streaming bool
	closed    bool
}

func (r *responder) event(name string, data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return
	}
	r.w.Header().Set("Content-Type", "text/event-stream")
	r.w.Header().Set("X-Accel-Buffering", "no")
	r.streaming = true
	_, _ = fmt.Fprintf(r.w, "event: %s\ndata: %s\n\n", name, data)
	_ = http.NewResponseController(r.w).Flush()
}

func (r *responder) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
}
