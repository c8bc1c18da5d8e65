package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"

	"golang.org/x/oauth2"

	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/probe/message"
	"github.com/passmcp/passmcp-action/internal/record"
)

// Browser is the part of a login that happens outside passmcp.
type Browser interface {
	RedirectURI() string
	// Visit sends the user to a page, and returns the query of the redirect that comes back with this state.
	Visit(ctx context.Context, page, state string) (url.Values, error)
	Say(format string, args ...any)
}

// Login gets a person's access token by the authorization code flow.
func (c *Client) Login(browser Browser) (string, error) {
	err := c.prepareLogin()
	if err == nil && c.Register {
		c.AuthMethod = cmp.Or(c.AuthMethod, target.PublicClient)
		err = c.register(message.Object{
			"application_type": "native", "grant_types": []string{"authorization_code"}, "response_types": []string{"code"},
			"redirect_uris": []string{browser.RedirectURI()},
		})
		defer c.cleanUp(browser)
	}
	if err != nil {
		return "", err
	}
	return c.authorize(browser)
}

// prepareLogin stops, before the user sees a page, wherever MCP tells a client to.
func (c *Client) prepareLogin() error {
	named := c.AuthURL != ""
	c.AuthURL = cmp.Or(c.AuthURL, c.metadata.Text("authorization_endpoint"))
	switch own, fits := c.found.ownResource(); {
	case c.found.resource != nil && !fits && c.server.Target.Credentials.Client.Resource == "":
		return fmt.Errorf("the metadata is for the resource %q, not for %s; pass --resource if that is intended", own, c.Resource)
	case !named && !c.metadata.Has("code_challenge_methods_supported"):
		return errors.New("PKCE is not advertised by the authorization server; if it supports S256, as Entra ID and Cognito do, name its authorization endpoint with --auth-url")
	case !named && !c.metadata.Lists("code_challenge_methods_supported", "S256"):
		return errors.New("the authorization server does not offer PKCE with S256")
	case !c.IsSet() && c.metadata.Has("registration_endpoint"):
		return errors.New("a client is needed; pass --client-id or --client-metadata-url, or --register to make one on the authorization server")
	case !c.IsSet():
		return errors.New("a client is needed; pass --client-id or --client-metadata-url")
	}
	return c.canHoldSecrets(c.AuthURL)
}

func (c *Client) authorize(browser Browser) (string, error) {
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	config := oauth2.Config{ClientID: c.ID.Text, Endpoint: oauth2.Endpoint{AuthURL: c.AuthURL}, RedirectURL: browser.RedirectURI()}
	if c.Scope != "" {
		config.Scopes = []string{c.Scope}
	}
	page := config.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("resource", c.Resource))
	answer, err := browser.Visit(c.server.Context(), page, state)
	if err == nil {
		err = c.checkResponse(answer)
	}
	if err != nil {
		return "", err
	}
	c.server.Secrets.Add(verifier, answer.Get("code"))
	token, err := c.requestToken(record.TokenRequest, url.Values{
		"grant_type": {"authorization_code"}, "code": {answer.Get("code")}, "code_verifier": {verifier}, "redirect_uri": {browser.RedirectURI()},
	})
	if err != nil {
		return "", err
	}
	return token.AccessToken, nil
}

// checkResponse checks who sent an authorization response (RFC 9207) before anything in it is used or shown.
func (c *Client) checkResponse(answer url.Values) error {
	switch {
	case answer.Has("iss") && c.Issuer == "":
		return errors.New("the response names an issuer, and none is known to compare it with; pass --authorization-server")
	case answer.Has("iss") && (answer.Get("iss") != c.Issuer || len(answer["iss"]) > 1):
		return fmt.Errorf("the response names the issuer %q; expected %q", answer.Get("iss"), c.Issuer)
	case !answer.Has("iss") && c.metadata.IsTrue("authorization_response_iss_parameter_supported"):
		return errors.New("the response names no issuer, though the authorization server says that it sends iss")
	case answer.Has("error"):
		return errors.New("the authorization server refused" + oauthError(answer.Get("error"), answer.Get("error_description")))
	case answer.Get("code") == "":
		return errors.New("the response holds no code")
	}
	return nil
}

// cleanUp deletes the client that the login registered, or says that it stays.
func (c *Client) cleanUp(browser Browser) {
	if c.Unregister() {
		browser.Say("the registered client is deleted again; if that ends its token too, pass --keep-client")
	} else if c.ID.Text != "" {
		browser.Say("the registered client stays on the authorization server; its id is %s", c.ID.Text)
	}
}
