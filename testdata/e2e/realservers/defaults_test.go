package realservers

import (
	"slices"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/testdata/e2e/harness"
)

var (
	typeScriptDefaults = []string{"compat.output_dialect", "protocol.invalid_params", "protocol.tasks.ignored"}
	pythonDefaults     = []string{"execution.prompts.validation", "protocol.unknown_method", "protocol.unknown_resource"}
)

// plainServers do nothing of their own that a check objects to. Each has the checks that must name its SDK's default.
var plainServers = map[string]struct {
	sdk      string
	defaults []string
}{
	"typescript-1/stdio":    {"TypeScript SDK 1.x", typeScriptDefaults},
	"typescript-1/http":     {"TypeScript SDK 1.x", typeScriptDefaults},
	"typescript/stdio":      {},
	"typescript/http":       {},
	"typescript-2026/stdio": {},
	"typescript-2026/http":  {},
	"python/stdio":          {"Python SDK", pythonDefaults},
	"python/http":           {"Python SDK", pythonDefaults},
	"gosdk/stdio":           {"Go SDK", []string{"protocol.malformed_json"}},
	"gosdk/http":            {"Go SDK", []string{"protocol.missing_session", "protocol.unknown_method"}},
	"gosdk-stateless/http":  {"Go SDK", []string{"protocol.routing_headers", "protocol.stream_buffering", "protocol.unknown_method"}},
}

func TestAPlainServerOnAnOfficialSDKGetsNoWarning(t *testing.T) {
	t.Parallel()
	for name, want := range plainServers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := run(t, harness.Server{}, harness.Real(t, name))
			if defects := r.verdicts("warn", "fail"); len(defects) > 0 || !r.Complete {
				t.Errorf("complete is %v, and the defects are %+v", r.Complete, r.With("warn", "fail"))
			}
			var noted []string
			for _, f := range r.With("info") {
				if _, sdk, isDefault := strings.Cut(f.Detail, "this is the default of the official "); isDefault {
					if noted = append(noted, f.ID); !strings.HasPrefix(sdk, want.sdk) || f.Points != 0 {
						t.Errorf("want a default of the %s that costs nothing, got %+v", want.sdk, f)
					}
				}
			}
			if slices.Sort(noted); !slices.Equal(noted, want.defaults) {
				t.Errorf("the defaults are %v, want %v", noted, want.defaults)
			}
		})
	}
}
