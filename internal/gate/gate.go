// Package gate decides whether a run passes.
package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/rubric"
	"github.com/passmcp/passmcp-action/internal/suggest"
	"github.com/passmcp/passmcp-action/runner/result"
)

// Policy says what a run must meet.
type Policy struct {
	FailOn Threshold
}

// Threshold is the mildest finding that fails the gate. The zero value is one that no finding reaches.
type Threshold struct {
	status   result.Status
	severity result.Severity
}

// thresholds has both tools' scales. With error and never, only a target that could not be checked stops a run.
var thresholds = map[string]Threshold{
	"critical": {result.Fail, result.Critical},
	"major":    {result.Fail, result.Major}, "high": {result.Fail, result.Major},
	"minor": {result.Fail, result.Minor}, "medium": {result.Fail, result.Minor}, "failure": {result.Fail, result.Minor},
	"warn": {status: result.Warn}, "low": {status: result.Warn},
	"error": {}, "never": {},
}

// ThresholdNames lists what ParseThreshold takes.
var ThresholdNames = []string{"critical", "major", "minor", "warn", "high", "medium", "low", "failure", "error", "never"}

// ParseThreshold reads a value of --fail-on.
func ParseThreshold(name string) (Threshold, error) {
	threshold, ok := thresholds[strings.ToLower(strings.TrimSpace(name))]
	if !ok {
		return Threshold{}, fmt.Errorf("%q is not one of %s%s", name, strings.Join(ThresholdNames, ", "), suggest.Hint(name, ThresholdNames))
	}
	return threshold, nil
}

func (t Threshold) reachedBy(f result.Finding) bool {
	return t.status != "" && rubric.Rank(f) >= rubric.Rank(result.Finding{Status: t.status, Severity: t.severity})
}

// Apply judges each target of a run, and then the run.
func (p Policy) Apply(summary *result.Summary) {
	gate := result.Gate{Reasons: p.objections(summary.Findings)}
	incomplete := false
	for i := range summary.Targets {
		t := &summary.Targets[i]
		if t.Reasons = p.objections(t.Report.Findings()); !t.Complete {
			t.Reasons, incomplete = []string{"not checked: " + t.Report.Blocked}, true
		}
		t.Passed = len(t.Reasons) == 0
		for _, reason := range t.Reasons {
			gate.Reasons = append(gate.Reasons, t.Name+": "+reason)
		}
	}
	switch {
	case incomplete:
		gate.ExitCode = result.ExitIncomplete
	case len(gate.Reasons) > 0:
		gate.ExitCode = result.ExitGateFailed
	default:
		gate.Passed = true
	}
	summary.Gate = gate
}

func (p Policy) objections(findings []result.Finding) []string {
	failing := slices.DeleteFunc(slices.Clone(findings), func(f result.Finding) bool { return !p.FailOn.reachedBy(f) })
	if len(failing) == 0 {
		return nil
	}
	return []string{rubric.Tally(failing)}
}
