package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/settings"
)

func callFlags(b *Builder) func() error {
	calls, pacing := &b.Defaults.Calls, &b.Defaults.Pacing
	b.Flags.StringSliceVar(&calls.Only, "only", nil, "call no tool but these")
	b.Flags.StringSliceVar(&calls.Deny, "deny", nil, "never call these tools")
	b.Flags.BoolVar(&calls.AllowMutations, "allow-mutations", false, "also call, once, the tools that declare destructiveHint: false")
	b.Flags.BoolVar(&calls.AllowDestructive, "allow-destructive", false, "also call, once, every other tool; only for a server whose data can be lost")
	arguments := b.Flags.StringArray("arg", nil, "an argument of your own, as `TOOL.PARAMETER=VALUE`; the value is JSON or text")
	b.Flags.Uint64Var(&calls.Seed, "seed", calls.Seed, "picks the made-up arguments")
	b.Flags.BoolVar(&calls.FillOptional, "fill-optional", false, "make up optional arguments too")
	b.Flags.IntVar(&calls.MaxResources, "max-resources", calls.MaxResources, "resources to read at most")
	b.Flags.IntVar(&calls.MaxPrompts, "max-prompts", calls.MaxPrompts, "prompts to get at most")
	b.Flags.IntVar(&pacing.Samples, "samples", pacing.Samples, "times that each timed call is repeated")
	b.Flags.IntVar(&pacing.Concurrency, "concurrency", pacing.Concurrency, "calls at once in the burst; 0 turns it off")
	b.Flags.Float64Var(&pacing.RPS, "rps", pacing.RPS, "requests a second to each host off loopback; 0 turns pacing off")
	b.Flags.BoolVar(&pacing.AllowLoad, "allow-load", false, "send a longer burst, unpaced, to see whether the server limits its rate")
	b.Flags.BoolVar(&b.Defaults.CaptureBodies, "capture-bodies", false, "keep tool results, resource contents and prompt messages in the record")
	return func() error {
		pacing.RPS = max(pacing.RPS, 0)
		return errors.Join(
			within("samples", pacing.Samples, 1, 1000), within("concurrency", pacing.Concurrency, 0, 64), within("rps", pacing.RPS, 0, 10000),
			within("max-resources", calls.MaxResources, 0, 1<<20), within("max-prompts", calls.MaxPrompts, 0, 1<<20),
			addToolArguments(calls, *arguments),
		)
	}
}

// addToolArguments splits each name at its last dot, since a tool's name may have dots too.
func addToolArguments(calls *settings.Calls, given []string) error {
	for _, argument := range given {
		name, value, hasValue := strings.Cut(argument, "=")
		dot := strings.LastIndex(name, ".")
		if !hasValue || dot < 1 || dot == len(name)-1 {
			return fmt.Errorf("--arg %q is not of the form TOOL.PARAMETER=VALUE, as in --arg get_forecast.city=Oslo", name)
		}
		raw := json.RawMessage(strings.TrimSpace(value))
		if !json.Valid(raw) {
			raw, _ = json.Marshal(value) // any string encodes
		}
		if calls.Arguments == nil {
			calls.Arguments = map[string]map[string]json.RawMessage{}
		}
		if calls.Arguments[name[:dot]] == nil {
			calls.Arguments[name[:dot]] = map[string]json.RawMessage{}
		}
		calls.Arguments[name[:dot]][name[dot+1:]] = raw
	}
	return nil
}

// shareToolNames marks the tools that flags name, if the flags are for more than one target.
func (b *Builder) shareToolNames() {
	if len(b.Targets) < 2 {
		return
	}
	names := slices.Concat(b.Defaults.Calls.Only, slices.Sorted(maps.Keys(b.Defaults.Calls.Arguments)))
	for _, t := range b.Targets {
		t.Settings.Calls.Shared = names
	}
}
