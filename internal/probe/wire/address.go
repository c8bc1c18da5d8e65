package wire

import (
	"net/netip"
	"slices"

	"github.com/passmcp/passmcp-action/internal/record"
)

func prefixes(texts ...string) []netip.Prefix {
	var all []netip.Prefix
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

var (
	// The instance and credential services of AWS (with ECS and EKS), Google, Azure, Alibaba, Oracle and Tencent.
	metadataRanges = prefixes("169.254.169.254/32", "169.254.170.2/32", "169.254.170.23/32", "169.254.0.23/32",
		"168.63.129.16/32", "100.100.100.200/32", "192.0.0.192/32", "fd00:ec2::254/128", "fd00:ec2::23/128", "fd20:ce::254/128")
	// Carrier-grade NAT, which overlay networks use, and IPv6 site-local.
	sharedRanges   = prefixes("100.64.0.0/10", "fec0::/10")
	reservedRanges = prefixes("0.0.0.0/8", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.18.0.0/15",
		"198.51.100.0/24", "203.0.113.0/24", "240.0.0.0/4", "100::/64", "2001::/23", "2001:db8::/32", "3fff::/20")
	// IPv6 ranges that carry an IPv4 address in their last four bytes.
	embeddingRanges = prefixes("::ffff:0:0/96", "64:ff9b::/96", "64:ff9b:1::/48", "::/96", "::ffff:0:0:0/96")
	// A local NAT64 prefix is its site's own, whatever it seems to carry.
	localNAT64 = netip.MustParsePrefix("64:ff9b:1::/48")
	sixToFour  = netip.MustParsePrefix("2002::/16")
)

func within(ranges []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(p netip.Prefix) bool { return p.Contains(address) })
}

// Classify says who can reach an address. IPv6 that embeds IPv4 is judged by the inner address.
func Classify(address netip.Addr) record.AddressClass {
	address = address.WithZone("")
	octets := address.As16()
	switch {
	// Connecting to the unspecified address reaches this machine.
	case address.IsLoopback(), address.IsUnspecified():
		return record.Loopback
	case within(embeddingRanges, address):
		if inner := Classify(netip.AddrFrom4([4]byte(octets[12:]))); inner != record.Public || !localNAT64.Contains(address) {
			return inner
		}
		return record.Private
	case sixToFour.Contains(address):
		return Classify(netip.AddrFrom4([4]byte(octets[2:6])))
	case within(metadataRanges, address):
		return record.Metadata
	case address.IsLinkLocalUnicast():
		return record.LinkLocal
	case address.IsPrivate(), within(sharedRanges, address):
		return record.Private
	case !address.IsGlobalUnicast(), within(reservedRanges, address):
		return record.Reserved
	}
	return record.Public
}

// MostExposed returns the class of the address that the most people can reach.
func MostExposed(addresses []netip.Addr) record.AddressClass {
	order := []record.AddressClass{record.Loopback, record.LinkLocal, record.Metadata, record.Reserved, record.Private, record.Public}
	widest := 0
	for _, address := range addresses {
		widest = max(widest, slices.Index(order, Classify(address)))
	}
	return order[widest]
}
