// Package hostname reads host names and addresses by their spelling alone.
package hostname

import (
	"net/netip"
	"strings"
)

// Plain returns a name as DNS compares it: in lower case, and without the final dot.
func Plain(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }

// IsLocalhost reports whether a name is one of those that RFC 6761 keeps for this machine.
func IsLocalhost(name string) bool { return strings.HasSuffix("."+Plain(name), ".localhost") }

// IsLoopback reports whether a name or an address is this machine's own.
func IsLoopback(host string) bool { return IsLocalhost(Named(host)) }

// Named returns "localhost" for a loopback address, and any other host as it is.
func Named(host string) string {
	if address, err := netip.ParseAddr(host); err == nil && address.IsLoopback() {
		return "localhost"
	}
	return host
}
