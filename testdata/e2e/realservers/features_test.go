package realservers

import (
	"slices"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

// expect holds all failures, and the warnings of execution and resilience, to a list, and demands the other verdicts too.
func expect(t *testing.T, r report, defects []string, others ...string) {
	t.Helper()
	var got []string
	for _, phase := range r.Phases {
		for _, f := range phase.Findings {
			if f.Status == "warn" && (phase.Name == "execution" || strings.HasPrefix(f.ID, "resilience.")) {
				got = append(got, verdict(f))
			}
		}
	}
	for _, f := range r.With("fail") {
		got = append(got, verdict(f))
	}
	all := r.verdicts("pass", "info", "skip")
	if slices.Sort(got); !slices.Equal(got, defects) || len(without(others, all)) > 0 {
		t.Errorf("defects %q, want %q; lacking %q\n%+v", got, defects, without(others, all), r.With("fail", "warn"))
	}
}

func featureServer(t *testing.T, overHTTP bool) harness.Started {
	t.Helper()
	command := []string{"node", harness.Repo(t, "testdata/e2e/servers/typescript/features.mjs")}
	if !overHTTP {
		return harness.Started{Command: command}
	}
	port := harness.FreePort(t)
	harness.Command{Args: append(command, port)}.Serve(t, port)
	return harness.Started{URL: "http://127.0.0.1:" + port + "/mcp"}
}

func TestRoundsAndTasksOfTheTypeScriptSDK(t *testing.T) {
	t.Parallel()
	for name, overHTTP := range map[string]bool{"http": true, "stdio": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := run(t, harness.Server{}, featureServer(t, overHTTP), "--samples", "2")
			expect(t, r, []string{"execution.content tool:get_rainfall fail major"}, "protocol.mrtr pass", "protocol.listen pass", "execution.cancellation pass",
				"protocol.tasks.lifecycle pass", "protocol.tasks.undeclared pass", "protocol.tasks.capability pass", "protocol.tasks.unknown_id pass")
			if want := []string{"get_local", "get_season", "get_wind"}; !slices.Equal(r.Execution.Exercised, want) {
				t.Errorf("exercised %v, want %v", r.Execution.Exercised, want)
			}
		})
	}
}

func TestParamHeadersAndProgressOfTheTypeScriptSDK(t *testing.T) {
	t.Parallel()
	r := run(t, harness.Server{}, harness.Real(t, "typescript-2026/http"))
	expect(t, r, nil, "protocol.param_headers pass", "execution.progress pass", "resilience.stateless pass", "resilience.crossed_replies pass")
}

func TestATaskOfServerEverything(t *testing.T) {
	t.Parallel()
	r := run(t, harness.Server{}, harness.Real(t, "everything/stdio"), "--allow-destructive", "--only", "simulate-research-query")
	expect(t, r, nil, "protocol.tasks.lifecycle pass", "execution.subscriptions pass")
	if len(r.Execution.Exercised) != 1 {
		t.Errorf("exercised %v", r.Execution.Exercised)
	}
}

func TestAServerThatDoesOneThingAtATime(t *testing.T) {
	t.Parallel()
	started := harness.Started{Command: []string{harness.Python(t), harness.Repo(t, "testdata/e2e/servers/python/blocking.py")}}
	r := run(t, harness.Server{}, started, "--samples", "2")
	expect(t, r, []string{"execution.client_requests warn minor", "execution.content tool:get_rainfall fail major"}, "execution.logging info")
	var slow []string
	for _, f := range r.With("warn") {
		if f.ID == "performance.tools" {
			slow = append(slow, f.Subject)
		}
	}
	if want := []string{"tool:get_month", "tool:get_season"}; !slices.Equal(slow, want) {
		t.Errorf("slow are %v, want %v", slow, want)
	}
}
