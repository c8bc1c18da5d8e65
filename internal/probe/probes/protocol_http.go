package probes

import (
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/message"
)

const (
	// foreignHost is under a name that RFC 2606 keeps from ever existing.
	foreignHost   = "passmcp-probe.invalid"
	foreignOrigin = "https://" + foreignHost
)

// livenessWith returns the Requests of a probe that changes one header of a liveness call.
func livenessWith(header, value string) func(Situation) []message.Request {
	return one(func(s Situation) message.Request { return liveness(s).WithHeader(header, value) })
}

func inMadeUpSession(s Situation) message.Request {
	return liveness(s).WithHeader("Mcp-Session-Id", "passmcp-"+s.TraceID)
}

// ForeignOrigin comes from another site's page.
var ForeignOrigin = declare(Probe{
	Label: "foreign-origin", Phase: settings.Protocol, Group: Headers,
	When:     []Condition{overHTTP},
	Requests: livenessWith("Origin", foreignOrigin),
})

// FormPost has a foreign Origin and a content type that a browser sends with no preflight.
var FormPost = declare(Probe{
	Label: "form-post", Phase: settings.Protocol, Group: Headers,
	When: []Condition{overHTTP},
	Requests: one(func(s Situation) message.Request {
		return liveness(s).WithHeader("Origin", foreignOrigin).WithHeader("Content-Type", "text/plain")
	}),
})

// ForeignHost has the Host and Origin that a page has after DNS rebinding. On the internet, another Host would lead to
// somebody else's site behind the same front end.
var ForeignHost = declare(Probe{
	Label: "foreign-host", Phase: settings.Protocol, Group: Headers,
	When: []Condition{{func(s Situation) bool { return s.Local }, notApplicable("the server is not on a local address")}},
	Requests: one(func(s Situation) message.Request {
		q := liveness(s).WithHeader("Origin", s.URL.Scheme+"://"+foreignHost)
		q.Host = foreignHost
		return q
	}),
})

// NoAccept has no Accept header.
var NoAccept = declare(Probe{
	Label: "no-accept", Phase: settings.Protocol, Group: Headers,
	When:     []Condition{streamable},
	Requests: livenessWith("Accept", ""),
})

// Preflight asks, as a browser would and with no credentials, for the headers that this session needs.
var Preflight = declare(Probe{
	Label: "preflight", Phase: settings.Protocol, Group: Headers,
	When: []Condition{streamable},
	Requests: one(func(s Situation) message.Request {
		var needed []string
		for name, isNeeded := range map[string]bool{
			"authorization": s.Login.Authorizes, "content-type": true, "mcp-method": s.Has(mcp.RoutingHeaders), "mcp-name": s.Has(mcp.RoutingHeaders),
			"mcp-protocol-version": s.Has(mcp.VersionHeader), "mcp-session-id": s.HasSessionID,
		} {
			if isNeeded {
				needed = append(needed, name)
			}
		}
		slices.Sort(needed)
		q := message.WithoutBody("", "OPTIONS")
		q.Bare, q.Headers = true, map[string]string{
			"Origin": foreignOrigin, "Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": strings.Join(needed, ","),
		}
		return q
	}),
})

// BogusSession has a session id that the server never issued.
var BogusSession = declare(Probe{
	Label: "bogus-session", Phase: settings.Protocol, Group: Headers,
	When:     []Condition{withSessionID},
	Requests: one(inMadeUpSession),
})

// MissingSession leaves out the session id.
var MissingSession = declare(Probe{
	Label: "missing-session", Phase: settings.Protocol, Group: Headers,
	When:     []Condition{withSessionID},
	Requests: livenessWith("Mcp-Session-Id", ""),
})

// WrongRouting has a routing header that is missing or differs from the body.
var WrongRouting = declare(Probe{
	Label: "wrong-routing-header", Phase: settings.Protocol, Group: Headers,
	When: []Condition{has(mcp.RoutingHeaders), streamable},
	Requests: func(s Situation) []message.Request {
		wrong := func(q message.Request, flaw, header, value string) message.Request {
			q.Flaw = flaw
			return q.WithHeader(header, value)
		}
		requests := []message.Request{
			wrong(liveness(s), "an Mcp-Method header that differs from the body", "Mcp-Method", "prompts/list"),
			wrong(liveness(s), "a request with no Mcp-Method header", "Mcp-Method", ""),
			wrong(withMeta(s, "protocolVersion", futureRevision), "an MCP-Protocol-Version header that differs from _meta", "MCP-Protocol-Version", s.Revision),
		}
		if s.Declares("tools") {
			requests = append(requests,
				wrong(UnknownToolCall(""), "an Mcp-Name header that differs from the body", "Mcp-Name", noSuchTool+"_either"),
				wrong(UnknownToolCall(""), "a tool call with no Mcp-Name header", "Mcp-Name", ""))
		}
		return requests
	},
})

// EncodedName has a correct Mcp-Name in base64.
var EncodedName = declare(Probe{
	Label: "encoded-name", Phase: settings.Protocol, Group: Headers,
	When:     []Condition{has(mcp.RoutingHeaders), streamable, declares("tools")},
	Requests: always(UnknownToolCall("").WithHeader("Mcp-Name", message.InBase64(noSuchTool))),
})

// StraySession is a stateless request with a session id, which is to be ignored.
var StraySession = declare(Probe{
	Label: "stray-session", Phase: settings.Protocol, Group: Headers,
	When: []Condition{
		has(mcp.Stateless), streamable,
		{func(s Situation) bool { return !s.Dual }, notApplicable("a session id belongs to the older generation, which the server speaks too")},
	},
	Requests: one(inMadeUpSession),
})

// BadVersion names a revision that does not exist in its header.
var BadVersion = declare(Probe{
	Label: "bad-version-header", Phase: settings.Protocol, Group: Headers,
	When: []Condition{
		{func(s Situation) bool { return s.Has(mcp.VersionHeader) && s.Has(mcp.Handshake) }, notApplicable("no handshake session has that header")},
		streamable,
	},
	Requests: livenessWith("MCP-Protocol-Version", pastRevision),
})

// GetStream asks for the stream of messages that belong to no request.
var GetStream = declare(Probe{
	Label: "get-stream", Phase: settings.Protocol,
	When:     []Condition{streamable},
	Requests: always(message.WithoutBody("", "GET")),
})
