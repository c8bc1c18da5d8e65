package wire

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/text/hostname"
)

const dialTimeout = 10 * time.Second

// Network is the outside world. Tests replace it, so that they connect to nothing.
type Network interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
	DialContext(ctx context.Context, network, address string) (net.Conn, error)
}

// SystemNetwork is the machine's own resolver and dialer.
var SystemNetwork Network = struct {
	*net.Resolver
	*net.Dialer
}{net.DefaultResolver, &net.Dialer{Timeout: dialTimeout}}

// RefusalError is the guard's refusal to connect.
type RefusalError struct {
	Host, Reason string
	Rule         record.GuardRule
}

func (e *RefusalError) Error() string { return "refused to connect to " + e.Host + ": " + e.Reason }

// Guard decides where a run may connect. It judges each address after DNS and dials the one that it judged,
// so that a name cannot change its answer in between.
type Guard struct {
	Network Network
	// TargetHost is the target's, and NamedHosts are others that the user named. The rest were supplied by a server.
	TargetHost string
	NamedHosts []string
	// TrustTarget lets the hosts that the user named have private addresses.
	TrustTarget bool
	// AllowPrivate lets any host have one. Cloud metadata addresses stay refused.
	AllowPrivate   bool
	OnlyTargetHost bool

	mu              sync.Mutex
	targetAddresses []netip.Addr
}

// Resolve returns the addresses of host that may be dialled.
func (g *Guard) Resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	isTarget, pinned := sameHost(host, g.TargetHost), g.pinned()
	if isTarget && pinned != nil {
		return pinned, nil
	}
	found, err := g.lookUp(ctx, host)
	if err != nil {
		return nil, err
	}
	allowed := slices.DeleteFunc(slices.Clone(found), func(address netip.Addr) bool {
		class := Classify(address)
		switch {
		case class == record.Metadata:
			return true
		case class == record.Public, g.AllowPrivate:
			return false
		case g.isNamed(host):
			return !g.TrustTarget
		}
		return len(pinned) == 0 || MostExposed(pinned) != class
	})
	if len(allowed) == 0 {
		return nil, refuse(host, found[0])
	}
	if isTarget {
		// The target keeps its first answer, so that it cannot move to a private address in mid-run.
		g.mu.Lock()
		g.targetAddresses = allowed
		g.mu.Unlock()
	}
	return allowed, nil
}

// ClassOf says who can reach a host, whether or not it may be dialled. It is empty if that cannot be told.
func (g *Guard) ClassOf(ctx context.Context, host string) record.AddressClass {
	if pinned := g.pinned(); pinned != nil && sameHost(host, g.TargetHost) {
		return MostExposed(pinned)
	}
	found, err := g.lookUp(ctx, host)
	if err != nil {
		return ""
	}
	return MostExposed(found)
}

func (g *Guard) pinned() []netip.Addr {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.targetAddresses
}

func sameHost(a, b string) bool { return hostname.Plain(a) == hostname.Plain(b) }

func (g *Guard) isNamed(host string) bool {
	return sameHost(host, g.TargetHost) || slices.ContainsFunc(g.NamedHosts, func(named string) bool { return sameHost(host, named) })
}

func refuse(host string, address netip.Addr) error {
	class := Classify(address)
	reason := fmt.Sprintf("%s is a %s address", address, class)
	if class == record.Metadata {
		return &RefusalError{host, reason, record.MetadataAddress}
	}
	return &RefusalError{host, reason + "; pass --allow-private if that is intended", record.PrivateAddress}
}

func (g *Guard) lookUp(ctx context.Context, host string) ([]netip.Addr, error) {
	if g.OnlyTargetHost && !g.isNamed(host) {
		return nil, &RefusalError{host, "it is not a target's host, and --only-named-hosts is set", record.NotNamed}
	}
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address.Unmap()}, nil
	}
	// RFC 6761 reserves these names, and a minimal container has no hosts file that says so.
	if hostname.IsLocalhost(host) {
		return []netip.Addr{netip.MustParseAddr("127.0.0.1"), netip.IPv6Loopback()}, nil
	}
	found, err := g.Network.LookupNetIP(ctx, "ip", host)
	if err == nil && len(found) == 0 {
		err = &net.DNSError{Err: "no addresses", Name: host, IsNotFound: true}
	}
	for i := range found {
		found[i] = found[i].Unmap()
	}
	return found, err
}

// DialContext connects to the first allowed address of a host that answers.
func (g *Guard) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := g.Resolve(ctx, host)
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: network, Err: err}
	}
	var firstErr error
	for _, ip := range addresses {
		conn, err := g.Network.DialContext(ctx, network, net.JoinHostPort(ip.String(), port))
		if err == nil {
			return conn, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return nil, firstErr
}
