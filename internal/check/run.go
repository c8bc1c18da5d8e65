package check

import (
	"fmt"
	"slices"

	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/settings"
	"github.com/passmcp/passmcp-action/runner/result"
)

// Run runs the checks of one phase. A check that panics becomes one finding, and the error then says so.
func Run(evidence *Evidence, phase settings.Phase) ([]result.Finding, error) {
	return runWhere(evidence, func(c *Check) bool { return c.Phase == phase })
}

// RunPassive runs the passive checks of a phase that was not probed. A run that stopped early saw too little for a pass.
func RunPassive(evidence *Evidence, phase settings.Phase, stopped bool) ([]result.Finding, error) {
	findings, err := runWhere(evidence, func(c *Check) bool { return c.Phase == phase && c.Passive })
	return slices.DeleteFunc(findings, func(f result.Finding) bool {
		return f.NotApplicable || stopped && (f.Status == result.Pass || f.Status == result.Skip)
	}), err
}

func runWhere(evidence *Evidence, wanted func(*Check) bool) (findings []result.Finding, err error) {
	for _, c := range catalogue {
		if !wanted(c) {
			continue
		}
		found, crash := c.run(evidence)
		if findings = append(findings, selected(found, evidence.Settings.Posture)...); err == nil {
			err = crash
		}
	}
	return findings, err
}

func (c *Check) run(evidence *Evidence) (findings []result.Finding, err error) {
	r := &Report{Evidence: evidence, check: c}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the check %s broke, which is a bug in passmcp: %v", c.ID, cause)
			r.verdicts = nil
			r.Skip(record.Citation{}, "%v", err)
			findings = r.findings()
		}
	}()
	c.Run(r)
	return r.findings(), nil
}
