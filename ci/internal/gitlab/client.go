// Package gitlab talks to GitLab's REST API, and writes the reports that GitLab reads from a job.
package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/passmcp/passmcp-action/ci/internal/rest"
)

// MaxNoteBytes is under the limit of a note, which counts characters.
const MaxNoteBytes = 990_000

// Pipeline is what started a job.
type Pipeline struct {
	APIURL, Job, JobURL, Commit string
	// Project is the one that the merge request is made to.
	Project string
	// MergeRequest is 0 when the pipeline has none.
	MergeRequest int64
	BaseBranch   string
	Fork         bool
	// caFile is where the runner puts the authority that it trusts for GitLab.
	caFile string
}

// ReadPipeline reads GitLab's predefined variables.
func ReadPipeline(getenv func(string) string) Pipeline {
	p := Pipeline{
		APIURL: getenv("CI_API_V4_URL"), Job: getenv("CI_JOB_NAME"), JobURL: getenv("CI_JOB_URL"), Commit: getenv("CI_COMMIT_SHA"),
		Project: cmp.Or(getenv("CI_MERGE_REQUEST_PROJECT_ID"), getenv("CI_PROJECT_ID")), BaseBranch: getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
		caFile: getenv("CI_SERVER_TLS_CA_FILE"),
	}
	p.Fork = cmp.Or(getenv("CI_MERGE_REQUEST_SOURCE_PROJECT_ID"), p.Project) != p.Project
	number := getenv("CI_MERGE_REQUEST_IID")
	// A branch pipeline is told of its merge requests, as "PATH!7,PATH!9", and not of their target branches.
	first, _, _ := strings.Cut(getenv("CI_OPEN_MERGE_REQUESTS"), ",")
	if path, open, ok := strings.Cut(first, "!"); ok && number == "" && path == getenv("CI_PROJECT_PATH") && getenv("CI_COMMIT_BRANCH") != getenv("CI_DEFAULT_BRANCH") {
		number, p.BaseBranch = open, getenv("CI_DEFAULT_BRANCH")
	}
	p.MergeRequest, _ = strconv.ParseInt(number, 10, 64) // it is empty outside a merge request
	return p
}

// Client calls the REST API for one pipeline.
type Client struct {
	api      *gl.Client
	pipeline Pipeline
}

// NewClient returns a client with an access token or, failing that, the job's own, which can read and not post.
func NewClient(pipeline Pipeline, accessToken, jobToken string) (*Client, error) {
	if pipeline.APIURL == "" {
		return nil, errors.New("CI_API_V4_URL is not set")
	}
	connect := gl.NewClient
	if accessToken == "" {
		connect = gl.NewJobClient
	}
	authority, _ := os.ReadFile(pipeline.caFile) // most instances need none
	api, err := connect(cmp.Or(accessToken, jobToken), gl.WithBaseURL(pipeline.APIURL), gl.WithHTTPClient(rest.NewClient(authority)), gl.WithoutRetries())
	return &Client{api: api, pipeline: pipeline}, err
}

// Note posts a note that starts with marker, or edits the one that an earlier run posted with this token.
func (c *Client) Note(ctx context.Context, marker, body string) error {
	project, request := c.pipeline.Project, c.pipeline.MergeRequest
	self, _, err := c.api.Users.CurrentUser(gl.WithContext(ctx))
	if err != nil {
		return explain(err)
	}
	body = marker + "\n" + body
	edit := func(ctx context.Context) (bool, error) {
		options := &gl.ListMergeRequestNotesOptions{ListOptions: gl.ListOptions{PerPage: 100}, Sort: new("asc")}
		for old, err := range gl.Scan2(func(page gl.PaginationOptionFunc) ([]*gl.Note, *gl.Response, error) {
			return c.api.Notes.ListMergeRequestNotes(project, request, options, page, gl.WithContext(ctx))
		}) {
			if err != nil {
				return false, err
			}
			if strings.HasPrefix(old.Body, marker) && old.Author.ID == self.ID {
				_, _, err = c.api.Notes.UpdateMergeRequestNote(project, request, old.ID, &gl.UpdateMergeRequestNoteOptions{Body: &body}, gl.WithContext(ctx))
				return true, err
			}
		}
		return false, nil
	}
	return explain(rest.Upsert(ctx, edit, func(ctx context.Context) error {
		_, _, err := c.api.Notes.CreateMergeRequestNote(project, request, &gl.CreateMergeRequestNoteOptions{Body: &body}, gl.WithContext(ctx))
		return err
	}))
}

// ChangedFiles lists the paths that the merge request touches, a renamed file under both.
func (c *Client) ChangedFiles(ctx context.Context) ([]string, error) {
	var paths []string
	options := &gl.ListMergeRequestDiffsOptions{ListOptions: gl.ListOptions{PerPage: 30}} // each carries its whole diff
	for diff, err := range gl.Scan2(func(page gl.PaginationOptionFunc) ([]*gl.MergeRequestDiff, *gl.Response, error) {
		return c.api.MergeRequests.ListMergeRequestDiffs(c.pipeline.Project, c.pipeline.MergeRequest, options, page, gl.WithContext(ctx))
	}) {
		if err != nil {
			return nil, explain(err)
		}
		paths = append(paths, diff.NewPath, diff.OldPath)
	}
	return paths, nil
}

// BaseArtifact returns the zip that this job left in the base branch's latest successful pipeline, or nil.
func (c *Client) BaseArtifact(ctx context.Context) ([]byte, error) {
	p := c.pipeline
	archive, _, err := c.api.Jobs.DownloadArtifactsFile(p.Project, url.PathEscape(p.BaseBranch), &gl.DownloadArtifactsFileOptions{Job: &p.Job}, gl.WithContext(ctx))
	switch {
	case errors.Is(err, gl.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, explain(err)
	}
	return io.ReadAll(archive)
}

func explain(err error) error {
	reply, ok := errors.AsType[*gl.ErrorResponse](err)
	switch {
	case errors.Is(err, gl.ErrNotFound), ok && (reply.StatusCode == http.StatusUnauthorized || reply.StatusCode == http.StatusForbidden):
		return errors.New(`the token was refused; set PASSMCP_GITLAB_TOKEN to an access token with the "api" scope and the Reporter role`)
	case ok:
		return fmt.Errorf("GitLab answered %d: %.200s", reply.StatusCode, reply.Message)
	}
	return rest.WithoutURL(err)
}
