// Package service is the one HTTP client for the services around a run, such as a forge, Sigstore or OSV. It retries,
// and never repeats what creates. No probe uses it, since a retry would hide the fault.
package service

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/passmcp/passmcp-action/internal/probe/wire"
)

const (
	retries      = 3
	firstWait    = 500 * time.Millisecond
	attemptLimit = time.Minute
	// longestWait bounds the wait for a rate limit. An hourly quota is not worth a job's minutes.
	longestWait  = 90 * time.Second
	maxRedirects = 5
)

// NewClient returns a client that retries after rate limits, 5xx replies and broken connections.
// It trusts the system's certificate authorities, and any that are given as PEM.
func NewClient(authorities ...[]byte) *http.Client {
	client := retryablehttp.NewClient()
	if transport, ok := client.HTTPClient.Transport.(*http.Transport); ok && len(authorities) > 0 {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		roots.AppendCertsFromPEM(bytes.Join(authorities, []byte("\n")))
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	client.Logger = nil // it would print every URL, signed ones too
	client.RetryMax, client.CheckRetry, client.Backoff = retries, shouldRetry, backoff
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	client.HTTPClient.Timeout, client.HTTPClient.CheckRedirect = attemptLimit, keepTokensHome
	return client.StandardClient()
}

// keepTokensHome is for downloads, which services redirect to a blob store.
func keepTokensHome(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return errors.New("too many redirects")
	}
	if wire.Origin(next.URL) != wire.Origin(via[0].URL) {
		for _, name := range []string{"Authorization", "Private-Token", "Job-Token"} {
			next.Header.Del(name)
		}
	}
	return nil
}

func shouldRetry(ctx context.Context, reply *http.Response, err error) (bool, error) {
	if err == nil {
		noteSecondaryLimit(reply)
		if wait, limited := rateLimit(reply); limited {
			return wait <= longestWait, nil
		}
	}
	retry, err := retryablehttp.DefaultRetryPolicy(ctx, reply, err)
	if inDoubt, creating := ctx.Value(creation{}).(*bool); creating {
		*inDoubt = retry
		return false, err
	}
	return retry, err
}

// noteSecondaryLimit gives a minute to a secondary rate limit that names no wait, as its service's docs ask.
func noteSecondaryLimit(reply *http.Response) {
	if reply.StatusCode != http.StatusForbidden || reply.Header.Get("Retry-After") != "" {
		return
	}
	body, _ := io.ReadAll(io.LimitReader(reply.Body, 64<<10)) // it is only an error's text
	_ = reply.Body.Close()
	reply.Body = io.NopCloser(bytes.NewReader(body))
	if bytes.Contains(body, []byte("secondary rate")) {
		reply.Header.Set("Retry-After", "60")
	}
}

// rateLimit reports whether a reply is a rate limit, and how long it says to wait.
func rateLimit(reply *http.Response) (wait time.Duration, limited bool) {
	if reply == nil || reply.StatusCode != http.StatusForbidden && reply.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.ParseInt(reply.Header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if reset, err := strconv.ParseInt(reply.Header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && reply.Header.Get("X-Ratelimit-Remaining") == "0" {
		return time.Until(time.Unix(reset+1, 0)), true
	}
	return 0, reply.StatusCode == http.StatusTooManyRequests
}

func backoff(_, _ time.Duration, attempt int, reply *http.Response) time.Duration {
	wait, _ := rateLimit(reply)
	return max(wait, firstWait<<attempt)
}

// creation marks the context of a request that must not be sent twice blindly.
type creation struct{}

// Upsert updates a thing if it exists, and else creates it. A creation that timed out or got a 5xx may have taken
// effect, so the thing is looked for again before another.
func Upsert(ctx context.Context, update func(context.Context) (found bool, err error), create func(context.Context) error) error {
	for attempt := 0; ; attempt++ {
		if found, err := update(ctx); found || err != nil {
			return err
		}
		var inDoubt bool
		if err := create(context.WithValue(ctx, creation{}, &inDoubt)); err == nil || !inDoubt || attempt == retries {
			return err
		}
		if err := wire.Sleep(ctx, backoff(0, 0, attempt, nil)); err != nil {
			return err
		}
	}
}

// WithoutURL drops the address from a transport error, since that of a blob holds a signature.
func WithoutURL(err error) error {
	for {
		wrapper, ok := errors.AsType[*url.Error](err)
		if !ok {
			return err
		}
		err = wrapper.Err
	}
}
