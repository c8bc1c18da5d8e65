package ci

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/passmcp/passmcp-action/ci/internal/forgetest"
	"github.com/passmcp/passmcp-action/internal/fakeserver"
)

func TestBadInputLeavesNothingGreen(t *testing.T) {
	endpoint := serve(t)
	for _, bad := range []string{"INPUT_FAIL_ON=hgh", "INPUT_SIGN=maybe", "INPUT_ARGS=--rsp 2", "INPUT_ENDPOINT=nowhere"} {
		t.Run(bad, func(t *testing.T) {
			r, hub := onPullRequest(t)
			r.env = append(r.env, "INPUT_ENDPOINT="+endpoint)
			r.run(0)
			r.has(r.run(1, bad, "GITHUB_RUN_ID=100").summary, didNotRun)
			r.has(one(r, hub.By(forgetest.Bot)), didNotRun, "runs/100")
			if exists("passmcp-report/summary.json") || exists("passmcp-report/report.md") || exists("passmcp-report/ci.json") {
				t.Error("the earlier report is still there")
			}
			r.run(0, "GITHUB_RUN_ID=101")
			r.has(one(r, hub.By(forgetest.Bot)), "✅")
		})
	}
}

func TestBadInputSparesTheCommentsOfOthers(t *testing.T) {
	r, hub := onPullRequest(t)
	r.env = append(r.env, "INPUT_ENDPOINT="+serve(t))
	r.run(0, "GITHUB_JOB=other")
	r.run(0, "GITHUB_RUN_ID=100") // an earlier step of the same job
	r.run(1, "GITHUB_RUN_ID=100", "INPUT_ENDPOINT=nowhere")
	r.run(1, "GITHUB_RUN_ID=100", "INPUT_FAIL_ON=hgh", "INPUT_SHARD=1/2")
	r.run(1, "GITHUB_RUN_ID=100", "INPUT_FAIL_ON=hgh", "INPUT_COMMENT=false")
	r.lacks(strings.Join(hub.By(forgetest.Bot), ""), didNotRun, "No result")
}

func TestAKilledCheckingStepLeavesNoGreenComment(t *testing.T) {
	r, hub := onPullRequest(t)
	r.env = append(r.env, "INPUT_ENDPOINT="+serve(t))
	if r.run(0, "--step=base"); len(hub.Comments) > 0 {
		t.Errorf("a comment is posted before there is a result: %v", hub.Comments)
	}
	r.run(0)
	r.run(0, "--step=base")
	r.has(one(r, hub.By(forgetest.Bot)), "No result yet")

	// The checking step died before it touched the folder.
	end := r.run(1, "--step=publish", checkedVariable+"=false")
	r.has(one(r, hub.By(forgetest.Bot)), didNotRun)
	if end.outputs["passed"] != "false" {
		t.Errorf("outputs %v", end.outputs)
	}
	r.run(0, "--step=publish", checkedVariable+"=true")
	r.has(one(r, hub.By(forgetest.Bot)), "✅")
}

func TestGitLabHasNothingGreenWhileItChecksOrAfterBadInput(t *testing.T) {
	r, lab := onMergeRequest(t)
	r.run(0, "MCP_ENDPOINT="+serve(t))
	// This is what would stay if the job were killed.
	var meanwhile atomic.Value
	r.run(0, "MCP_ENDPOINT="+serve(t, fakeserver.On("tools/list", func(_ *fakeserver.Call, next func() fakeserver.Reply) fakeserver.Reply {
		if !exists("passmcp-report/passmcp.env") && !exists("passmcp-report/summary.json") {
			meanwhile.Store(strings.Join(lab.By(forgetest.ProjectBot), ""))
		}
		return next()
	})))
	note, _ := meanwhile.Load().(string)
	r.has(note, "No result yet")
	r.has(one(r, lab.By(forgetest.ProjectBot)), "✅")

	r.run(1, "MCP_ENDPOINT="+serve(t), "PASSMCP_FAIL_ON=hgh")
	r.has(one(r, lab.By(forgetest.ProjectBot)), didNotRun)
	r.has(r.read("passmcp-report/passmcp.env"), "PASSMCP_PASSED=false")
	if exists("passmcp-report/gl-sast-report.json") || exists("passmcp-report/report.junit.xml") {
		t.Error("an earlier report is still there")
	}
}
