package probe

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"

	"golang.org/x/oauth2"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/record"
)

// Browser is the part of a login that happens outside passmcp.
type Browser interface {
	RedirectURI() string
	// Visit sends the user to a page, and returns the query of the redirect that comes back with this state.
	Visit(ctx context.Context, page, state string) (url.Values, error)
	Say(format string, args ...any)
}

// ErrNoLogin says that the server is open, and names no authorization server.
var ErrNoLogin = errors.New("the server asks for no login")

// Login gets a person's access token by the authorization code flow. Its errors hold no secret.
func Login(ctx context.Context, t *target.Target, env Environment, browser Browser) (string, error) {
	r := newRun(ctx, t, env)
	defer r.halt(nil)
	defer r.closeClients()
	token, err := r.login(browser)
	if err != nil && !errors.Is(err, ErrNoLogin) {
		err = errors.New(r.secrets.URL(err.Error()))
	}
	return token, err
}

func (r *run) login(browser Browser) (string, error) {
	r.settings.Phases = []settings.Phase{settings.Discovery} // which leaves out the probes of TLS
	if err := r.probeNet(); err != nil {
		return "", err
	}
	if err := r.probeDiscovery(); err != nil {
		return "", err
	}
	r.oauth.aside.Wait()
	g, err := r.newGrantor()
	if errors.Is(err, errNoServer) && !r.isProtected() {
		return "", ErrNoLogin
	}
	if err == nil {
		err = g.prepareLogin()
	}
	if err == nil && g.Register {
		g.AuthMethod = cmp.Or(g.AuthMethod, target.PublicClient)
		err = g.register(object{
			"application_type": "native", "grant_types": []string{"authorization_code"}, "response_types": []string{"code"},
			"redirect_uris": []string{browser.RedirectURI()},
		})
		defer g.farewell(browser)
	}
	if err != nil {
		return "", err
	}
	return g.authorize(browser)
}

// prepareLogin stops, before the user sees a page, wherever MCP tells a client to.
func (g *grantor) prepareLogin() error {
	r, named := g.run, g.AuthURL != ""
	g.AuthURL = cmp.Or(g.AuthURL, g.metadata.Text("authorization_endpoint"))
	switch own, fits := r.ownResource(); {
	case r.oauth.resource != nil && !fits && r.target.Credentials.Client.Resource == "":
		return fmt.Errorf("the metadata is for the resource %q, not for %s; pass --resource if that is intended", own, g.Resource)
	case !named && !g.metadata.Has("code_challenge_methods_supported"):
		return errors.New("PKCE is not advertised by the authorization server; if it supports S256, as Entra ID and Cognito do, name its authorization endpoint with --auth-url")
	case !named && !g.metadata.Lists("code_challenge_methods_supported", "S256"):
		return errors.New("the authorization server does not offer PKCE with S256")
	case !g.IsSet() && g.metadata.Has("registration_endpoint"):
		return errors.New("a client is needed; pass --client-id or --client-metadata-url, or --register to make one on the authorization server")
	case !g.IsSet():
		return errors.New("a client is needed; pass --client-id or --client-metadata-url")
	}
	return r.canHoldSecrets(g.AuthURL)
}

func (g *grantor) authorize(browser Browser) (string, error) {
	state, verifier := rand.Text(), oauth2.GenerateVerifier()
	config := oauth2.Config{ClientID: g.ID.Text, Endpoint: oauth2.Endpoint{AuthURL: g.AuthURL}, RedirectURL: browser.RedirectURI()}
	if g.Scope != "" {
		config.Scopes = []string{g.Scope}
	}
	page := config.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), oauth2.SetAuthURLParam("resource", g.Resource))
	answer, err := browser.Visit(g.run.ctx, page, state)
	if err == nil {
		err = g.vet(answer)
	}
	if err != nil {
		return "", err
	}
	g.run.secrets.Add(verifier, answer.Get("code"))
	token, err := g.requestToken(record.TokenRequest, url.Values{
		"grant_type": {"authorization_code"}, "code": {answer.Get("code")}, "code_verifier": {verifier}, "redirect_uri": {browser.RedirectURI()},
	})
	if err != nil {
		return "", err
	}
	return token.AccessToken, nil
}

// vet checks who sent an authorization response (RFC 9207) before anything in it is used or shown.
func (g *grantor) vet(answer url.Values) error {
	switch {
	case answer.Has("iss") && g.Issuer == "":
		return errors.New("the response names an issuer, and none is known to compare it with; pass --authorization-server")
	case answer.Has("iss") && (answer.Get("iss") != g.Issuer || len(answer["iss"]) > 1):
		return fmt.Errorf("the response names the issuer %q; expected %q", answer.Get("iss"), g.Issuer)
	case !answer.Has("iss") && g.metadata.IsTrue("authorization_response_iss_parameter_supported"):
		return errors.New("the response names no issuer, though the authorization server says that it sends iss")
	case answer.Has("error"):
		return errors.New("the authorization server refused" + oauthError(answer.Get("error"), answer.Get("error_description")))
	case answer.Get("code") == "":
		return errors.New("the response holds no code")
	}
	return nil
}

// farewell deletes the client that the login registered, or says that it stays.
func (g *grantor) farewell(browser Browser) {
	if g.run.oauth.unregister != nil {
		g.run.oauth.unregister()
	}
	if g.run.oauth.unregistered {
		browser.Say("the registered client is deleted again; if that ends its token too, pass --keep-client")
	} else if g.ID.Text != "" {
		browser.Say("the registered client stays on the authorization server; its id is %s", g.ID.Text)
	}
}
