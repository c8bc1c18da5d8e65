package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/passmcp/passmcp-action/internal/record"
)

// endpointGrace is how long a stream gets to name its endpoint. One that stays quiet is some other kind of stream.
const endpointGrace = 3 * time.Second

// SSE is the deprecated HTTP+SSE transport: messages are posted to an endpoint that the stream names.
type SSE struct {
	// Endpoint is where messages go. It usually holds the session id.
	Endpoint string

	http    *HTTP
	replies *replyMatcher
	stop    context.CancelCauseFunc
}

// OpenSSE opens the stream. The transport is nil if the server does not speak HTTP+SSE; the exchange then shows why.
func OpenSSE(ctx context.Context, h *HTTP, request Request, unsolicited func([]byte)) (*SSE, *Exchange) {
	limit, _ := ctx.Value(timeLimitKey{}).(time.Duration)
	streamCtx, stop := context.WithCancelCause(WithCallTimeout(ctx, 0))
	timer := time.AfterFunc(limit, func() { stop(callTimeout(limit)) })
	defer timer.Stop()

	request.Method = http.MethodGet
	c := h.start(streamCtx, request)
	if c.response == nil || !c.isStream() {
		defer stop(nil)
		if c.response == nil {
			return nil, c.finish(nil)
		}
		return nil, c.finish(h.readDocument(c))
	}
	timer.Reset(min(limit, endpointGrace))

	s := &SSE{http: h, replies: newReplyMatcher(unsolicited), stop: stop}
	opening := *c.Exchange
	endpoints := make(chan string, 1)
	go s.listen(c, endpoints)
	select {
	case endpoint := <-endpoints:
		opening.Received = [][]byte{[]byte(endpoint)}
		s.Endpoint, opening.Failure = resolveEndpoint(c, endpoint)
	case <-s.replies.closed:
		opening.Failure = &record.Failure{Kind: record.Closed, Message: "the stream named no endpoint"}
	}
	opening.Timings.Total = time.Since(c.started)
	if opening.Failure != nil {
		s.Close()
		return nil, &opening
	}
	return s, &opening
}

func resolveEndpoint(c *call, endpoint string) (string, *record.Failure) {
	base := c.response.Request.URL
	resolved, err := base.Parse(endpoint)
	if err != nil {
		return "", &record.Failure{Kind: record.Closed, Message: "the stream's endpoint is not a URL"}
	}
	if Origin(resolved) != Origin(base) {
		foreign := url.URL{Scheme: resolved.Scheme, Host: resolved.Host}
		return "", &record.Failure{Kind: record.Guarded, Message: fmt.Sprintf("the stream names an endpoint on another origin, %s", &foreign)}
	}
	return resolved.String(), nil
}

func (s *SSE) listen(c *call, endpoints chan<- string) {
	events := eventReader{budget: s.http.Budget}
	named := false
	err := events.read(c.response.Body, func(name string, data []byte) error {
		switch {
		case name == "endpoint" && !named:
			named = true
			endpoints <- string(data)
		case carriesMessage(name):
			s.replies.deliver(data)
		}
		return nil
	})
	_ = c.response.Body.Close()
	c.cancel()
	if errors.Is(err, io.EOF) {
		err = errStreamEnded
	}
	s.replies.close(err)
}

// Send posts a frame and waits for its reply on the stream.
func (s *SSE) Send(ctx context.Context, request Request) *Exchange {
	request.URL = cmp.Or(request.URL, s.Endpoint)
	w := s.replies.expect(request)
	defer s.replies.forget(w)
	c := s.http.start(ctx, request)
	if c.response == nil {
		return c.finish(nil)
	}
	err := s.http.readDocument(c)
	if c.isServed() {
		request.sent()
	}
	if err == nil && w != nil && c.Status < 300 {
		c.Received = nil // the body of an acknowledgement says nothing
		err = s.replies.await(c.ctx, w, request, c.Exchange)
	}
	return c.finish(err)
}

// Close ends the stream, and with it the session.
func (s *SSE) Close() {
	s.stop(ErrEnough)
	<-s.replies.closed
}
