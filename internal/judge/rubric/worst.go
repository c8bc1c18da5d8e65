package rubric

import "github.com/passmcp/passmcp-action/runner/result"

// WorstByID returns each check's worst finding, and the first of those that are as bad.
func WorstByID(findings []result.Finding) map[string]result.Finding {
	worst := map[string]result.Finding{}
	for _, f := range findings {
		if held, seen := worst[f.ID]; !seen || Rank(f) > Rank(held) {
			worst[f.ID] = f
		}
	}
	return worst
}
