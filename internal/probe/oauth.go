package probe

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp/authmeta"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/text/excerpt"
	"github.com/passmcp/passmcp-action/internal/version"
)

// maxPageLength is how much the record keeps of a page that is not JSON. An error page shows its trace early.
const maxPageLength = 16 << 10

// oauthState is what a run has learnt of the server's login.
type oauthState struct {
	// aside counts the probes that nothing waits for until the run ends.
	aside  sync.WaitGroup
	oldTLS sync.Map

	// stranger is how far a client with no credentials got.
	stranger reply
	resource authmeta.Document
	servers  []authServer
	// tokens is nil unless the run gets its own.
	tokens *tokenKeeper
	// unregister deletes the client that the run registered.
	unregister   func()
	unregistered bool
}

// authServer is an authorization server that was looked up. Its metadata is nil if none was found.
type authServer struct {
	issuer   string
	metadata authmeta.Document
}

// probeAfterwards makes the probes that open further sessions. They come last, because some servers keep only their
// newest session.
func (r *run) probeAfterwards(blocked bool) {
	if !blocked && !r.target.IsStdio() && r.settings.Selects(settings.Auth) {
		r.phase.Store(settings.Auth)
		// The contact has the sessions even when the handshake phase is left out.
		for _, c := range r.contact(r.identity()).sessions {
			c.probeEnforcement()
			c.probeSessionGuard()
		}
	}
	r.oauth.aside.Wait()
	if r.oauth.unregister != nil {
		r.closeClients() // ending a session needs the client's token
		r.oauth.unregister()
	}
}

func (r *run) userAgent() string {
	return cmp.Or(r.settings.Posture.UserAgent, "passmcp/"+version.String())
}

// plainGet returns a request that may go to any origin, since it holds nothing of the user's.
func (r *run) plainGet(address string) wire.Request {
	return wire.Request{Method: http.MethodGet, URL: address, Header: http.Header{"Accept": {"application/json"}, "User-Agent": {r.userAgent()}}}
}

// exchange makes a request outside MCP and logs it. As with MCP's own, a 429 says nothing of the request.
func (r *run) exchange(ctx context.Context, label record.Label, out wire.Request, send func(context.Context, wire.Request) *wire.Exchange) reply {
	for try := 1; ; try++ {
		event := r.add(&record.Event{Kind: record.Exchange, Label: label})
		raw := send(ctx, out)
		head := *raw
		head.Received = nil
		r.fill(event, out, &head)
		for _, body := range raw.Received {
			kept := observe.Verbatim(body)
			kept.Text = excerpt.Of(kept.Text, maxPageLength)
			event.ResponseBytes, event.Received = len(body), []record.Body{kept}
		}
		if raw.Status != http.StatusTooManyRequests || try == maxThrottledTries {
			return reply{event, raw}
		}
		event.Label = record.Throttled
		if _, named := wire.RetryAfter(event.ResponseHeaders.Get("Retry-After"), time.Now()); !named {
			_ = wire.Sleep(ctx, throttleDelay<<(try-1)) // the next try sees a halt
		}
	}
}

// body returns the body of an exchange outside MCP, as the server sent it.
func (p reply) body() []byte {
	if len(p.raw.Received) == 0 {
		return nil
	}
	return p.raw.Received[0]
}
