package gate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/passmcp/passmcp-action/internal/judge/rubric"
	"github.com/passmcp/passmcp-action/internal/text/suggest"
	"github.com/passmcp/passmcp-action/runner/result"
)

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
	"warn": {status: result.Warn}, "low": {status: result.Warn}, "info": {status: result.Info},
	"error": {}, "never": {},
}

// ThresholdNames lists what ParseThreshold takes.
var ThresholdNames = []string{"critical", "major", "minor", "warn", "high", "medium", "low", "info", "failure", "error", "never"}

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

// IsStricterThan reports whether t fails a finding that other lets through.
func (t Threshold) IsStricterThan(other Threshold) bool {
	return t.status != "" && !other.reachedBy(result.Finding{Status: t.status, Severity: t.severity})
}

func (t Threshold) String() string { return cmp.Or(string(t.severity), string(t.status), "never") }
