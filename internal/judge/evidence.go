package judge

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/runner/result"
)

// catalogDigest is the same for every run that is shown the same items, in whatever order and pages. A part of a
// catalogue has none, since it would pass for a change.
func catalogDigest(e *check.Evidence) string {
	if !e.CatalogIsWhole() {
		return ""
	}
	var lines []string
	for _, source := range []check.Source[check.Item]{check.Tools, check.Resources, check.Templates, check.Prompts} {
		items, _ := source(e)
		for _, item := range items {
			lines = append(lines, item.List.Kind+" "+item.Raw+"\n") // the record's JSON is compact
		}
	}
	slices.Sort(lines)
	digest := sha256.New()
	for _, line := range slices.Compact(lines) {
		digest.Write([]byte(line))
	}
	return hex.EncodeToString(digest.Sum(nil))
}

// markWithheld marks the findings that cite content which the record describes and does not keep.
func markWithheld(findings []result.Finding, r *record.Record) {
	for i, f := range findings {
		findings[i].Withheld = slices.ContainsFunc(f.Evidence, func(reference string) bool {
			event := r.Cited(reference)
			return event != nil && slices.ContainsFunc(event.Received, func(body record.Body) bool { return body.Withheld != nil })
		})
	}
}

// leftOut says what the run's own settings kept from being judged. A score says nothing of that.
func leftOut(s settings.Settings) []string {
	var left []string
	if s.Mode == settings.Scan {
		left = append(left, "tool calls and invalid requests")
	}
	for _, phase := range settings.Phases {
		if !s.Selects(phase) || s.Mode == settings.Lint && phase != settings.Catalog {
			left = append(left, "the "+string(phase)+" phase")
		}
	}
	if len(s.Posture.Enable) > 0 {
		left = append(left, "every check but "+strings.Join(s.Posture.Enable, " and "))
	}
	return append(left, s.Posture.Disable...)
}
