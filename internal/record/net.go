package record

import "time"

// Facts of the connectivity phase.
const (
	DNSFact Fact[DNS] = "dns"
	TCPFact Fact[TCP] = "tcp"
	TLSFact Fact[TLS] = "tls"
)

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

// DNS is the look-up of the target's host.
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

// TLS is the first handshake with the target.
type TLS struct {
	Version string `json:"version,omitempty"`
	// NotAfter is the end date of the leaf certificate, also when it did not verify.
	NotAfter time.Time `json:"not_after,omitzero"`
	Error    string    `json:"error,omitempty"`
}
