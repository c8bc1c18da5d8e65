package probes

import (
	"net/url"
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/probe/message"
	"github.com/passmcp/passmcp-action/internal/record"
)

var overHTTPS = Condition{func(s Situation) bool { return s.URL != nil && s.URL.Scheme == "https" }, notApplicable("the endpoint is not https")}

// OldTLS offers the origin of the situation's URL nothing newer than TLS 1.1.
var OldTLS = declare(Probe{
	Label: record.Label(record.OldTLSFact), Phase: settings.Net,
	When: []Condition{
		overHTTPS,
		{func(s Situation) bool { return !s.Settings.Posture.NoTLSProbe }, notApplicable("no old version of TLS was offered")},
	},
	Requests: one(func(s Situation) message.Request { return message.Request{URL: s.URL.String()} }),
})

// PlainHTTP asks for the endpoint on port 80. Beside any port but 443, that would be some other service.
var PlainHTTP = declare(Probe{
	Label: "plain-http", Phase: settings.Net,
	When: []Condition{
		overHTTPS,
		{func(s Situation) bool { return s.URL.Port() == "" || s.URL.Port() == "443" }, notApplicable("the endpoint is not https on port 443")},
	},
	Requests: one(func(s Situation) message.Request {
		plain := url.URL{Scheme: "http", Host: s.URL.Host, Path: s.URL.Path}
		if host, named := strings.CutSuffix(plain.Host, ":443"); named {
			plain.Host = host + ":80"
		}
		return message.Request{URL: plain.String()}
	}),
})
