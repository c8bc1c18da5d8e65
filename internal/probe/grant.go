package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/mcp/authmeta"
	"github.com/passmcp/passmcp-action/internal/record"
)

// grantor is where and how a run asks for tokens: the user's client, with its gaps filled from the metadata.
type grantor struct {
	run *run
	target.Client
	metadata authmeta.Document
}

var errNoServer = errors.New("the server names no authorization server whose metadata can be read; pass --token-url")

func (r *run) newGrantor() (*grantor, error) {
	g := &grantor{run: r, Client: r.target.Credentials.Client}
	err := g.chooseServer()
	if g.TokenURL != "" {
		override := record.Override{URL: g.TokenURL}
		if err = r.canHoldSecrets(g.TokenURL); err != nil {
			override.Unusable = err.Error()
		}
		note(r, record.OverrideFact, override)
	} else if err == nil {
		g.TokenURL = g.metadata.Text("token_endpoint")
		err = r.canHoldSecrets(g.TokenURL)
	}
	scopes := strings.Fields(r.oauth.stranger.Challenges().Param("scope"))
	if len(scopes) == 0 {
		scopes = r.oauth.resource.List("scopes_supported")
	}
	g.Scope = cmp.Or(g.Scope, strings.Join(slices.DeleteFunc(scopes, func(scope string) bool { return scope == "offline_access" }), " "))
	// A server that could name any resource could collect tokens that are meant for another.
	if own, fits := r.ownResource(); fits {
		g.Resource = cmp.Or(g.Resource, own)
	}
	g.Resource = cmp.Or(g.Resource, authmeta.Canonical(r.target.URL))
	return g, err
}

// ownResource returns the identifier in the server's metadata, and whether it covers the endpoint.
func (r *run) ownResource() (string, bool) {
	own := r.oauth.resource.Text("resource")
	u := authmeta.WebURL(own)
	return own, u != nil && u.Fragment == "" && authmeta.FitOf(u, r.target.URL) <= authmeta.Parent
}

// chooseServer takes the authorization server that the user named, or else the first that owns its metadata.
func (g *grantor) chooseServer() error {
	r, candidates := g.run, g.run.oauth.servers
	if g.Issuer != "" {
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(s authServer) bool { return !authmeta.SameButForSlash(s.issuer, g.Issuer) })
		if len(candidates) == 0 {
			candidates = []authServer{r.findServer(r.ctx, g.Issuer, true)}
		}
	}
	err := errNoServer
	for _, server := range candidates {
		if claimed := server.metadata.Text("issuer"); server.metadata != nil && authmeta.SameButForSlash(claimed, server.issuer) {
			g.Issuer, g.metadata = claimed, server.metadata
			return nil
		} else if server.metadata != nil {
			err = fmt.Errorf("the metadata of %s names the issuer %q, so it is not trusted; pass --token-url", server.issuer, claimed)
		}
	}
	return err
}

// canHoldSecrets refuses a URL to which a secret would travel in the clear over the internet.
func (r *run) canHoldSecrets(address string) error {
	ctx, cancel := context.WithTimeout(r.ctx, metadataLimit)
	defer cancel()
	switch u := authmeta.WebURL(address); {
	case u == nil:
		return fmt.Errorf("the authorization server's endpoint %q is not a URL", address)
	case u.Scheme == "http" && !r.http.Guard.ClassOf(ctx, u.Hostname()).IsLocal():
		return fmt.Errorf("%s is plain http, and not on a private address, so no secret is sent there", address)
	}
	return nil
}

// authMethod returns how the client proves itself. RFC 8414 makes Basic the default.
func (g *grantor) authMethod() string {
	const offered = "token_endpoint_auth_methods_supported"
	switch {
	case g.AuthMethod != "":
		return g.AuthMethod
	case g.Secret.Text == "" && g.ID.Text != "":
		return target.PublicClient
	case g.metadata.Lists(offered, target.SecretPost) && !g.metadata.Lists(offered, target.SecretBasic):
		return target.SecretPost
	}
	return target.SecretBasic
}
