package fakeserver

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
)

const messagesPath = "/messages"

// stream is a connection on which all replies share one channel: stdio, or HTTP+SSE.
type stream struct {
	server   *Server
	ctx      context.Context
	write    func(frame []byte)
	revision atomic.Value
}

// receive handles one message and writes its reply.
func (c *stream) receive(raw []byte) {
	revision, _ := c.revision.Load().(string)
	call := c.server.newCall(c.ctx, raw, revision)
	call.Send = func(message Object) { c.write(encode(message)) }
	reply := c.server.handle(call)
	if agreed, ok := reply.Result["protocolVersion"].(string); ok && call.Method == "initialize" {
		c.revision.Store(agreed)
	}
	if frame := reply.frame(call); frame != nil {
		c.write(frame)
	}
}

// ServeStdio serves one client until its input ends.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) {
	if s.OnStart != nil {
		s.OnStart()
	}
	var writing sync.Mutex
	connection := &stream{server: s, ctx: ctx, write: func(frame []byte) {
		writing.Lock()
		defer writing.Unlock()
		_, _ = fmt.Fprintf(out, "%s\n", frame)
	}}
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxRequestBytes)
	for lines.Scan() {
		// Only requests run side by side, so that a notification or a bad line takes effect before what follows it.
		if raw := bytes.Clone(lines.Bytes()); s.newCall(ctx, raw, "").Message.Get("id").Exists() {
			go connection.receive(raw)
		} else {
			connection.receive(raw)
		}
	}
	if s.OnInputEnd != nil {
		s.OnInputEnd()
	}
}

func (s *Server) openStream(w http.ResponseWriter, r *http.Request) {
	id, out := rand.Text(), &responder{w: w}
	s.streams.Store(id, &stream{server: s, ctx: r.Context(), write: func(frame []byte) { out.event("message", frame) }})
	out.event("endpoint", []byte(messagesPath+"?stream="+id))
	<-r.Context().Done()
	s.streams.Delete(id)
	out.close()
}

func (s *Server) postToStream(w http.ResponseWriter, r *http.Request) {
	found, _ := s.streams.Load(r.URL.Query().Get("stream"))
	connection, known := found.(*stream)
	raw, _ := io.ReadAll(io.LimitReader(r.Body, maxRequestBytes)) // what is cut short is refused as malformed
	switch {
	case !known:
		http.Error(w, "unknown stream", http.StatusNotFound)
	case s.newCall(r.Context(), raw, "").Malformed:
		http.Error(w, "the message is not JSON", http.StatusBadRequest)
	default:
		w.WriteHeader(http.StatusAccepted)
		go connection.receive(raw)
	}
}
