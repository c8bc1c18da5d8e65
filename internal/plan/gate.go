package plan

import (
	"fmt"
	"strings"

	"github.com/passmcp/passmcp-action/internal/gate"
	"github.com/passmcp/passmcp-action/internal/settings"
)

func gateFlags(b *Builder) func() error {
	usual := "failure"
	if b.Defaults.Mode == settings.Scan {
		usual = "high"
	}
	failOn := b.Flags.String("fail-on", usual, "the mildest finding that fails the run: "+strings.Join(gate.ThresholdNames, ", "))
	return func() (err error) {
		if b.Gate.FailOn, err = gate.ParseThreshold(*failOn); err != nil {
			return fmt.Errorf("--fail-on: %w", err)
		}
		return nil
	}
}
