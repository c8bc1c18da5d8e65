package github

import (
	"context"
	"crypto/rand"
	"slices"

	gh "github.com/google/go-github/v66/github"

	"github.com/passmcp/passmcp-action/internal/evidence/service"
	"github.com/passmcp/passmcp-action/internal/report/render"
	"github.com/passmcp/passmcp-action/internal/text/excerpt"
	"github.com/passmcp/passmcp-action/runner/result"
)

// A request takes 50 annotations. More would need updates, which append and so cannot be retried.
const maxCheckAnnotations = 50

// CheckRun is a finished check.
type CheckRun struct {
	Name, Commit, Conclusion, Title, Summary string
	// Annotations are sorted worst first.
	Annotations []render.Annotation
}

// AddCheckRun adds a check to a commit.
func (c *Client) AddCheckRun(ctx context.Context, run CheckRun) error {
	id := rand.Text()
	exists := func(ctx context.Context) (bool, error) {
		list, _, err := c.api.Checks.ListCheckRunsForRef(ctx, c.owner, c.repo, run.Commit, &gh.ListCheckRunsOptions{CheckName: &run.Name})
		return err == nil && slices.ContainsFunc(list.CheckRuns, func(old *gh.CheckRun) bool { return old.GetExternalID() == id }), err
	}
	output := &gh.CheckRunOutput{Title: new(excerpt.Of(run.Title, 250)), Summary: &run.Summary}
	for _, a := range run.Annotations[:min(len(run.Annotations), maxCheckAnnotations)] {
		level := "warning"
		if a.Status == result.Fail {
			level = "failure"
		}
		output.Annotations = append(output.Annotations, &gh.CheckRunAnnotation{
			Path: &a.Source.File, StartLine: &a.Source.Line, EndLine: &a.Source.Line, AnnotationLevel: &level, Title: &a.ID, Message: &a.Message,
		})
	}
	return explain(service.Upsert(ctx, exists, func(ctx context.Context) error {
		_, _, err := c.api.Checks.CreateCheckRun(ctx, c.owner, c.repo, gh.CreateCheckRunOptions{
			Name: run.Name, HeadSHA: run.Commit, ExternalID: &id, Conclusion: &run.Conclusion, Output: output,
		})
		return err
	}), "checks: write")
}
