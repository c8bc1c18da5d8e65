package github

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"net/url"

	gh "github.com/google/go-github/v66/github"
)

const (
	artifactPermission = "actions: read"
	// maxArtifactsSeen bounds the search, which pull requests' own artifacts lengthen, to ten calls.
	maxArtifactsSeen = 1000
	maxArtifactBytes = 512 << 20
)

// Artifacts yields the zip of each artifact of this name that a run on the branch left, newest first.
func (c *Client) Artifacts(ctx context.Context, name, branch string) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		seen := 0
		for artifact, err := range all(func(page gh.ListOptions) ([]*gh.Artifact, *gh.Response, error) {
			var list gh.ArtifactList
			reply, err := c.get(ctx, fmt.Sprintf("actions/artifacts?name=%s&per_page=%d&page=%d", url.QueryEscape(name), page.PerPage, page.Page), &list)
			return list.Artifacts, reply, err
		}) {
			if err != nil {
				yield(nil, explain(err, artifactPermission))
				return
			}
			if isOf(artifact, branch) && !yield(c.download(ctx, artifact)) {
				return
			}
			if seen++; seen == maxArtifactsSeen {
				return
			}
		}
	}
}

// isOf also looks at the repository, since a fork's branch may have the same name.
func isOf(artifact *gh.Artifact, branch string) bool {
	run := artifact.GetWorkflowRun()
	return !artifact.GetExpired() && run.GetHeadBranch() == branch && run.GetHeadRepositoryID() == run.GetRepositoryID()
}

func (c *Client) download(ctx context.Context, artifact *gh.Artifact) ([]byte, error) {
	if size := artifact.GetSizeInBytes(); size > maxArtifactBytes {
		return nil, fmt.Errorf("the artifact has %d bytes, and at most %d are read", size, maxArtifactBytes)
	}
	var archive bytes.Buffer
	_, err := c.get(ctx, fmt.Sprintf("actions/artifacts/%d/zip", artifact.GetID()), &archive)
	return archive.Bytes(), explain(err, artifactPermission)
}
