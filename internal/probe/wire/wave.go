package wire

import (
	"context"
	"net/url"
)

type unpacedKey struct{}

// Unpaced frees the requests under ctx from the rate. A Retry-After still holds them back.
func Unpaced(ctx context.Context) context.Context { return context.WithValue(ctx, unpacedKey{}, true) }

func isUnpaced(ctx context.Context) bool { return ctx.Value(unpacedKey{}) != nil }

// PaceAhead waits for the turns of some requests, so that they can then leave together and keep to the rate on average.
func (h *HTTP) PaceAhead(ctx context.Context, u *url.URL, requests int) context.Context {
	for range requests {
		_ = h.pace(ctx, u) // the requests themselves see that ctx has ended
	}
	return Unpaced(ctx)
}
