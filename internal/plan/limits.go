package plan

import (
	"errors"
	"time"
)

func limitFlags(b *Builder) func() error {
	limits := &b.Defaults.Limits
	b.Flags.IntVar(&b.Parallel, "parallel", 32, "targets checked at once")
	b.Flags.IntVar(&b.ParallelPerHost, "parallel-per-host", 4, "targets checked at once on one host off loopback")
	b.Flags.DurationVar(&limits.CallTimeout, "timeout", limits.CallTimeout, "time limit for one call")
	b.Flags.DurationVar(&limits.TargetTimeout, "target-timeout", limits.TargetTimeout, "time limit for one target")
	b.Flags.Int64Var(&limits.MessageBytes, "max-message-bytes", limits.MessageBytes, "size limit for one message")
	b.Flags.Int64Var(&limits.TargetBytes, "max-target-bytes", limits.TargetBytes, "limit for all that one target sends")
	b.Flags.IntVar(&limits.Depth, "max-depth", limits.Depth, "limit for the nesting of JSON")
	b.Flags.IntVar(&limits.Pages, "max-pages", limits.Pages, "limit for the pages of a list")
	b.Flags.IntVar(&limits.Tools, "max-tools", limits.Tools, "limit for the number of tools")
	return func() error {
		return errors.Join(
			within("parallel", b.Parallel, 1, 1024), within("parallel-per-host", b.ParallelPerHost, 1, 1024),
			within("timeout", limits.CallTimeout, time.Millisecond, 24*time.Hour),
			within("target-timeout", limits.TargetTimeout, time.Millisecond, 24*time.Hour),
			within("max-message-bytes", limits.MessageBytes, 1, 1<<30), within("max-target-bytes", limits.TargetBytes, 1, 1<<40),
			within("max-depth", limits.Depth, 1, 5000), within("max-pages", limits.Pages, 1, 1<<20), within("max-tools", limits.Tools, 1, 1<<20),
		)
	}
}
