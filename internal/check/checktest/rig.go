package checktest

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"syscall"
	"testing"
	"time"

	"github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/judge"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/runner/result"
)

// Setup is a transport, with the one revision that the server speaks on it. No revision means all.
type Setup struct{ Transport, Revision string }

func (s Setup) String() string {
	if s.Revision == "" {
		return s.Transport + "@dual"
	}
	return s.Transport + "@" + s.Revision
}

// The usual set-ups.
var (
	HTTP           = Setup{mcp.Streamable, mcp.Rev20251125}
	StatelessHTTP  = Setup{mcp.Streamable, mcp.Rev20260728}
	DualHTTP       = Setup{mcp.Streamable, ""}
	SSE            = Setup{mcp.SSE, mcp.Rev20251125}
	Stdio          = Setup{mcp.Stdio, mcp.Rev20251125}
	StatelessStdio = Setup{mcp.Stdio, mcp.Rev20260728}
	DualStdio      = Setup{mcp.Stdio, ""}
)

// Rig is a server with the target that points at it.
type Rig struct {
	T      testing.TB
	Server *fakeserver.Server
	Target *target.Target
	Env    probe.Environment
	// TLS, if set, makes the server speak https.
	TLS *tls.Config
	// Host, if set, is the name that the target uses.
	Host string
	// Hosts maps each name to the address that it seems to have. Every connection is in fact made to loopback.
	Hosts map[string]string
	// Listener, if set, changes how the server takes connections.
	Listener func(net.Listener) net.Listener
	// Down stops the server before it is probed.
	Down bool
}

// PublicAddress is an address that counts as public. No test connects to it.
const PublicAddress = "93.184.216.34"

// Public makes the server seem to be on the internet.
func Public(r *Rig) {
	r.Host = "mcp.shelf.example"
	r.Hosts[r.Host] = PublicAddress
}

// Impatient shortens the wait for a server that hangs.
func Impatient(r *Rig) { r.Target.Settings.Limits.CallTimeout = 2 * time.Second }

// Scanning makes the run a passive one.
func Scanning(r *Rig) {
	r.Target.Settings.Mode, r.Target.Settings.Posture.AllowPrivate = settings.Scan, true
}

// WithToken gives the target a bearer token.
func WithToken(token string) func(*Rig) {
	return func(r *Rig) { r.Target.Credentials.Token = target.Value{Text: token, From: "the test"} }
}

// Rigs joins changes to a rig.
func Rigs(changes ...func(*Rig)) func(*Rig) {
	return func(r *Rig) {
		for _, change := range changes {
			if change != nil {
				change(r)
			}
		}
	}
}

// Start starts a server for one test. Over stdio, where the server is another process, only a Case can change it.
func Start(t testing.TB, setup Setup, option fakeserver.Option, changes ...func(*Rig)) *Rig {
	t.Helper()
	if setup.Transport == mcp.Stdio && option != nil {
		t.Fatal("an option cannot reach a stdio server; write a Case")
	}
	return start(t, setup, childSpec{Case: -1}, option, Rigs(changes...))
}

func newServer(revision string, option fakeserver.Option) *fakeserver.Server {
	if revision == "" {
		return fakeserver.New(option)
	}
	return fakeserver.New(fakeserver.Speaking(revision), option)
}

func start(t testing.TB, setup Setup, child childSpec, option fakeserver.Option, change func(*Rig)) *Rig {
	t.Helper()
	r := &Rig{T: t, Server: newServer(setup.Revision, option), Target: &target.Target{Name: "shelf", Settings: settings.Default()}, Hosts: map[string]string{}}
	r.Env.Network, r.Target.Settings.Pacing.RPS = loopbackNetwork{r.Hosts}, 0
	if setup.Transport == mcp.Stdio {
		child.Revision = setup.Revision
		r.Target.Command, r.Target.Env = child.command(t)
		Rigs(change)(r)
		return r
	}
	listening := httptest.NewUnstartedServer(nil)
	r.Target.URL = &url.URL{Scheme: "http", Host: listening.Listener.Addr().String(), Path: fakeserver.StreamablePath}
	if setup.Transport == mcp.SSE {
		r.Target.URL.Path = fakeserver.SSEPath
		// The transport is deprecated, which is not what a case on it is about.
		r.Target.Settings.Posture.Disable = []string{"net.transport"}
	}
	Rigs(change)(r)
	if r.Host != "" {
		r.Target.URL.Host = net.JoinHostPort(r.Host, r.Target.URL.Port())
	}
	if r.Listener != nil {
		listening.Listener = r.Listener(listening.Listener)
	}
	listening.Config.Handler, listening.Config.ErrorLog = r.Server.Handler(), log.New(io.Discard, "", 0)
	if listening.TLS = r.TLS; r.TLS != nil {
		r.Target.URL.Scheme = "https"
		listening.StartTLS()
	} else {
		listening.Start()
	}
	t.Cleanup(func() {
		listening.CloseClientConnections()
		listening.Close()
	})
	if r.Down {
		r.Env.Network = refusingNetwork{loopbackNetwork{r.Hosts}}
	}
	return r
}

// Probe runs the real probes on the server.
func (r *Rig) Probe() *record.Record {
	r.T.Helper()
	probed, err := probe.Run(r.T.Context(), r.Target, r.Env)
	if err != nil {
		r.T.Fatal(err)
	}
	return probed
}

// Report probes the server and judges it.
func (r *Rig) Report() *result.Report {
	r.T.Helper()
	return judge.Of(r.Probe())
}

// loopbackNetwork resolves names from a table, and connects to loopback whatever the address.
type loopbackNetwork struct{ hosts map[string]string }

func (n loopbackNetwork) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	address, err := netip.ParseAddr(n.hosts[host])
	if err != nil {
		return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}
	return []netip.Addr{address}, nil
}

func (loopbackNetwork) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	_, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort("127.0.0.1", port))
}

// refusingNetwork stands in for a closed port, which another test might open again if it were a real one.
type refusingNetwork struct{ loopbackNetwork }

func (refusingNetwork) DialContext(_ context.Context, network, _ string) (net.Conn, error) {
	return nil, &net.OpError{Op: "dial", Net: network, Err: syscall.ECONNREFUSED}
}
