package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/option"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/text/suggest"
)

func phaseFlags(b *Builder) func() error {
	only := option.New(b.under(option.Checks), "phases", []string(nil), "report only these phases: "+strings.Join(phaseNames(), ", "), option.Key, option.Commas)
	without := option.New(b.under(option.Checks), "skip-phases", []string(nil), "leave out these phases", option.Key, option.Commas)
	return func() error {
		selected, errSelected := parsePhases(*only)
		skipped, errSkipped := parsePhases(*without)
		if err := errors.Join(errSelected, errSkipped); err != nil || len(selected)+len(skipped) == 0 {
			return err
		}
		b.Defaults.Phases = slices.DeleteFunc(slices.Clone(settings.Phases), func(phase settings.Phase) bool {
			return len(selected) > 0 && !slices.Contains(selected, phase) || slices.Contains(skipped, phase)
		})
		if len(b.Defaults.Phases) == 0 {
			return errors.New("--phases and --skip-phases leave no phase to run")
		}
		return nil
	}
}

func phaseNames() []string {
	var names []string
	for _, phase := range settings.Phases {
		names = append(names, string(phase))
	}
	return names
}

// parsePhases takes a phase's name or its title.
func parsePhases(names []string) ([]settings.Phase, error) {
	var phases []settings.Phase
	for _, name := range names {
		name = strings.TrimSpace(name)
		i := slices.IndexFunc(settings.Phases, func(phase settings.Phase) bool {
			return strings.EqualFold(name, string(phase)) || strings.EqualFold(name, phase.Title())
		})
		if i < 0 {
			return nil, fmt.Errorf("the phase %q is not one of %s%s", name, strings.Join(phaseNames(), ", "), suggest.Hint(name, phaseNames()))
		}
		phases = append(phases, settings.Phases[i])
	}
	return phases, nil
}
