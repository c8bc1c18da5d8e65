package github

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"github.com/passmcp/passmcp-action/internal/evidence/service"
	"github.com/passmcp/passmcp-action/internal/version"
)

// Client calls the REST API for one repository.
type Client struct {
	api         *gh.Client
	owner, repo string
}

// NewClient returns a client for the event's repository.
func NewClient(event Event, token string) (*Client, error) {
	owner, repo, ok := strings.Cut(event.Repository, "/")
	if !ok || event.APIURL == "" {
		return nil, errors.New("GITHUB_REPOSITORY and GITHUB_API_URL are not both set")
	}
	if token == "" {
		return nil, errors.New("the input github-token is empty")
	}
	base, err := url.Parse(strings.TrimSuffix(event.APIURL, "/") + "/")
	if err != nil {
		return nil, fmt.Errorf("read GITHUB_API_URL: %w", err)
	}
	api := gh.NewClient(service.NewClient()).WithAuthToken(token)
	api.BaseURL, api.UserAgent = base, "passmcp/"+version.String()
	return &Client{api: api, owner: owner, repo: repo}, nil
}

// get reads a path below the repository's, for what go-github leaves out.
func (c *Client) get(ctx context.Context, path string, into any) (*gh.Response, error) {
	request, err := c.api.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/%s/%s", c.owner, c.repo, path), nil)
	if err != nil {
		return nil, err
	}
	return c.api.Do(ctx, request, into)
}

// all yields the items of every page of a list.
func all[T any](list func(gh.ListOptions) ([]T, *gh.Response, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for page := 1; page != 0; {
			items, reply, err := list(gh.ListOptions{Page: page, PerPage: 100})
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			page = reply.NextPage
		}
	}
}

// Refusal says that the token lacks a permission.
type Refusal struct{ Permission string }

func (r *Refusal) Error() string {
	return fmt.Sprintf("the token was refused; add %q to the job's permissions", r.Permission)
}

// statusOf returns the HTTP status behind an error, or 0.
func statusOf(err error) int {
	if reply, ok := errors.AsType[*gh.ErrorResponse](err); ok {
		return reply.Response.StatusCode
	}
	return 0
}

// explain words the error of a call that needs a permission. GitHub may answer 404 where one is missing.
func explain(err error, permission string) error {
	reply, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok {
		return service.WithoutURL(err)
	}
	status := reply.Response.StatusCode
	if status == http.StatusNotFound && !strings.Contains(reply.Message, "ref ") || strings.Contains(reply.Message, "not accessible by") {
		return &Refusal{permission}
	}
	return fmt.Errorf("GitHub answered %d: %s", status, reply.Message)
}
