package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/record"
)

const pong = `{"jsonrpc":"2.0","id":1,"result":{}}`

func roomyBudget() *Budget { return &Budget{Limits: settings.Default().Limits, Halt: func(error) {}} }

// serving returns a client with the URL of a server on loopback.
func serving(t *testing.T, handle http.HandlerFunc) (*HTTP, string) {
	t.Helper()
	server := httptest.NewServer(handle)
	h := &HTTP{Guard: &Guard{Network: SystemNetwork, TargetHost: "127.0.0.1", TrustTarget: true}, Budget: roomyBudget(), Pacer: &Pacer{}}
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return h, server.URL
}

func emit(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	fmt.Fprint(w, text)
	w.(http.Flusher).Flush()
}

func pingOver(ctx context.Context, transport Transport) *Exchange {
	return transport.Send(ctx, Request{Body: []byte(`{"jsonrpc":"2.0","id":1,"method":"ping"}`), ID: []byte("1"), Header: http.Header{}})
}

func received(e *Exchange) []string {
	var all []string
	for _, raw := range e.Received {
		all = append(all, string(raw))
	}
	return all
}

func TestEventsAreParsedAsTheHTMLStandardSays(t *testing.T) {
	for name, c := range map[string]struct {
		stream string
		want   []string
	}{
		"line ends":      {"data: a\r\n\r\ndata: b\r\rdata: c\n\n", []string{"=a", "=b", "=c"}},
		"several lines":  {"data: {\ndata:}\n\n", []string{"={\n}"}},
		"names":          {"event: endpoint\ndata: /m\n\ndata: x\n\n", []string{"endpoint=/m", "=x"}},
		"byte order":     {"\uFEFFdata: a\n\n", []string{"=a"}},
		"no data":        {": hello\n\nid: 1\ndata:\n\nevent: ping\n\nunknown: 1\ndata: a\n\n", []string{"=a"}},
		"never finished": {"data: a\n\ndata: b\n", []string{"=a"}},
	} {
		for _, stream := range []io.Reader{strings.NewReader(c.stream), iotest.OneByteReader(strings.NewReader(c.stream))} {
			var got []string
			err := (&eventReader{budget: roomyBudget()}).read(stream, func(name string, data []byte) error {
				got = append(got, name+"="+string(data))
				return nil
			})
			if !errors.Is(err, io.EOF) || !slices.Equal(got, c.want) {
				t.Errorf("%s: got %q and %v, want %q", name, got, err, c.want)
			}
		}
	}
}

func TestAnEventOfManyLinesIsHeldToTheMessageLimit(t *testing.T) {
	budget := roomyBudget()
	budget.Limits.MessageBytes = 100
	err := (&eventReader{budget: budget}).read(strings.NewReader(strings.Repeat("data: 0123456789\n", 20)), nil)
	if limit, ok := errors.AsType[*LimitError](err); !ok || limit.Flag != "max-message-bytes" {
		t.Errorf("got %v", err)
	}
}

func TestAStreamIsReadToItsReplyAndNoFurther(t *testing.T) {
	const progress = `{"jsonrpc":"2.0","method":"notifications/progress"}`
	h, url := serving(t, func(w http.ResponseWriter, r *http.Request) {
		emit(w, "event: other\ndata: x\n\ndata: "+progress+"\n\ndata: "+pong+"\n\n")
		<-r.Context().Done()
	})
	if e := pingOver(t.Context(), &Streamable{h, url}); e.Failure != nil || !slices.Equal(received(e), []string{progress, pong}) {
		t.Errorf("got %q and %v", received(e), e.Failure)
	}
}

func TestAStreamThatEndsEarlyIsResumedByItsLastID(t *testing.T) {
	h, url := serving(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.Method + " " + r.Header.Get("Last-Event-ID") {
		case "POST ":
			emit(w, "id: a\nretry: 1\ndata:\n\n")
		case "GET a":
			emit(w, "id: b\ndata:\n\n")
		case "GET b":
			emit(w, "id: c\ndata: "+pong+"\n\n")
		}
	})
	if e := pingOver(t.Context(), &Streamable{h, url}); e.Failure != nil || !slices.Equal(received(e), []string{pong}) {
		t.Errorf("got %q and %v", received(e), e.Failure)
	}
}

func TestAReplyThatBreaksOffNamesTheCause(t *testing.T) {
	for name, c := range map[string]struct {
		handle  http.HandlerFunc
		kind    record.FailureKind
		message string
	}{
		"empty stream": {func(w http.ResponseWriter, _ *http.Request) { emit(w, ": bye\n\n") }, record.Closed, "the stream ended before the reply"},
		"cannot resume": {func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				emit(w, "id: a\ndata:\n\n")
			}
		}, record.Closed, "the stream ended before the reply"},
		"half a body": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, pong[:9])
		}, record.Closed, "the server closed the connection"},
		"silence": {func(w http.ResponseWriter, r *http.Request) {
			emit(w, "")
			<-r.Context().Done()
		}, record.TimedOut, "timed out after 1s"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h, url := serving(t, c.handle)
			limit := time.Minute
			if c.kind == record.TimedOut {
				limit = time.Second
			}
			e := pingOver(WithCallTimeout(t.Context(), limit), &Streamable{h, url})
			if e.Failure == nil || *e.Failure != (record.Failure{Kind: c.kind, Message: c.message}) {
				t.Errorf("got %v", e.Failure)
			}
		})
	}
}
