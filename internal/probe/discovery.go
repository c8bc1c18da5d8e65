package probe

import (
	"fmt"

	"github.com/passmcp/passmcp-action/internal/record"
)

const noAuthOnStdio = skipError("a stdio server takes its credentials from its environment")

// probeDiscovery meets the server as a client with no credentials does.
func (r *run) probeDiscovery() error {
	if r.target.IsStdio() {
		return noAuthOnStdio
	}
	// Some servers hide from strangers behind a 404 or a redirect, so credentials still get their try.
	k := r.contact(record.Anonymous)
	if !k.opened() && !k.denied() && (r.target.Credentials.IsZero() || k.decisive.Status == 0) {
		return notMCP(k)
	}
	return nil
}

func notMCP(k *contact) error {
	return fmt.Errorf("no MCP session could be opened: req#%d got %s", k.decisive.Seq, k.decisive.Outcome())
}
