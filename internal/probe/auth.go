package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/mcp/authmeta"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

const needsCredentials = "the server needs credentials and none were given"

// probeAuth finds out whom the server serves: a made-up token, the user, and tokens that are not for here.
func (r *run) probeAuth() error {
	if r.target.IsStdio() {
		return noAuthOnStdio
	}
	active := r.settings.Mode == settings.Check && r.isProtected()
	if active {
		r.tryRefused(record.InvalidToken, record.GarbageToken, r.oauth.stranger)
	}
	if r.target.Credentials.IsZero() {
		if active {
			r.tryDefaultEndpoints("")
			return r.whyDenied(r.oauth.stranger)
		}
		return nil
	}
	if err := r.obtainToken(); err != nil {
		return err
	}
	user := r.contact(record.User)
	if user.denied() {
		return r.whyDenied(user.decisive)
	}
	if active && user.opened() {
		r.tryForeignTokens(user)
		r.tryDefaultEndpoints(user.sessions[0].state().revision)
		r.tryRenewal(user.sessions[0])
	}
	return nil
}

// reachTools returns the exchange that shows how far an identity gets towards the list of tools.
func (k *contact) reachTools(label record.Label) reply {
	if !k.opened() {
		return k.decisive
	}
	// A server of both generations may guard only one.
	var furthest reply
	for _, c := range k.sessions {
		if answer := c.send(request{label: label, method: mcp.Tools.Method}); furthest.Event == nil || isDenial(furthest) {
			furthest = answer
		}
	}
	return furthest
}

// tryRefused connects under an identity that the server must turn away, and labels the exchange that shows if it did.
func (r *run) tryRefused(identity record.Identity, label record.Label, control reply) {
	k := r.contact(identity)
	answer := k.decisive
	if k.opened() && (k.sessions[0].declares("tools") || r.contact(record.Anonymous).opened()) {
		answer = k.reachTools(label)
	}
	answer.Label, answer.Control = label, control.Seq
	for _, c := range k.sessions {
		c.close()
	}
}

func (r *run) tryForeignTokens(user *contact) {
	if !r.settings.Selects(settings.Auth) {
		return
	}
	foreign := r.target.Credentials.Foreign
	if foreign.WrongAudience.Text != "" {
		r.tryRefused(record.WrongAudience, record.WrongAudienceToken, user.decisive)
	}
	if foreign.Expired.Text != "" {
		r.tryRefused(record.Expired, record.ExpiredToken, user.decisive)
	}
	if foreign.OtherUser.Text != "" {
		r.contact(record.OtherUser) // the control: this token works in a session of its own
	}
	identity := record.InvalidToken
	if r.settings.Posture.TokenInQuery {
		identity = record.User
	}
	if r.token(record.User) != "" {
		r.tryQueryToken(user.sessions[0], identity)
	}
}

// tryQueryToken repeats the stranger's attempt with a token in the URL, and none in a header.
func (r *run) tryQueryToken(model *client, identity record.Identity) {
	address := *r.target.URL
	if address.RawQuery != "" {
		address.RawQuery += "&"
	}
	address.RawQuery += "access_token=" + url.QueryEscape(r.token(identity))
	c := r.newClient(record.Anonymous, mcp.Streamable)
	c.update(func() { c.transport = &wire.Streamable{HTTP: r.http, URL: address.String()} })
	defer c.close()
	var answer reply
	switch strangerOpened := r.contact(record.Anonymous).opened(); {
	case model.kind == mcp.SSE && strangerOpened:
		return // the stream is open to all, and its messages go to a URL of the server's choosing
	case model.kind == mcp.SSE:
		answer = c.peekAtStream(request{})
	case model.isStateless():
		answer = c.discover(r.ctx)
	default:
		answer = c.initialize(model.state().revision)
	}
	if c.isOpen() && r.contact(record.Anonymous).opened() {
		answer = c.send(request{method: mcp.Tools.Method})
	}
	answer.Label, answer.Identity, answer.Control = record.QueryToken, identity, r.oauth.stranger.Seq
}

// peekAtStream makes the GET that opens a stream, and hangs up at its headers.
func (c *client) peekAtStream(q request) reply {
	ctx, stop := context.WithCancelCause(c.run.ctx)
	defer stop(nil)
	edit := q.edit
	q.ctx, q.frame, q.notification = wire.WithCallTimeout(ctx, asideLimit), []byte{}, true
	q.edit = func(out *wire.Request) {
		out.Method, out.OnSent = http.MethodGet, func() { stop(wire.ErrEnough) }
		out.Header.Del("Content-Type")
		if out.Header.Set("Accept", "text/event-stream"); edit != nil {
			edit(out)
		}
	}
	return c.send(q)
}

// tryDefaultEndpoints asks for the paths that clients of 2025-03-26 use when a server has no metadata at all.
func (r *run) tryDefaultEndpoints(negotiated string) {
	revision := cmp.Or(r.settings.Posture.Spec, negotiated)
	hasMetadata := r.oauth.resource != nil || slices.ContainsFunc(r.oauth.servers, func(s authServer) bool { return s.metadata != nil })
	if hasMetadata || revision == "" || revision > mcp.Rev20250326 {
		return
	}
	var fetches []func()
	for _, path := range []string{"/authorize", "/token", "/register"} {
		fetches = append(fetches, func() {
			r.exchange(r.within(asideLimit), record.DefaultEndpoint, r.plainGet(authmeta.Origin(r.target.URL)+path), r.http.Fetch)
		})
	}
	together(fetches...)
}

// whyDenied explains why a run cannot go on after a valid request was denied.
func (r *run) whyDenied(answer reply) error {
	if r.target.Credentials.IsZero() {
		return errors.New(needsCredentials + "; pass --token-env NAME, or set token_env for the target")
	}
	return fmt.Errorf("the server rejected the credentials: req#%d got %s", answer.Seq, answer.Outcome())
}

// identity is the one that the phases from the handshake on use.
func (r *run) identity() record.Identity {
	if r.target.Credentials.IsZero() {
		return record.Anonymous
	}
	return record.User
}

// token returns the bearer token of an identity, if it has one.
func (r *run) token(identity record.Identity) string {
	credentials := &r.target.Credentials
	switch identity {
	case record.User:
		if r.oauth.tokens != nil {
			return r.oauth.tokens.current()
		}
		return credentials.Token.Text
	case record.InvalidToken:
		return "passmcp-invalid-" + r.traceID
	case record.WrongAudience:
		return credentials.Foreign.WrongAudience.Text
	case record.Expired:
		return credentials.Foreign.Expired.Text
	case record.OtherUser:
		return credentials.Foreign.OtherUser.Text
	}
	return ""
}

// baseHeaders returns the headers of every request to the target's own origin.
func (r *run) baseHeaders(identity record.Identity) http.Header {
	header, credentials, token := http.Header{}, r.target.Credentials, r.token(identity)
	header.Set("User-Agent", r.userAgent())
	header.Set("X-MCP-Trace-ID", r.traceID)
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	if identity == record.InvalidToken {
		// What is made up has the form of the real credential, so that it reaches the code that checks that.
		credentials = credentials.Forged(token)
	} else if identity != record.User {
		return header
	}
	for _, custom := range credentials.Headers {
		header.Set(custom.Name, custom.Text)
	}
	if credentials.Mode() == target.Basic {
		header.Set("Authorization", "Basic "+credentials.BasicAuthorization())
	}
	return header
}
