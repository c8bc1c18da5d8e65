package target

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/mcp/authmeta"
)

// Client is the OAuth client that gets a target's tokens. What it leaves empty comes from the server's metadata.
type Client struct {
	ID, Secret Value
	// Register allows dynamic registration when there is no ID. The client is deleted afterwards, unless Keep is set.
	Register, Keep bool
	// Issuer is the one authorization server that the secret may go to.
	Issuer, TokenURL, AuthURL string
	Scope, Resource           string
	AuthMethod                string
	// Params are added to each request for a token.
	Params []Value
}

// The ways for a client to prove itself at the token endpoint.
const (
	SecretBasic  = "client_secret_basic" //nolint:gosec // a method's name
	SecretPost   = "client_secret_post"  //nolint:gosec // a method's name
	PublicClient = "none"
)

// IsSet reports whether there is a client, or leave to register one.
func (c Client) IsSet() bool { return c.ID.Text != "" || c.Register }

// Validate checks what needs no variable read. A client that gets tokens in its own name needs a secret.
func (c Client) Validate(inOwnName bool) error {
	for name, address := range map[string]string{"authorization server": c.Issuer, "token URL": c.TokenURL, "authorization URL": c.AuthURL} {
		if address != "" && authmeta.WebURL(address) == nil {
			return fmt.Errorf("the %s must start with https:// or http://, and hold no password", name)
		}
	}
	resource, err := url.Parse(c.Resource)
	switch hasOptions := c.Secret.Text+c.Issuer+c.TokenURL+c.Scope+c.Resource+c.AuthMethod != "" || c.Params != nil; {
	case inOwnName && !c.IsSet() && hasOptions:
		return errors.New("OAuth settings are given, but no client; give --client-id, or client_id in passmcp.toml")
	case c.ID.Text != "" && c.Register:
		return errors.New("both a client id and --register are given; keep one")
	case inOwnName && c.ID.Text != "" && c.Secret.Text == "" && c.AuthMethod != PublicClient:
		return errors.New(`the client has no secret; give --client-secret-env, or client_secret_env in passmcp.toml, or use "passmcp login"`)
	case !slices.Contains([]string{"", SecretBasic, SecretPost, PublicClient}, c.AuthMethod):
		return fmt.Errorf("the token auth method is %q; write %s, %s or %s", c.AuthMethod, SecretBasic, SecretPost, PublicClient)
	case c.Resource != "" && (err != nil || !resource.IsAbs() || strings.Contains(c.Resource, "#")):
		return fmt.Errorf("the resource %q must be an absolute URI with no fragment", c.Resource)
	}
	return nil
}

// NamedHosts returns the hosts that the user chose for the client.
func (c Client) NamedHosts() []string {
	var hosts []string
	for _, address := range []string{c.Issuer, c.TokenURL} {
		if u := authmeta.WebURL(address); u != nil {
			hosts = append(hosts, u.Hostname())
		}
	}
	return hosts
}

// Named returns the value of the variable that a flag or key names, or the zero value if it names none.
func Named(setting, variable string) (Value, error) {
	switch {
	case variable == "":
		return Value{}, nil
	case !IsVariableName(variable):
		return Value{}, fmt.Errorf("%s takes the name of a variable, such as MCP_TOKEN, not its value", setting)
	}
	return FromVariable("", variable), nil
}
