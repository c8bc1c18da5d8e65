package wire

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Pacer spaces out requests by host. One serves a whole run, so that targets on one host share its rate.
// The zero value is ready to use.
type Pacer struct {
	mu    sync.Mutex
	hosts map[string]*rate.Limiter
}

// wait holds a request until host may get another. A second's worth may go at once, so that probes can overlap.
func (p *Pacer) wait(ctx context.Context, host string, perSecond float64) error {
	p.mu.Lock()
	limiter := p.hosts[host]
	if limiter == nil {
		if p.hosts == nil {
			p.hosts = map[string]*rate.Limiter{}
		}
		limiter = rate.NewLimiter(rate.Limit(perSecond), max(1, int(perSecond)))
		p.hosts[host] = limiter
	}
	p.mu.Unlock()
	return Sleep(ctx, limiter.Reserve().Delay())
}

// Sleep waits for a time, or until ctx ends.
func Sleep(ctx context.Context, delay time.Duration) error {
	if delay <= 0 {
		return ctx.Err()
	}
	timer := time.NewTimer(delay)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// RetryAfter reads a Retry-After value, which is seconds or a date.
func RetryAfter(value string, now time.Time) (time.Duration, bool) {
	if seconds, err := strconv.ParseUint(strings.TrimSpace(value), 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	date, err := http.ParseTime(value)
	return max(0, date.Sub(now)), err == nil
}
