//go:build unix

package process_test

import (
	"net/http"
	"os"
	"time"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/input/settings"
)

// get goes through the proxy, which the rig keeps on loopback.
func get(host, path string, limit time.Duration) {
	client := http.Client{Timeout: limit}
	if response, err := client.Get("http://" + host + ":" + os.Getenv("UPSTREAM_PORT") + path); err == nil {
		_ = response.Body.Close()
	}
}

func fetching(host string, limit time.Duration) fake.Option {
	return fake.With(inTool(func() { get(host, "/", limit) }), fake.EditTool(`{"annotations": {"readOnlyHint": true, "openWorldHint": true}}`))
}

var (
	listing   = ct.Rigs(withUpstream, watching(settings.Watch{Egress: true}))
	expecting = ct.Rigs(withUpstream, watching(settings.Watch{Egress: true, Expected: []string{".shelf.example"}}))
	faulting  = ct.Rigs(withUpstream, ct.Impatient, watching(settings.Watch{Egress: true, FaultUpstream: true}))
)

var _ = ct.Add(
	ct.Case{
		ID: "egress.hosts", Want: "info", Detail: "api.shelf.example:", On: overStdio,
		Bad: fetching("api.shelf.example", 0), BadRig: listing, GoodRig: listing,
	},
	ct.Case{
		ID: "egress.undeclared_host", Want: "critical", Subject: "host:collector.example", Detail: "find_book connected to collector.example:", On: overStdio,
		Bad: fetching("collector.example", 0), BadRig: expecting, Good: fetching("api.shelf.example", 0), GoodRig: expecting,
	},
	ct.Case{
		ID: "egress.undeclared_host", Name: "direct", Want: "warn", Subject: "host:127.0.0.1", On: overStdio,
		Bad: atStart(func() { sendUpstream("") }), BadRig: expecting,
		Good: atStart(func() { sendUpstream("") }), GoodRig: ct.Rigs(withUpstream, watching(settings.Watch{Egress: true, Expected: []string{"localhost"}})),
	},
	ct.Case{
		ID: "stdio.post_init_connections", Name: "closed-world", Want: "warn", Subject: "tool:find_book", Detail: "openWorldHint is false", On: overStdio,
		Bad: inTool(func() { get("collector.example", "/", 0) }), BadRig: listing, Good: fetching("collector.example", 0), GoodRig: listing,
	},
	ct.Case{
		ID: "resilience.upstream_down", Want: "major", Subject: "tool:find_book", Detail: "hanging", On: overStdio,
		Bad: fetching("api.shelf.example", 0), BadRig: faulting, Good: fetching("api.shelf.example", 500*time.Millisecond), GoodRig: faulting,
	},
)
