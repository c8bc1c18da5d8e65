package oauth_test

import (
	"net/http"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
)

const token = "shelf-token-5f1c9a7e3b2d4086"

var (
	protected = fake.RequiringToken(token)
	loggedIn  = ct.WithToken(token)
	deployed  = ct.Rigs(ct.Public, ct.Secure)
	everyHTTP = []ct.Setup{ct.HTTP, ct.StatelessHTTP, ct.DualHTTP, ct.SSE}

	anyToken = fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("Authorization") != "" {
			r.Header.Set("Authorization", "Bearer "+token)
		}
		next.ServeHTTP(w, r)
	})
	writingTool = fake.EditTool(`{"annotations": {"readOnlyHint": false}}`)
)

var _ = ct.Add(
	ct.Case{
		ID: "discovery.first_contact", Want: "critical", Detail: "an HTML page", Incomplete: true,
		Bad: fake.OnHTTP(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			_, _ = w.Write([]byte("<html>Welcome</html>"))
		}),
	},
	ct.Case{
		ID: "auth.rejects_garbage", Want: "critical", On: everyHTTP,
		Bad: fake.With(protected, anyToken), BadRig: loggedIn, Good: protected, GoodRig: loggedIn,
	},
	ct.Case{
		ID: "auth.token", Name: "rejected", Want: "critical", Detail: "HTTP 401", Incomplete: true, On: everyHTTP,
		Bad: protected, BadRig: ct.WithToken("an-expired-token"), Good: protected, GoodRig: loggedIn,
	},
	ct.Case{ID: "auth.token", Name: "missing", Want: "critical", Incomplete: true, Bad: protected, Good: protected, GoodRig: loggedIn},
	ct.Case{ID: "auth.unauthenticated_tools", Name: "writing", Want: "critical", Bad: writingTool, BadRig: deployed, Good: writingTool},
	ct.Case{
		ID: "auth.unauthenticated_tools", Name: "read-only", Want: "warn",
		BadRig: deployed, GoodRig: ct.Rigs(deployed, func(r *ct.Rig) { r.Target.Settings.Posture.NoLogin = true }),
	},
)
