package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/passmcp/passmcp-action/internal/input/lock"
	"github.com/passmcp/passmcp-action/internal/input/settings"
)

// NewPinBuilder declares the flags of pin, which is a check that only lists, and approves what it sees.
func NewPinBuilder(flags *pflag.FlagSet, system System) *Builder {
	return newBuilder(settings.Check, flags, system, []group{configFlags, limitFlags, postureFlags, targetFlags, stdioFlags, credentialFlags, pinFlags})
}

func pinFlags(b *Builder) func() error {
	output := b.Flags.StringP("output", "o", "", "the lock `file` to write (default the config's baseline, or "+lock.UsualName+")")
	configured := b.Flags.String("baseline", "", "the same as --output")
	return func() error {
		// A config is written for check, so most of it has no effect here.
		b.Warnings = slices.DeleteFunc(b.Warnings, func(warning string) bool { return strings.HasSuffix(warning, "has no effect here") })
		for _, t := range b.Targets {
			t.Settings.Phases = []settings.Phase{settings.Catalog}
		}
		return b.addBaseline(cmp.Or(*output, *configured, lock.UsualName), true)
	}
}
