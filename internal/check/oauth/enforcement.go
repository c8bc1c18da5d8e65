package oauth

import (
	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/settings"
	"github.com/passmcp/passmcp-action/runner/result"
)

var _ = check.Declare(check.Check{
	ID: "auth.rejects_garbage", Phase: settings.Auth,
	Title: "An invalid token is refused",
	Basis: check.Must(check.MCP(settings.Rev20251125, "basic/authorization#token-handling")),
	Why:   "A server that only looks for an Authorization header is open to anyone who sends one.",
	Fix:   "Validate every token, and answer HTTP 401 to one that is not valid.",
	Run: check.Each(check.Probed(record.GarbageToken, check.NotApplicable("no token was made up, as the server asks for none or this is a scan")),
		func(r *check.Report, e *record.Event) {
			alone := *e
			alone.Control = 0 // its control is the request with no token, which is rightly refused too
			check.Refusal{
				What: "a made-up token", Expected: "HTTP 401", IfAccepted: result.Critical,
				IsRight: func(e *record.Event) bool { return e.Status == 401 },
			}.Judge(r, &alone)
		}),
})

var _ = check.Declare(check.Check{
	ID: "auth.unauthenticated_tools", Phase: settings.Auth,
	Title: "Tools are not open to strangers",
	Basis: check.Unsafe(check.MCP(settings.Rev20251125, "basic/transports#security-warning")),
	Why:   "Anyone who can reach the endpoint can use a tool that is offered without a login.",
	Fix:   `Require a token. If the server is open on purpose, set login = "none" for its target.`,
	Run: check.Each(contactAs(record.Anonymous, check.Unchecked("the run stopped first")), func(r *check.Report, c contact) {
		if !c.Value.Opened {
			r.Pass(r.Event(c.Value.Decisive), "no session opens without credentials")
		}
		for _, e := range r.Labelled(record.AnonymousTools) {
			judgeOpenTools(r, e)
		}
	}),
})

func judgeOpenTools(r *check.Report, e *record.Event) {
	tools, writing := e.Result().Get("tools").Array(), 0
	for _, tool := range tools {
		if tool.Get("annotations.readOnlyHint").Type != gjson.True {
			writing++
		}
	}
	switch posture := r.Settings.Posture; {
	case e.Failure != nil:
		r.Skip(e, "tools/list without credentials got %s", e.Outcome())
	case len(tools) == 0:
		r.Pass(e, "no tool is listed without credentials")
	case posture.NoLogin:
		r.Info(e, "%d tools are listed without credentials, as the target's settings intend", len(tools))
	case r.IsLocal() && !posture.Public:
		r.Info(e, "%d tools are listed without credentials, on a %s address", len(tools), r.AddressClass())
	case writing == 0, r.IsLocal():
		r.Warn(e, "%d tools are listed without credentials; expected HTTP 401", len(tools))
	default:
		r.Critical(e, "%d tools are listed without credentials, %d of them not read-only; expected HTTP 401", len(tools), writing)
	}
}

var _ = check.Declare(check.Check{
	ID: "auth.token", Phase: settings.Auth,
	Title: "The run has credentials that the server accepts",
	Basis: check.Must(check.MCP(settings.Rev20251125, "basic/authorization#token-requirements")),
	Why:   "What lies behind the login goes unchecked without them.",
	Fix:   "Give the target a current token that was issued for this server, with --token-env or token_env.",
	Run: func(r *check.Report) {
		user, tried := r.Contact(record.User)
		garbage := r.Labelled(record.GarbageToken)
		switch {
		case tried && user.Value.Denied:
			e := r.Event(user.Value.Decisive)
			r.Critical(e, "the credentials got %s; expected a session", e.Outcome())
		case tried && user.Value.Opened:
			r.Pass(r.Event(user.Value.Decisive), "a session opens with the credentials")
		case !tried && len(garbage) > 0:
			r.Critical(r.Event(garbage[0].Control), "the server asks for credentials, and the run has none")
		default:
			r.Absent(check.NotApplicable("the run used no credentials"))
		}
	},
})
