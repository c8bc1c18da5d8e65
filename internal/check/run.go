package check

import (
	"fmt"

	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/settings"
	"github.com/passmcp/passmcp-action/runner/result"
)

// Run runs the checks of one phase. A check that panics becomes one finding, and the error then says so.
func Run(evidence *Evidence, phase settings.Phase) (findings []result.Finding, err error) {
	for _, c := range catalogue {
		if c.Phase != phase {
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
