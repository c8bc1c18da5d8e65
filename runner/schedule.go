package runner

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/plan"
	"github.com/passmcp/passmcp-action/internal/text/hostname"
)

// lane is targets that compete for one thing, such as a host, and how many of them may run at once.
type lane struct {
	key   string
	width int
}

func laneOf(p *plan.Plan, t *target.Target) lane {
	if t.URL == nil {
		// More processes than this only slow each other down, which would count against their timings.
		return lane{"", 2 * runtime.GOMAXPROCS(0)}
	}
	host := hostname.Plain(t.URL.Hostname())
	if hostname.IsLoopback(host) {
		return lane{"localhost", p.Parallel}
	}
	return lane{host, p.ParallelPerHost}
}

// inParallel calls each with the index of every target, within the plan's bounds. A busy host holds up no other.
// It goes on after ctx has ended, so that every target is reported; only an error stops it.
func inParallel(ctx context.Context, p *plan.Plan, each func(ctx context.Context, index int) error) error {
	waiting := map[lane][]int{}
	for i, t := range p.Targets {
		waiting[laneOf(p, t)] = append(waiting[laneOf(p, t)], i)
	}
	group, running := errgroup.WithContext(ctx)
	slots := make(chan struct{}, max(p.Parallel, 1))
	for lane, indexes := range waiting {
		queue := make(chan int, len(indexes))
		for _, i := range indexes {
			queue <- i
		}
		close(queue)
		for range min(max(lane.width, 1), len(indexes), cap(slots)) {
			group.Go(func() (err error) {
				for i := range queue {
					slots <- struct{}{}
					if failedElsewhere := running.Err() != nil && ctx.Err() == nil; !failedElsewhere {
						err = each(running, i)
					}
					if <-slots; err != nil {
						break
					}
				}
				return err
			})
		}
	}
	return group.Wait()
}
