package probe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/text/excerpt"
)

// renewalPause keeps a failing token endpoint from being asked before every request.
const renewalPause = 5 * time.Second

// obtainToken gets the run's first token, if the user gave an OAuth client.
func (r *run) obtainToken() error {
	if !r.target.Credentials.Client.IsSet() {
		return nil
	}
	g, err := r.newGrantor()
	if errors.Is(err, errNoServer) && !r.isProtected() {
		return nil // the server has no login
	}
	if err == nil && g.Register {
		err = g.register(object{"grant_types": []string{"client_credentials"}, "response_types": []string{}, "redirect_uris": []string{}})
	}
	keeper := &tokenKeeper{grantor: g}
	if err != nil {
		note(r, record.GrantFact, record.Grant{Error: err.Error()})
	} else {
		err = keeper.renew(record.TokenRequest)
	}
	if err != nil {
		return fmt.Errorf("no token could be had: %w", err)
	}
	r.oauth.tokens = keeper
	return nil
}

// tryRenewal replaces the token before it ends, and goes on in the session that the old one opened.
func (r *run) tryRenewal(c *client) {
	keeper := r.oauth.tokens
	if keeper == nil || !r.settings.Selects(settings.Resilience) {
		return
	}
	valid := c.guardedRequest(record.RenewedToken)
	valid.control = c.send(c.guardedRequest(record.OwnSession)).Event
	keeper.mu.Lock()
	old := keeper.token
	err := keeper.renew(record.TokenRenewal)
	keeper.mu.Unlock()
	if err == nil && !c.send(valid).HasResult() {
		// The other checks still get their turn, with the token that the session knows.
		keeper.mu.Lock()
		defer keeper.mu.Unlock()
		keeper.token = old
	}
}

// tokenKeeper holds the run's token, and gets another before it ends.
type tokenKeeper struct {
	grantor *grantor

	mu      sync.Mutex
	token   oauth2.Token
	renewAt time.Time
}

func (k *tokenKeeper) current() string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.renewAt.IsZero() && time.Now().After(k.renewAt) && k.renew(record.TokenRenewal) != nil {
		k.renewAt = time.Now().Add(renewalPause)
	}
	return k.token.AccessToken
}

// renew uses the refresh token if there is one, and else the client's credentials.
func (k *tokenKeeper) renew(label record.Label) error {
	var grant url.Values
	if k.token.RefreshToken != "" {
		grant = url.Values{"grant_type": {"refresh_token"}, "refresh_token": {k.token.RefreshToken}}
	}
	token, err := k.grantor.requestToken(label, grant)
	if err != nil {
		k.token.RefreshToken = ""
		return err
	}
	if k.token, k.renewAt = *token, (time.Time{}); !token.Expiry.IsZero() {
		k.renewAt = time.Now().Add(max(time.Until(token.Expiry)/5*4, time.Second/2))
	}
	return nil
}

// requestToken asks for a token with a grant, which is the client's credentials if it is nil.
func (g *grantor) requestToken(label record.Label, grant url.Values) (*oauth2.Token, error) {
	// This one call serves every grant, as it alone lets each carry RFC 8707's resource.
	config := clientcredentials.Config{
		ClientID: g.ID.Text, ClientSecret: g.Secret.Text, TokenURL: g.TokenURL, AuthStyle: oauth2.AuthStyleInParams,
		EndpointParams: url.Values{"resource": {g.Resource}},
	}
	switch g.authMethod() {
	case target.SecretBasic:
		config.AuthStyle = oauth2.AuthStyleInHeader
	case target.PublicClient:
		config.ClientSecret = ""
	}
	if grant == nil && g.Scope != "" {
		config.EndpointParams.Set("scope", g.Scope)
	}
	for _, param := range g.Params {
		config.EndpointParams.Set(param.Name, param.Text)
	}
	maps.Copy(config.EndpointParams, grant)
	transport := &loggedTransport{run: g.run, label: label}
	token, err := config.Token(context.WithValue(g.run.ctx, oauth2.HTTPClient, &http.Client{Transport: transport}))
	if err == nil {
		idToken, _ := token.Extra("id_token").(string)
		if g.run.secrets.Add(token.AccessToken, token.RefreshToken, idToken); !target.IsToken(token.AccessToken) {
			err = errors.New("the token holds a space or a line break")
		}
	}
	seen := g.describe(token, err, transport.answer)
	if transport.answer.Event != nil {
		record.GrantFact.Set(&transport.answer.Facts, seen)
	}
	if err != nil {
		return nil, errors.New(seen.Error)
	}
	return token, nil
}

func (g *grantor) describe(token *oauth2.Token, err error, answer reply) record.Grant {
	seen := record.Grant{ClientID: g.ID.Text, Requested: strings.Fields(g.Scope)}
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case refused:
		seen.Code = refusal.ErrorCode
		seen.Error = fmt.Sprintf("%s answered HTTP %d%s", g.TokenURL, answer.Status, oauthError(refusal.ErrorCode, refusal.ErrorDescription))
	case err != nil && answer.Event != nil && answer.Failure != nil:
		seen.Error = g.TokenURL + " gave no answer (" + answer.Failure.Message + ")"
	case err != nil:
		seen.Error = g.TokenURL + " gave no token (" + strings.TrimPrefix(err.Error(), "oauth2: ") + ")"
	default:
		granted, _ := token.Extra("scope").(string)
		seen.TokenType, seen.Granted = token.TokenType, strings.Fields(granted)
		if !token.Expiry.IsZero() {
			seen.Lifetime = cmp.Or(time.Until(token.Expiry).Round(time.Second), time.Second)
		}
	}
	return seen
}

// oauthError words the error members of a response, to follow its status.
func oauthError(code, description string) string {
	if code == "" {
		return ""
	}
	return " with " + excerpt.Of(strings.TrimSuffix(code+": "+description, ": "), 200)
}

// loggedTransport carries the one request that x/oauth2 makes through the guard, and into the record.
type loggedTransport struct {
	run    *run
	label  record.Label
	answer reply
}

func (t *loggedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	defer request.Body.Close()
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	t.answer = t.run.postSecrets(t.label, request.URL.String(), request.Header.Clone(), body)
	if t.answer.Failure != nil {
		return nil, errors.New(t.answer.Failure.Message)
	}
	// Without its Location, net/http cannot carry the secret on to wherever a redirect points.
	header := http.Header{"Content-Type": {t.answer.ResponseHeaders.Get("Content-Type")}}
	return &http.Response{StatusCode: t.answer.Status, Header: header, Body: io.NopCloser(bytes.NewReader(t.answer.body())), Request: request}, nil
}

// postSecrets posts to an endpoint that answers with secrets, so the record keeps the body of an error alone.
func (r *run) postSecrets(label record.Label, address string, header http.Header, body []byte) reply {
	out := wire.Request{URL: address, Header: r.plainGet(address).Header, Body: body}
	maps.Copy(out.Header, header)
	answer := r.exchange(r.ctx, label, out, r.http.Fetch)
	if answer.Status < http.StatusBadRequest {
		answer.Received = nil
	}
	return answer
}
