package handshake_test

import (
	"net/http"
	"os"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/mcp"
)

var _ = ct.Add(
	ct.Case{
		ID: "handshake.version_hint", Want: "warn", On: []ct.Setup{ct.StatelessHTTP, ct.StatelessStdio},
		Bad: fake.On("initialize", fake.Always(fake.Refuse(mcp.MethodNotFound, "method not found"))),
	},
	ct.Case{
		ID: "compat.discover_first", Name: "exits", Want: "warn", Detail: "exit status 1", On: []ct.Setup{ct.Stdio},
		Bad: fake.On("server/discover", func(*fake.Call, func() fake.Reply) fake.Reply { os.Exit(1); return fake.Reply{} }),
	},
	ct.Case{ID: "compat.discover_first", Name: "silent", Want: "warn", Detail: "no answer", On: []ct.Setup{ct.Stdio}, Bad: fake.On("server/discover", fake.Hang)},
	ct.Case{
		ID: "compat.discover_first", Name: "breaks", Want: "warn", Detail: "HTTP 500",
		Bad: fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.Header.Get("Mcp-Method") == "server/discover" {
				w.WriteHeader(http.StatusInternalServerError)
				return
			}
			next.ServeHTTP(w, r)
		}),
	},
)
