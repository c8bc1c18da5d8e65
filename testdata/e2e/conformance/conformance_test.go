// Package conformance_test holds our verdicts to those of the official conformance suite, wherever one of its
// scenarios needs none of its fixture tools.
package conformance_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

// scenario is one of the suite's, with our checks for each of its own.
type scenario struct {
	// suite is the npm package, and revision is empty for its default.
	suite, name, revision string
	// ours is keyed by the start of their ids. Their other checks need fixtures.
	ours map[string][]string
}

const (
	released = "@modelcontextprotocol/conformance"
	next     = "conformance-next"
	modern   = "2026-07-28"
)

var (
	rebinding = map[string][]string{"localhost-host-rebinding-rejected": {"protocol.origin", "protocol.host"}}
	shape     = []string{"protocol.message_shape"}

	handshakeScenarios = []scenario{
		{released, "server-initialize", "", map[string][]string{"server-initialize": {"handshake.initialize"}}},
		{released, "ping", "", map[string][]string{"ping": {"protocol.ping"}}},
		{released, "tools-list", "", map[string][]string{"tools-list": {"catalog.tools.list"}}},
		{released, "resources-list", "", map[string][]string{"resources-list": {"catalog.resources.list"}}},
		{released, "prompts-list", "", map[string][]string{"prompts-list": {"catalog.prompts.list"}}},
		{released, "logging-set-level", "", map[string][]string{"logging-set-level": {"execution.logging"}}},
		{released, "server-sse-multiple-streams", "", map[string][]string{"server-accepts-multiple-post-streams": {"performance.concurrency"}}},
		{released, "dns-rebinding-protection", "", rebinding},
		{next, "server-initialize", "", map[string][]string{"server-session-id-visible-ascii": {"handshake.session"}, "wire-schema-valid": shape}},
		{next, "server-session-lifecycle", "", map[string][]string{
			"server-session-initialized-accepted": {"protocol.notification_ack"}, "server-session-terminated-returns-404": {"resilience.session_reinit"},
		}},
	}
	statelessScenarios = []scenario{
		{next, "server-stateless", modern, map[string][]string{
			"sep-2575-request-meta-":                    {"protocol.request_meta"},
			"sep-2575-http-server-meta-invalid-400":     {"protocol.request_meta"},
			"sep-2575-server-implements-discover":       {"handshake.initialize"},
			"sep-2575-server-identifies-in-result-meta": {"handshake.server_info"},
			"sep-2575-server-declares-prompts":          {"catalog.prompts.list"},
			"sep-2575-discover-capabilities-match":      {"catalog.tools.list"},
			"sep-2575-server-unsupported-version-error": {"protocol.unsupported_version"},
			"sep-2575-http-server-unsupported-version":  {"protocol.unsupported_version"},
			"sep-2575-http-server-header-mismatch-400":  {"protocol.routing_headers"},
			"sep-2575-http-server-method-not-found-404": {"protocol.unknown_method", "protocol.deprecated_features"},
			"sep-2575-server-sends-subscription-ack":    {"protocol.listen"},
			"sep-2575-server-tags-subscription-id":      {"protocol.listen"},
			"sep-2575-http-server-error-jsonrpc-id":     {"protocol.id_echo"},
		}},
		{next, "caching", modern, map[string][]string{"sep-2549-": {"catalog.cache_hints"}}},
		{next, "http-header-validation", modern, map[string][]string{"sep-2243-": {"protocol.routing_headers"}, "wire-schema-valid": shape}},
		{next, "sep-2164-resource-not-found", modern, map[string][]string{
			"sep-2164-no-empty-contents": {"protocol.unknown_resource"}, "sep-2164-error-code": {"protocol.unknown_resource"},
		}},
		{next, "dns-rebinding-protection", modern, rebinding},
	}
)

// objections runs a scenario, and says for each group of our checks whether the suite objects to the server.
func (s scenario) objections(t *testing.T, url string, into map[string]bool) {
	t.Helper()
	out := t.TempDir()
	args := []string{"node", harness.Repo(t, "testdata/e2e/node_modules/"+s.suite+"/dist/index.js"), "server", "--url", url, "--scenario", s.name, "-o", out}
	if s.revision != "" {
		args = append(args, "--spec-version", s.revision)
	}
	outcome := harness.Command{Args: args}.Run(t)
	files, _ := filepath.Glob(filepath.Join(out, "*", "checks.json"))
	if len(files) != 1 {
		t.Fatalf("%s wrote no results:\n%s%s", s.name, outcome.Stdout, outcome.Stderr)
	}
	theirs := harness.Decode[[]struct{ ID, Status string }](t, harness.ReadFile(t, files[0]))
	for prefix, ours := range s.ours {
		key, seen := strings.Join(ours, " "), false
		for _, c := range theirs {
			if strings.HasPrefix(c.ID, prefix) && c.Status != "SKIPPED" && c.Status != "INFO" {
				into[key], seen = into[key] || c.Status != "SUCCESS", true
			}
		}
		if !seen {
			t.Errorf("%s gave no verdict for %s", s.name, prefix)
		}
	}
}

// agree returns the groups of checks in which both find a defect.
func agree(t *testing.T, url string, scenarios []scenario) (defects []string) {
	t.Helper()
	report := harness.Decode[harness.Report](t, harness.Passmcp(t, "check", "--output", "json", "--deny", "trigger-long-running-operation", url).Stdout)
	theirs := map[string]bool{}
	for _, s := range scenarios {
		s.objections(t, url, theirs)
	}
	for _, group := range slices.Sorted(maps.Keys(theirs)) {
		has := func(statuses ...string) bool {
			return slices.ContainsFunc(report.IDs(statuses...), func(id string) bool { return slices.Contains(strings.Fields(group), id) })
		}
		switch ours := has("warn", "fail"); {
		case !ours && !has("pass", "info"):
			t.Errorf("%s was not judged; blocked by %q", group, report.Blocked)
		case ours != theirs[group]:
			t.Errorf("%s: we object is %v, and the suite objects is %v", group, ours, theirs[group])
		case ours:
			defects = append(defects, group)
		}
	}
	t.Logf("%d groups of checks were compared", len(theirs))
	return defects
}

func TestVerdictsAgreeWithTheOfficialSuite(t *testing.T) {
	const rebound = "protocol.origin protocol.host"
	for _, c := range []struct {
		name      string
		url       func(*testing.T) string
		scenarios []scenario
		defects   []string
	}{
		{"server-everything", realServer("everything/http"), handshakeScenarios, []string{rebound, "resilience.session_reinit"}},
		{"Go SDK", realServer("gosdk/http"), handshakeScenarios[7:], nil},
		{"TypeScript SDK", realServer("typescript/http"), statelessScenarios, nil},
		{"TypeScript SDK behind a faulty proxy", behindFaultyProxy, statelessScenarios, []string{
			"catalog.cache_hints", rebound, "protocol.request_meta", "protocol.routing_headers",
			"protocol.unknown_method protocol.deprecated_features", "protocol.unknown_resource", "protocol.unsupported_version",
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if defects := agree(t, c.url(t), c.scenarios); !slices.Equal(defects, c.defects) {
				t.Errorf("both find %q, want %q", defects, c.defects)
			}
		})
	}
}

func realServer(name string) func(*testing.T) string {
	return func(t *testing.T) string { return harness.Real(t, name).URL }
}
