package oauth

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

	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/probe/message"
	"github.com/passmcp/passmcp-action/internal/probe/session"
	"github.com/passmcp/passmcp-action/internal/record"
)

// renewalPause keeps a failing token endpoint from being asked before every request.
const renewalPause = 5 * time.Second

// Tokens holds a token in the client's own name, and gets another before it ends.
type Tokens struct {
	client  *Client
	mu      sync.Mutex
	token   oauth2.Token
	renewAt time.Time
}

// OwnTokens gets the first token by the client's credentials, after registering the client if the user asked for that.
func (c *Client) OwnTokens() (*Tokens, error) {
	if c.Register {
		err := c.register(message.Object{"grant_types": []string{"client_credentials"}, "response_types": []string{}, "redirect_uris": []string{}})
		if err != nil {
			c.server.Add(record.GrantFact.Note(record.Grant{Error: err.Error()}))
			return nil, err
		}
	}
	k := &Tokens{client: c}
	return k, k.renew(record.TokenRequest)
}

// TryRenewal replaces the token before it ends. If works says that the new one does not, the old one stays in use.
func (k *Tokens) TryRenewal(works func() bool) error {
	k.mu.Lock()
	old := k.token
	err := k.renew(record.TokenRenewal)
	k.mu.Unlock()
	if err == nil && !works() {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.token = old
	}
	return err
}

// Current returns the token to send now.
func (k *Tokens) Current() string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.renewAt.IsZero() && time.Now().After(k.renewAt) && k.renew(record.TokenRenewal) != nil {
		k.renewAt = time.Now().Add(renewalPause)
	}
	return k.token.AccessToken
}

// renew uses the refresh token if there is one, and else the client's credentials.
func (k *Tokens) renew(label record.Label) error {
	var grant url.Values
	if k.token.RefreshToken != "" {
		grant = url.Values{"grant_type": {"refresh_token"}, "refresh_token": {k.token.RefreshToken}}
	}
	token, err := k.client.requestToken(label, grant)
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
func (c *Client) requestToken(label record.Label, grant url.Values) (*oauth2.Token, error) {
	// This one call serves every grant, as it alone lets each carry RFC 8707's resource.
	config := clientcredentials.Config{
		ClientID: c.ID.Text, ClientSecret: c.Secret.Text, TokenURL: c.TokenURL, AuthStyle: oauth2.AuthStyleInParams,
		EndpointParams: url.Values{"resource": {c.Resource}},
	}
	switch c.authMethod() {
	case target.SecretBasic:
		config.AuthStyle = oauth2.AuthStyleInHeader
	case target.PublicClient:
		config.ClientSecret = ""
	}
	if grant == nil && c.Scope != "" {
		config.EndpointParams.Set("scope", c.Scope)
	}
	for _, param := range c.Params {
		config.EndpointParams.Set(param.Name, param.Text)
	}
	maps.Copy(config.EndpointParams, grant)
	transport := &loggedTransport{client: c, label: label}
	token, err := config.Token(context.WithValue(c.server.Context(), oauth2.HTTPClient, &http.Client{Transport: transport}))
	if err == nil {
		idToken, _ := token.Extra("id_token").(string)
		if c.server.Secrets.Add(token.AccessToken, token.RefreshToken, idToken); !target.IsToken(token.AccessToken) {
			err = errors.New("the token holds a space or a line break")
		}
	}
	seen := c.describe(token, err, transport.answer)
	if transport.answer.Event != nil {
		record.GrantFact.Set(&transport.answer.Facts, seen)
	}
	if err != nil {
		return nil, errors.New(seen.Error)
	}
	return token, nil
}

func (c *Client) describe(token *oauth2.Token, err error, answer session.Reply) record.Grant {
	seen := record.Grant{ClientID: c.ID.Text, Requested: strings.Fields(c.Scope)}
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case refused:
		seen.Code = refusal.ErrorCode
		seen.Error = fmt.Sprintf("%s answered HTTP %d%s", c.TokenURL, answer.Status, oauthError(refusal.ErrorCode, refusal.ErrorDescription))
	case err != nil && answer.Event != nil && answer.Failure != nil:
		seen.Error = c.TokenURL + " gave no answer (" + answer.Failure.Message + ")"
	case err != nil:
		seen.Error = c.TokenURL + " gave no token (" + strings.TrimPrefix(err.Error(), "oauth2: ") + ")"
	default:
		granted, _ := token.Extra("scope").(string)
		seen.TokenType, seen.Granted = token.TokenType, strings.Fields(granted)
		if !token.Expiry.IsZero() {
			seen.Lifetime = cmp.Or(time.Until(token.Expiry).Round(time.Second), time.Second)
		}
	}
	return seen
}

// loggedTransport carries the one request that x/oauth2 makes through the guard, and into the record.
type loggedTransport struct {
	client *Client
	label  record.Label
	answer session.Reply
}

func (t *loggedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	defer request.Body.Close()
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	t.answer = t.client.postSecrets(t.label, request.URL.String(), request.Header.Clone(), body)
	if t.answer.Failure != nil {
		return nil, errors.New(t.answer.Failure.Message)
	}
	// Without its Location, net/http cannot carry the secret on to wherever a redirect points.
	header := http.Header{"Content-Type": {t.answer.ResponseHeaders.Get("Content-Type")}}
	return &http.Response{StatusCode: t.answer.Status, Header: header, Body: io.NopCloser(bytes.NewReader(t.answer.Body())), Request: request}, nil
}
