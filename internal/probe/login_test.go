package probe_test

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"testing"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/probe"
)

// redirected is a browser that comes back with a fixed query, in which ISSUER stands for the page's origin.
type redirected string

func (redirected) RedirectURI() string { return "http://127.0.0.1/callback" }
func (redirected) Say(string, ...any)  {}

func (r redirected) Visit(_ context.Context, page, _ string) (url.Values, error) {
	if !strings.Contains(page, "code_challenge_method=S256") || !strings.Contains(page, "resource=") {
		return nil, fmt.Errorf("the page is %s", page)
	}
	issuer, _, _ := strings.Cut(page, "/authorize")
	return url.ParseQuery(strings.ReplaceAll(string(r), "ISSUER", issuer))
}

func TestALoginStopsWhereAClientMust(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ resource, server, answer, want string }{
		{`{}`, `{}`, "code=c&iss=ISSUER", "issued-"},
		{`{}`, `{}`, "code=c&iss=ISSUER/", "names the issuer"},
		{`{}`, `{}`, "error=access_denied&iss=https://other.example", "names the issuer"},
		{`{}`, `{}`, "code=c", "names no issuer"},
		{`{}`, `{}`, "error=access_denied&iss=ISSUER", "refused with access_denied"},
		{`{}`, `{"code_challenge_methods_supported": null}`, "", "not advertised"},
		{`{}`, `{"authorization_endpoint": "javascript:go()"}`, "", "not a URL"},
		{`{"resource": "https://bank.example"}`, `{}`, "", "is for the resource"},
	} {
		rig := ct.Start(t, ct.HTTP, fake.With(fake.RequiringToken("unused"), func(s *fake.Server) {
			s.OAuth.Resource, s.OAuth.Server = fake.JSON(c.resource), fake.JSON(c.server)
		}))
		rig.Target.Credentials.Client = target.Client{ID: target.Value{Text: fake.ClientID}, Secret: target.Value{Text: fake.ClientSecret}}
		if token, err := probe.Login(t.Context(), rig.Target, rig.Env, redirected(c.answer)); !strings.Contains(fmt.Sprint(token, err), c.want) {
			t.Errorf("%+v gave %q, %v", c, token, err)
		}
	}
}
