package wire

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passmcp/passmcp-action/internal/record"
)

// openOn opens the transport on a server that starts its stream with first, and answers a POST with reply on it.
func openOn(t *testing.T, first, reply string) (*SSE, *Exchange) {
	t.Helper()
	posted := make(chan struct{})
	h, url := serving(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && r.URL.String() == "/messages?stream=1" {
			w.WriteHeader(http.StatusAccepted)
			close(posted)
			return
		}
		if emit(w, first); !strings.Contains(first, "endpoint") {
			return
		}
		select {
		case <-posted:
			emit(w, reply)
		case <-r.Context().Done():
		}
	})
	return OpenSSE(WithCallTimeout(t.Context(), time.Minute), h, Request{URL: url + "/sse"}, func([]byte) {})
}

const endpointEvent = "event: endpoint\ndata: /messages?stream=1\n\n"

func TestAMessageGoesToTheEndpointAndItsReplyComesOnTheStream(t *testing.T) {
	transport, _ := openOn(t, endpointEvent, "event: message\ndata: "+pong+"\n\n")
	defer transport.Close()
	if e := pingOver(t.Context(), transport); e.Failure != nil || !slices.Equal(received(e), []string{pong}) {
		t.Errorf("got %q and %v", received(e), e.Failure)
	}
}

func TestTheEndOfTheStreamEndsTheWaitForAReply(t *testing.T) {
	transport, _ := openOn(t, endpointEvent, ": bye\n\n")
	defer transport.Close()
	if e := pingOver(t.Context(), transport); e.Failure == nil || e.Failure.Kind != record.Closed {
		t.Errorf("got %v", e.Failure)
	}
}

func TestAStreamWithNoUsableEndpointIsNoTransport(t *testing.T) {
	for first, want := range map[string]string{
		"data: hello\n\n": "named no endpoint",
		"event: endpoint\ndata: https://elsewhere.invalid/messages\n\n": "another origin",
	} {
		if transport, e := openOn(t, first, ""); transport != nil || !strings.Contains(e.Failure.Message, want) {
			t.Errorf("%q: got %v, want %q", first, e.Failure, want)
		}
	}
}
