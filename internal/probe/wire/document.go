package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
)

const (
	maxDocumentBytes     = 1 << 20
	maxDocumentRedirects = 5
)

// Fetch makes one request outside MCP, such as one for a token, and follows no redirect. A body that is too big or too
// deep fails this exchange alone, since a page that a server points at must not end the run.
func (h *HTTP) Fetch(ctx context.Context, request Request) *Exchange {
	return h.document(h.startFollowing(ctx, request, func(*call, *url.URL, *url.URL) (bool, error) { return false, nil }))
}

// FetchPublic is Fetch for a document that needs no credentials, so redirects may lead anywhere that the guard allows.
func (h *HTTP) FetchPublic(ctx context.Context, request Request) *Exchange {
	return h.document(h.startFollowing(ctx, request, followAnywhere))
}

var redirectStatuses = []int{
	http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
}

func followAnywhere(c *call, from, to *url.URL) (bool, error) {
	switch {
	case !slices.Contains(redirectStatuses, c.Status):
		return false, nil
	case len(c.Redirects) == maxDocumentRedirects:
		return false, fmt.Errorf("it redirects in a loop, or more than %d times", maxDocumentRedirects)
	case to.Scheme != "https" && to.Scheme != from.Scheme:
		return false, fmt.Errorf("it redirects from %s to %s", from.Scheme, to.Scheme)
	}
	return true, nil
}

func (h *HTTP) document(c *call) *Exchange {
	switch {
	case c.response == nil:
		return c.finish(nil)
	case c.isStream():
		return c.finish(errors.New("it is an event stream"))
	}
	body, err := io.ReadAll(io.LimitReader(meter{c.response.Body, h.Budget}, maxDocumentBytes+1))
	switch depth := h.Budget.Limits.Depth; {
	case len(body) > maxDocumentBytes:
		err = cmp.Or(err, errors.New("the body is over 1 MiB"))
	case new(nesting).deepest(body) > depth:
		err = fmt.Errorf("the body nests deeper than %d levels", depth)
	case len(body) > 0 && err == nil:
		c.Received = [][]byte{body}
	}
	return c.finish(err)
}
