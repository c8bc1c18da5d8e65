package oauth_test

import (
	"bytes"
	"io"
	"net/http"

	"github.com/tidwall/gjson"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
)

// waving protects the server, but lets the messages that match through as the user's.
func waving(matches func(method string, hasToken bool) bool) fake.Option {
	return fake.With(fake.OnHTTP(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if method := gjson.GetBytes(body, "method").Str; method != "" && matches(method, r.Header.Get("Authorization") != "") {
			r.Header.Set("Authorization", "Bearer "+token)
		}
		next.ServeHTTP(w, r)
	}), protected)
}

func isLater(method string) bool { return method != "initialize" && method != "server/discover" }

var (
	sessionless fake.Option = func(s *fake.Server) { s.NewSessionID = func() string { return "" } }

	guardingOpening = waving(func(method string, _ bool) bool { return isLater(method) })
	guardingCalls   = waving(func(method string, _ bool) bool { return method != "tools/call" })
)

var _ = ct.Add(
	ct.Case{
		ID: "auth.unauthenticated_tools", Name: "opening only", Want: "critical", Detail: "tools/list was served", On: everyHTTP[:3],
		Bad: fake.With(sessionless, guardingOpening), BadRig: loggedIn, Good: fake.With(sessionless, protected), GoodRig: loggedIn,
	},
	ct.Case{
		ID: "auth.unauthenticated_tools", Name: "open calls", Want: "critical", Detail: "tools/call was served", On: everyHTTP,
		Bad: waving(func(method string, _ bool) bool { return method == "tools/call" }), BadRig: loggedIn, Good: protected, GoodRig: loggedIn,
	},
	ct.Case{
		ID: "auth.rejects_garbage", Name: "opening only", Want: "critical", Detail: "tools/list was served", On: everyHTTP,
		Bad: waving(func(method string, hasToken bool) bool { return hasToken && isLater(method) }), BadRig: loggedIn, Good: protected, GoodRig: loggedIn,
	},
	ct.Case{
		ID: "auth.rejects_garbage", Name: "public list", Want: "critical", Detail: "tools/call was served", On: everyHTTP[:3],
		Bad: waving(func(method string, hasToken bool) bool { return hasToken || method != "tools/call" }), BadRig: loggedIn,
		Good: guardingCalls, GoodRig: loggedIn,
	},
)
