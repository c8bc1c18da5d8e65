package protocol_test

import (
	"net/http"

	"github.com/tidwall/gjson"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/mcp"
)

var (
	statelessHTTP = []ct.Setup{ct.StatelessHTTP, ct.DualHTTP}
	stateless     = []ct.Setup{ct.StatelessHTTP, ct.DualHTTP, ct.StatelessStdio}
)

func meta(call *fake.Call, key string) gjson.Result {
	return call.Params.Get("_meta").Map()["io.modelcontextprotocol/"+key]
}

func lacking(key string, reply fake.Reply) fake.Option {
	return fake.When(func(call *fake.Call) bool { return meta(call, "clientInfo").Exists() && !meta(call, key).Exists() }, fake.Always(reply))
}

func onUnsupportedVersion(change func(*fake.Reply)) fake.Option {
	return fake.On("server/discover", func(_ *fake.Call, next func() fake.Reply) fake.Reply {
		reply := next()
		if reply.Error != nil && reply.Error.Code == mcp.UnsupportedVersion {
			change(&reply)
		}
		return reply
	})
}

func withExtensions(declared string) fake.Option {
	return fake.EditResult("server/discover", func(result fake.Object) {
		result["capabilities"].(fake.Object)["extensions"] = fake.JSON(`{"value": ` + declared + `}`)["value"]
	})
}

var _ = ct.Add(
	ct.Case{
		ID: "protocol.routing_headers", Name: "method", Want: "major", Detail: "Mcp-Method", On: statelessHTTP,
		Bad: fake.On("server/discover", func(call *fake.Call, next func() fake.Reply) fake.Reply {
			call.Header.Set("Mcp-Method", call.Method)
			return next()
		}),
	},
	ct.Case{
		ID: "protocol.routing_headers", Name: "name", Want: "warn", Detail: "Mcp-Name", On: statelessHTTP[:1],
		Bad: fake.On("tools/call", func(call *fake.Call, next func() fake.Reply) fake.Reply {
			call.Header.Set("Mcp-Name", call.Params.Get("name").Str)
			return next()
		}),
	},
	ct.Case{
		ID: "protocol.routing_headers", Name: "undecoded", Want: "warn", Detail: "base64", On: statelessHTTP[:1],
		Bad: undecoded,
	},
	ct.Case{ID: "protocol.request_meta", Name: "lax", Want: "minor", Detail: "no clientCapabilities", Bad: lacking("clientCapabilities", emptyResult), On: stateless},
	ct.Case{
		ID: "protocol.request_meta", Name: "strict", Want: "minor", Detail: "optional", On: statelessHTTP[:1],
		Bad: fake.When(func(call *fake.Call) bool {
			return meta(call, "protocolVersion").Exists() && !meta(call, "clientInfo").Exists()
		},
			fake.Always(fake.Refuse(mcp.InvalidParams, "who are you?"))),
	},
	ct.Case{ID: "protocol.unsupported_version", Name: "accepted", Want: "minor", On: stateless, Bad: onUnsupportedVersion(func(r *fake.Reply) { *r = emptyResult })},
	ct.Case{
		ID: "protocol.unsupported_version", Name: "no-list", Want: "minor", Detail: "among supported", On: statelessHTTP[:1],
		Bad: onUnsupportedVersion(func(r *fake.Reply) { r.Error.Data = nil }),
	},
	ct.Case{
		ID: "protocol.extensions", Name: "name", Want: "minor", Detail: `"audit"`, On: statelessHTTP[:1],
		Bad: withExtensions(`{"audit": {}}`), Good: withExtensions(`{"com.example/audit": {}}`),
	},
	ct.Case{ID: "protocol.extensions", Name: "list", Want: "minor", On: statelessHTTP[:1], Bad: withExtensions(`["com.example/audit"]`)},
	ct.Case{ID: "protocol.deprecated_features", Name: "ping", Want: "warn", Detail: "ping was served", On: []ct.Setup{ct.StatelessHTTP, ct.StatelessStdio}, Bad: fake.On("ping", fake.Always(emptyResult))},
	ct.Case{
		ID: "protocol.deprecated_features", Name: "claims", Want: "warn", Detail: "supportedVersions", On: statelessHTTP[:1],
		Bad: fake.EditResult("server/discover", func(result fake.Object) { result["supportedVersions"] = mcp.Revisions }),
	},
	ct.Case{
		ID: "protocol.deprecated_features", Name: "session", Want: "warn", Detail: "ignored", On: statelessHTTP[:1],
		Bad: answering(func(r *http.Request) bool { return r.Header.Get("Mcp-Session-Id") != "" }, status(http.StatusNotFound)),
	},
)
