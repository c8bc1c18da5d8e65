package plan

import "errors"

func callFlags(b *Builder) func() error {
	calls, pacing := &b.Defaults.Calls, &b.Defaults.Pacing
	b.Flags.StringSliceVar(&calls.Only, "only", nil, "call no tool but these")
	b.Flags.StringSliceVar(&calls.Deny, "deny", nil, "never call these tools")
	b.Flags.IntVar(&pacing.Samples, "samples", pacing.Samples, "times that each timed call is repeated")
	b.Flags.IntVar(&pacing.Concurrency, "concurrency", pacing.Concurrency, "calls at once in the burst; 0 turns it off")
	b.Flags.Float64Var(&pacing.RPS, "rps", pacing.RPS, "requests a second to each host off loopback; 0 turns pacing off")
	b.Flags.BoolVar(&b.Defaults.CaptureBodies, "capture-bodies", false, "keep tool results, resource contents and prompt messages in the record")
	return func() error {
		pacing.RPS = max(pacing.RPS, 0)
		return errors.Join(within("samples", pacing.Samples, 1, 1000), within("concurrency", pacing.Concurrency, 0, 64), within("rps", pacing.RPS, 0, 10000))
	}
}
