package settings

import (
	"net/netip"
	"slices"
	"strings"
)

// Watch says how closely a stdio server is watched.
type Watch struct {
	NoTrace bool `json:"no_trace,omitempty"`
	Egress  bool `json:"egress,omitempty"`
	// Expected holds host names, domains that start with a dot, addresses and address ranges, in lower case.
	Expected      []string `json:"expected,omitempty"`
	FaultUpstream bool     `json:"fault_upstream,omitempty"`
	Canaries      bool     `json:"canaries,omitempty"`
	// Soak is the number of calls over which memory is measured.
	Soak int `json:"soak,omitempty"`
}

// Expects reports whether the user allows a host, given as a name or an address.
func (w Watch) Expects(host string) bool {
	address, _ := netip.ParseAddr(host) // a name is in no range
	return slices.ContainsFunc(w.Expected, func(expected string) bool {
		if prefix, err := netip.ParsePrefix(expected); err == nil {
			return prefix.Contains(address)
		}
		return expected == host || expected == "localhost" && address.IsLoopback() ||
			strings.HasPrefix(expected, ".") && strings.HasSuffix("."+host, expected)
	})
}
