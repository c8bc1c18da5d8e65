package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/option"
	"github.com/passmcp/passmcp-action/internal/input/settings"
)

func callFlags(b *Builder) func() error {
	options := b.under(option.Calls)
	calls, pacing := &b.Defaults.Calls, &b.Defaults.Pacing
	option.Bind(options, &calls.Only, "only", "call no tool but these", option.Key, option.Commas)
	option.Bind(options, &calls.Deny, "deny", "never call these tools", option.Key, option.Commas)
	option.Bind(options, &calls.AllowMutations, "allow-mutations", "also call, once, the tools that declare destructiveHint: false", option.Widening)
	option.Bind(options, &calls.AllowDestructive, "allow-destructive", "also call, once, every other tool; only for a server whose data can be lost", option.Widening)
	arguments := option.New(options, "arg", []string(nil), "an argument of your own, as `TOOL.PARAMETER=VALUE`; the value is JSON or text")
	option.Bind(options, &calls.Seed, "seed", "picks the made-up arguments", option.Key)
	option.Bind(options, &calls.FillOptional, "fill-optional", "make up optional arguments too", option.Key)
	option.Bind(options, &calls.MaxResources, "max-resources", "resources to read at most", option.Key)
	option.Bind(options, &calls.MaxPrompts, "max-prompts", "prompts to get at most", option.Key)
	option.Bind(options, &pacing.Samples, "samples", "times that each timed call is repeated", option.Key)
	option.Bind(options, &pacing.Concurrency, "concurrency", "calls at once in the burst; 0 turns it off", option.Key)
	option.Bind(b.under(option.Network), &pacing.RPS, "rps", "requests a second to each host off loopback; 0 turns pacing off", option.Key)
	option.Bind(options, &pacing.AllowLoad, "allow-load", "send a longer burst, unpaced, to see whether the server limits its rate", option.Widening)
	option.Bind(b.under(option.Reports), &b.Defaults.CaptureBodies, "capture-bodies", "keep tool results, resource contents and prompt messages in the record", option.Widening)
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
