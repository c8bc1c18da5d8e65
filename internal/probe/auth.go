package probe

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/settings"
	"github.com/passmcp/passmcp-action/internal/version"
)

const needsCredentials = "the server needs credentials and none were given"

// probeAuth finds out whom the server serves: a stranger, a made-up token, and the user.
func (r *run) probeAuth() error {
	if r.target.IsStdio() {
		return noAuthOnStdio
	}
	stranger := r.contact(record.Anonymous).reachTools(record.AnonymousTools)
	protected := isDenial(stranger)
	if protected && r.settings.Mode == settings.Check {
		garbage := r.contact(record.InvalidToken).reachTools(record.GarbageToken)
		garbage.Label, garbage.Control = record.GarbageToken, stranger.Seq
	}
	if !r.target.Credentials.IsZero() {
		if k := r.contact(record.User); k.denied() {
			return r.whyDenied(k.decisive)
		}
	} else if protected && r.settings.Mode == settings.Check {
		return r.whyDenied(stranger)
	}
	return nil
}

// reachTools returns the exchange that shows how far an identity gets towards the list of tools.
func (k *contact) reachTools(label record.Label) reply {
	if !k.opened() {
		return k.decisive
	}
	return k.sessions[0].send(request{label: label, method: record.Tools.Method})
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

// baseHeaders returns the headers of every request to the target's own origin.
func (r *run) baseHeaders(identity record.Identity) http.Header {
	header := http.Header{}
	header.Set("User-Agent", "passmcp/"+version.String())
	header.Set("X-MCP-Trace-ID", r.traceID)
	switch credentials := r.target.Credentials; identity {
	case record.InvalidToken:
		header.Set("Authorization", "Bearer passmcp-invalid-"+r.traceID)
	case record.User:
		for _, custom := range credentials.Headers {
			header.Set(custom.Name, custom.Text)
		}
		if credentials.Token.Text != "" {
			header.Set("Authorization", "Bearer "+credentials.Token.Text)
		}
	}
	return header
}
