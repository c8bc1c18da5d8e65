package plan

import (
	"cmp"

	"github.com/spf13/pflag"

	"github.com/passmcp/passmcp-action/internal/input/lock"
	"github.com/passmcp/passmcp-action/internal/input/option"
	"github.com/passmcp/passmcp-action/internal/input/settings"
)

// NewPinBuilder declares the flags of pin, which is a check that only lists, and approves what it sees.
func NewPinBuilder(flags *pflag.FlagSet, system System) *Builder {
	return newBuilder(settings.Check, flags, system, []group{configFlags, limitFlags, postureFlags, targetFlags, stdioFlags, credentialFlags, pinFlags})
}

func pinFlags(b *Builder) func() error {
	b.ignoresOtherKeys = true
	output := option.New(b.under(option.Reports), "output,o", "", "the lock `file` to write (default the config's baseline, or "+lock.UsualName+")", option.Common)
	configured := option.New(b.under(option.Reports), "baseline", "", "the same as --output")
	return func() error {

		for _, t := range b.Targets {
			t.Settings.Phases = []settings.Phase{settings.Catalog}
		}
		return b.addBaseline(cmp.Or(*output, *configured, lock.UsualName), true)
	}
}
