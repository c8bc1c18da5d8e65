// Package connectivity judges whether a server can be reached, and how safely.
package connectivity

import (
	"strings"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/record"
)

var lookUps = check.Observed(record.DNSFact, check.NotApplicable("no host was looked up"))

var _ = check.Declare(check.Check{
	ID: "net.dns", Phase: settings.Net,
	Title: "The host name resolves",
	Basis: check.Must(check.RFC(9110, "4.2.1")),
	Why:   "No client can reach a server whose name has no address.",
	Fix:   "Correct the host name, or publish an address record that this runner can see.",
	Run: check.Each(lookUps, func(r *check.Report, dns record.Noted[record.DNS]) {
		if dns.Value.Error != "" {
			r.Critical(dns, "%s does not resolve: %s", dns.Value.Host, dns.Value.Error)
			return
		}
		r.Pass(dns, "%s is %s (%s)", dns.Value.Host, strings.Join(dns.Value.Addresses, ", "), dns.Value.Class)
	}),
})

var _ = check.Declare(check.Check{
	ID: "net.tcp", Phase: settings.Net,
	Title: "The port accepts connections",
	Basis: check.Must(check.RFC(9110, "4.3.2")),
	Why:   "Nothing else can be checked on a server that does not answer.",
	Fix:   "Start the server before the check, and compare its port with the target's.",
	Run: check.Each(check.Observed(record.TCPFact, check.NotApplicable("no connection was tried")), func(r *check.Report, tcp record.Noted[record.TCP]) {
		if tcp.Value.Error != "" {
			r.Critical(tcp, "nothing answers at %s: %s", tcp.Value.Address, tcp.Value.Error)
			return
		}
		r.Pass(tcp, "connected to %s", tcp.Value.Address)
	}),
})

var _ = check.Declare(check.Check{
	ID: "net.scheme", Phase: settings.Net, Aliases: []string{"MCPP-TRN01"},
	Title: "Traffic is encrypted",
	Basis: check.Unsafe(check.MCP(mcp.Rev20251125, "basic/authorization#communication-security")),
	Why:   "Over plain http, anyone on the path can read tokens and rewrite what the model is told.",
	Fix:   "Serve the endpoint over https.",
	Run: check.Each(lookUps, func(r *check.Report, dns record.Noted[record.DNS]) {
		switch {
		case r.Target.Scheme == "https":
			r.Pass(dns, "the endpoint is https")
		case dns.Value.Error != "":
			r.Absent(check.NotApplicable("the host has no address"))
		case r.IsLocal():
			r.Info(dns, "plain http to a %s address, as in a test set-up", dns.Value.Class)
		default:
			r.Critical(dns, "the endpoint is plain http on a public address; expected https")
		}
	}),
})
