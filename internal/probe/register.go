package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/passmcp/passmcp-action/internal/mcp/authmeta"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

// register makes a client on the authorization server (RFC 7591). Only --register leads here.
func (g *grantor) register(description object) error {
	r, endpoint := g.run, g.metadata.Text("registration_endpoint")
	if endpoint == "" {
		return errors.New("the authorization server offers no dynamic registration; pass --client-id")
	}
	if err := r.canHoldSecrets(endpoint); err != nil {
		return err
	}
	description["client_name"], description["token_endpoint_auth_method"] = "passmcp", g.authMethod()
	answer := r.postSecrets(record.Register, endpoint, http.Header{"Content-Type": {"application/json"}}, encode(description))
	client := authmeta.Parse(answer.body())
	r.secrets.Add(client.Text("client_secret"), client.Text("registration_access_token"))
	if answer.Status >= http.StatusMultipleChoices || client.Text("client_id") == "" {
		return fmt.Errorf("the registration at %s got %s%s", endpoint, answer.Outcome(), oauthError(client.Text("error"), client.Text("error_description")))
	}
	g.ID.Text, g.Secret.Text = client.Text("client_id"), client.Text("client_secret")
	g.AuthMethod = cmp.Or(client.Text("token_endpoint_auth_method"), g.AuthMethod)

	// RFC 7592's token goes back only to the origin that issued it.
	place, token := authmeta.WebURL(client.Text("registration_client_uri")), client.Text("registration_access_token")
	if !g.Keep && token != "" && place != nil && authmeta.Origin(place) == authmeta.Origin(authmeta.WebURL(endpoint)) {
		r.oauth.unregister = func() {
			out := r.plainGet(place.String())
			out.Method = http.MethodDelete
			out.Header.Set("Authorization", "Bearer "+token)
			// The client is deleted even when the run was cut short.
			deleted := r.exchange(wire.WithCallTimeout(context.WithoutCancel(r.ctx), asideLimit), record.Unregister, out, r.http.Fetch)
			deleted.Received = nil
			r.oauth.unregistered = deleted.Status >= http.StatusOK && deleted.Status < http.StatusMultipleChoices
		}
	}
	return nil
}
