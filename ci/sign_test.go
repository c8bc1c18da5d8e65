package ci

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/internal/evidence/sign"
)

// gitHubJobFor returns a job that is never run, so that what it would contact can be seen without contacting it.
func gitHubJobFor(t *testing.T, payload string, environ ...string) *job {
	t.Helper()
	path := filepath.Join(t.TempDir(), "event.json")
	if err := os.WriteFile(path, []byte(payload), 0o600); err != nil {
		t.Fatal(err)
	}
	return newJob(append([]string{"GITHUB_ACTIONS=true", "GITHUB_REPOSITORY=acme/crm", "GITHUB_EVENT_PATH=" + path}, environ...), io.Discard)
}

func signingConfigFor(fulcio string) string {
	return `{"mediaType":"application/vnd.dev.sigstore.signingconfig.v0.2+json","tsaConfig":{"selector":"ANY"},
		"caUrls":[{"url":"` + fulcio + `","majorApiVersion":1}],"tsaUrls":[{"url":"https://tsa.corp.example","majorApiVersion":1}]}`
}

func TestOnlyAPublicProjectOrOneThatOptsInReachesAPublicLog(t *testing.T) {
	onGitHub := func(visibility string, environ ...string) *job {
		return gitHubJobFor(t, `{"repository":{"visibility":"`+visibility+`"}}`, environ...)
	}
	onGitLab := func(visibility string, environ ...string) *job {
		return newJob(append([]string{"GITLAB_CI=true", "CI_SERVER_URL=https://gitlab.com", "CI_PROJECT_VISIBILITY=" + visibility}, environ...), io.Discard)
	}
	public, own, refused := sign.PublicServices(), sign.GitHubServices("githubapp.com"), sign.Services{}
	for name, c := range map[string]struct {
		job  *job
		want sign.Services
	}{
		"public":                       {onGitHub("public"), public},
		"private":                      {onGitHub("private"), own},
		"internal":                     {onGitHub("internal"), own},
		"unknown":                      {onGitHub(""), own},
		"private, opted in":            {onGitHub("private", "INPUT_PUBLIC-LOG=true"), public},
		"data residency":               {onGitHub("internal", "GITHUB_SERVER_URL=https://acme.ghe.com"), sign.GitHubServices("acme.ghe.com")},
		"public on Enterprise Server":  {onGitHub("public", "GITHUB_SERVER_URL=https://git.corp.example"), refused},
		"private with a public config": {onGitHub("private", "INPUT_SIGNING-CONFIG="+signingConfigFor("https://Fulcio.Sigstore.dev./")), refused},
		"public on GitLab":             {onGitLab("public"), public},
		"private on GitLab":            {onGitLab("private"), refused},
		"private on GitLab, opted in":  {onGitLab("private", "PASSMCP_PUBLIC_LOG=true"), public},
		"public on one's own GitLab":   {onGitLab("public", "CI_SERVER_URL=https://git.corp.example"), refused},
	} {
		got, err := c.job.services()
		if !reflect.DeepEqual(got, c.want) || reflect.DeepEqual(c.want, refused) != (err != nil && strings.Contains(err.Error(), "public-log")) {
			t.Errorf("%s: got %+v and %v, want %+v", name, got, err, c.want)
		}
	}
	if got, err := onGitLab("private", "PASSMCP_SIGNING_CONFIG="+signingConfigFor("https://fulcio.corp.example")).services(); err != nil || got.ArePublic() {
		t.Errorf("a private instance: got %+v and %v", got, err)
	}
}

func TestAForksRunIsNotSignedUnderAnyEvent(t *testing.T) {
	request := func(head string) string {
		return `{"pull_request":{"number":1,"head":{"repo":{"full_name":"` + head + `"}},"base":{"repo":{"full_name":"acme/crm"}}}}`
	}
	for _, c := range []struct{ event, payload, want string }{
		{"push", `{}`, ""},
		{"pull_request", request("acme/crm"), ""},
		{"pull_request", request("eve/crm"), "a fork"},
		{"pull_request_target", request("acme/crm"), ""},
		{"pull_request_target", request("eve/crm"), "a fork"},
		{"workflow_run", `{"workflow_run":{"head_repository":{"full_name":"acme/crm"}}}`, ""},
		{"workflow_run", `{"workflow_run":{"head_repository":{"full_name":"eve/crm"}}}`, "a fork"},
		{"workflow_run", `not JSON`, "a fork"},
	} {
		if got := gitHubJobFor(t, c.payload, "GITHUB_EVENT_NAME="+c.event).stranger(); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.event, c.payload, got, c.want)
		}
	}
}
