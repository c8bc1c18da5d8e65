package all_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/check/checktest"
	"github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/runner/result"
)

func TestMain(m *testing.M) { checktest.Main(m) }

func TestEveryCheckIsFullyDeclared(t *testing.T) {
	idPattern := regexp.MustCompile(`^[a-z]+(\.[a-z0-9_]+)+$`)
	seen := map[string]bool{}
	for _, c := range check.All() {
		if seen[c.ID] || !idPattern.MatchString(c.ID) {
			t.Errorf("the id %q is repeated or malformed", c.ID)
		}
		seen[c.ID] = true
		for part, text := range map[string]string{"title": c.Title, "phase": c.Phase.Title(), "why": c.Why, "fix": c.Fix, "section": c.Basis.Section} {
			if text == "" {
				t.Errorf("%s has no %s", c.ID, part)
			}
		}
		if !strings.HasPrefix(c.Basis.URL, "https://") || len(c.Revisions) == 0 {
			t.Errorf("%s cites %q for revisions %v", c.ID, c.Basis.URL, c.Revisions)
		}
	}
}

func TestTheUnchangedServerIsCleanEverywhere(t *testing.T) {
	for _, transport := range []string{mcp.Streamable, mcp.SSE, mcp.Stdio} {
		for _, revision := range append([]string{""}, mcp.Revisions...) {
			if transport == mcp.SSE && !mcp.Handshake.In(revision) {
				continue
			}
			setup := checktest.Setup{Transport: transport, Revision: revision}
			t.Run(setup.String(), func(t *testing.T) {
				t.Parallel()
				report := checktest.Start(t, setup, nil).Report()
				if revision == mcp.Rev20241105 {
					checktest.NoDefects(t, report, "handshake.protocol_version")
				} else {
					checktest.NoDefects(t, report)
				}
				if !report.Complete || report.Server.Transport != transport || revision != "" && report.Server.ProtocolVersion != revision {
					t.Errorf("blocked %q, server %+v", report.Blocked, report.Server)
				}
				for _, phase := range report.Phases {
					onlyHTTP := phase.Name == string(settings.Discovery) || phase.Name == string(settings.Auth)
					if phase.Status == result.Skip && (transport != mcp.Stdio || !onlyHTTP) {
						t.Errorf("phase %s checked nothing: %s", phase.Name, phase.Skipped)
					}
				}
			})
		}
	}
}

func TestStreamedRepliesAreReadLikeJSON(t *testing.T) {
	report := checktest.Start(t, checktest.DualHTTP, func(s *fakeserver.Server) { s.StreamReplies = true }).Report()
	checktest.NoDefects(t, report)
	if len(report.Server.Revisions) != 2 || len(report.Catalog.Tools) != 1 {
		t.Errorf("server %+v, catalog %+v", report.Server, report.Catalog)
	}
}
