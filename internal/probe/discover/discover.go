// Package discover finds MCP servers in what the user names: client and gateway configs, hosts, a registry namespace.
package discover

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/probe"
	"github.com/passmcp/passmcp-action/internal/record"
)

// What a server did for a client without credentials.
const (
	// Open: it listed tools.
	Open = "open"
	// NoTools: it opened a session, and listed none.
	NoTools     = "no-tools"
	Protected   = "protected"
	Unreachable = "unreachable"
	// NotStarted: it is a command, and discovery runs none.
	NotStarted = "not-started"
)

// Server is one that was found. Its JSON is the output of `passmcp discover`.
type Server struct {
	Endpoint string `json:"endpoint"`
	Name     string `json:"name"`
	Source   string `json:"source"`
	// Status and Detail are empty until the server has been contacted.
	Status string `json:"status,omitempty"`
	Detail string `json:"detail,omitempty"`

	target   *target.Target
	hostDown bool
}

// Finder holds how servers are contacted.
type Finder struct {
	Settings settings.Settings
	Env      probe.Environment
	Parallel int
}

// Found lists a target. One that the user's own file or command line names may be on a private address.
func Found(t *target.Target, source string, usersOwn bool) Server {
	t.Settings.Posture.AllowPrivate = t.Settings.Posture.AllowPrivate || usersOwn
	return Server{Endpoint: t.Endpoint(), Name: t.Name, Source: source, target: t}
}

// Distinct drops the later mentions of an endpoint.
func Distinct(servers []Server) []Server {
	seen := map[string]bool{}
	return slices.DeleteFunc(servers, func(s Server) bool {
		repeated := seen[s.Endpoint]
		seen[s.Endpoint] = true
		return repeated
	})
}

// Validate contacts each server that has not been yet, with no credentials, and sets its status.
func (f Finder) Validate(ctx context.Context, servers []Server) error {
	var group errgroup.Group
	group.SetLimit(max(f.Parallel, 1))
	for i := range servers {
		if s := &servers[i]; s.target.IsStdio() {
			s.Status = NotStarted
		} else if s.Status == "" {
			group.Go(func() error { return f.contact(ctx, s) })
		}
	}
	return group.Wait()
}

func (f Finder) contact(ctx context.Context, s *Server) error {
	t := *s.target
	t.Credentials = target.Credentials{}
	t.Settings.Mode, t.Settings.Phases = settings.Scan, []settings.Phase{settings.Auth}
	t.Settings.Posture.OnlyNamedHosts, t.Settings.Posture.NoTLSProbe = true, true
	seen, err := probe.Run(ctx, &t, f.Env)
	if err != nil {
		return err
	}
	s.Status, s.Detail = statusIn(seen)
	s.hostDown = len(record.ContactFact.All(seen)) == 0
	return nil
}

func statusIn(r *record.Record) (status, detail string) {
	for _, e := range r.Labelled(record.AnonymousTools) {
		switch {
		case len(e.Result().Get("tools").Array()) > 0:
			return Open, "it lists tools without a login"
		case e.Status == 401 || e.Status == 403:
			return Protected, "tools/list got " + e.Outcome()
		case e.Reply().Exists():
			return NoTools, ""
		}
	}
	for _, contact := range record.ContactFact.All(r) {
		if contact.Value.Denied {
			return Protected, "the opening request got " + r.Event(contact.Value.Decisive).Outcome()
		}
	}
	for _, phase := range record.PhaseFact.All(r) {
		if phase.Value.Blocked != "" {
			return Unreachable, phase.Value.Blocked
		}
	}
	return Unreachable, "tools/list got no reply"
}
