package ci

import (
	"testing"

	"github.com/passmcp/passmcp-action/ci/internal/forgetest"
	"github.com/passmcp/passmcp-action/internal/fakeserver"
)

func TestTheCommentNamesInputsAndTheStoredReportFlags(t *testing.T) {
	r, hub := onPullRequest(t)
	guarded := serve(t, fakeserver.RequiringToken("shelf-token-5c1e07b9"))
	r.run(3, "INPUT_ENDPOINT="+guarded)
	comment := one(r, hub.By(forgetest.Bot))
	r.has(comment, "pass the input token")
	r.lacks(comment, "token-env")
	r.has(r.read("passmcp-report/report.json"), "--token-env NAME")

	r.run(0, "INPUT_ENDPOINT="+guarded, "INPUT_TOKEN=shelf-token-5c1e07b9")
	r.has(one(r, hub.By(forgetest.Bot)), "--expired-token-env (in the input args)")
}
