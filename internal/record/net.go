package record

import "time"

// Facts of the connectivity phase.
const (
	DNSFact Fact[DNS] = "dns"
	TCPFact Fact[TCP] = "tcp"
	TLSFact Fact[TLS] = "tls"
	// OldTLSFact is a handshake that offers nothing newer than TLS 1.1. Version is set if the server agreed.
	OldTLSFact Fact[TLS] = "old-tls"
	// PlainHostFact is the look-up of a host that metadata names in a plain http URL.
	PlainHostFact Fact[DNS] = "plain-host"
)

// PlainHTTP labels the GET of an https endpoint's path over plain http.
const PlainHTTP Label = "plain-http"

// NotNamed is the dial guard's reason for a refusal that the user asked for, and that says nothing of the server.
const NotNamed = "it is not a target's host, and --only-named-hosts is set"

// AddressClass says who can reach an address.
type AddressClass string

// The classes of address.
const (
	Loopback  AddressClass = "loopback"
	Private   AddressClass = "private"
	LinkLocal AddressClass = "link-local"
	Metadata  AddressClass = "cloud metadata"
	Reserved  AddressClass = "reserved"
	Public    AddressClass = "public"
)

// IsLocal reports whether the class is one that a test set-up has.
func (c AddressClass) IsLocal() bool { return c != "" && c != Public }

// DNS is the look-up of a host.
type DNS struct {
	Host      string   `json:"host"`
	Addresses []string `json:"addresses,omitempty"`
	// Class is the most exposed class among the addresses.
	Class AddressClass `json:"class,omitempty"`
	Error string       `json:"error,omitempty"`
}

// TCP is the first connection to the target.
type TCP struct {
	Address string `json:"address"`
	Error   string `json:"error,omitempty"`
}

// TLS is a handshake.
type TLS struct {
	Address string `json:"address,omitempty"`
	Version string `json:"version,omitempty"`
	// NotAfter is the end date of the leaf certificate, also when it did not verify.
	NotAfter time.Time `json:"not_after,omitzero"`
	Error    string    `json:"error,omitempty"`
	// Inconclusive says that the server neither agreed nor refused.
	Inconclusive bool `json:"inconclusive,omitempty"`
}
