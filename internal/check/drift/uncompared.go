package drift

import (
	"slices"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/record"
)

// WhyNotCompared is empty unless the user asked for a comparison with a baseline, and the server showed no catalogue.
// A scan is otherwise complete without one, and would pass whatever had changed.
func WhyNotCompared(e *check.Evidence) string {
	baseline, posture := e.Settings.Catalog.Baseline, e.Settings.Posture
	isOff := slices.Contains(posture.Disable, baselineID) ||
		len(posture.Enable) > 0 && !slices.ContainsFunc(posture.Enable, func(name string) bool { return name == baselineID || slices.Contains(aliases, name) })
	if baseline == nil || baseline.Approving || isOff || !e.Settings.Selects(settings.Catalog) {
		return ""
	}
	for _, noted := range record.PhaseFact.All(e.Record) {
		if end := noted.Value; end.Phase == settings.Catalog && end.Skipped != "" {
			return "nothing was compared with the baseline, since the server needs credentials and none were given; pass --token-env NAME, or set token_env for the target"
		}
	}
	return ""
}
