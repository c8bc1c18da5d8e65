// Package jobenv reads what GitHub Actions and GitLab CI say of a job, for a run that is part of one.
package jobenv

import (
	"cmp"
	"strings"

	"github.com/passmcp/passmcp-action/runner/result"
)

// Job is what any run takes from its CI job. It is empty outside CI.
type Job struct {
	// Origin goes into the attestation.
	Origin result.Origin
	// Shard is the job's part of the targets, as I/N.
	Shard string
	// File is the CI file that started the job.
	File string
}

// Read reads the services' predefined variables.
func Read(getenv func(string) string) Job {
	job := Job{Origin: originIn(getenv), Shard: gitLabShard(getenv), File: getenv("CI_CONFIG_PATH")}
	// GitHub's is OWNER/REPO/PATH@REF.
	reference, _, _ := strings.Cut(getenv("GITHUB_WORKFLOW_REF"), "@")
	if parts := strings.SplitN(reference, "/", 3); len(parts) == 3 {
		job.File = parts[2]
	}
	return job
}

// originIn spells each value as a keyless certificate does, so that the two can be compared.
func originIn(getenv func(string) string) result.Origin {
	if getenv("GITHUB_REPOSITORY") == "" {
		return result.Origin{Repository: getenv("CI_PROJECT_URL"), Commit: getenv("CI_COMMIT_SHA"), Run: getenv("CI_JOB_URL")}
	}
	origin := result.Origin{Repository: cmp.Or(getenv("GITHUB_SERVER_URL"), "https://github.com") + "/" + getenv("GITHUB_REPOSITORY"), Commit: getenv("GITHUB_SHA")}
	if id := getenv("GITHUB_RUN_ID"); id != "" {
		origin.Run = origin.Repository + "/actions/runs/" + id + "/attempts/" + cmp.Or(getenv("GITHUB_RUN_ATTEMPT"), "1")
	}
	return origin
}

// gitLabShard returns the shard of a job with "parallel: N", whose name GitLab ends with it. The legs of a matrix have
// the same two variables, but each has targets of its own.
func gitLabShard(getenv func(string) string) string {
	shard := getenv("CI_NODE_INDEX") + "/" + getenv("CI_NODE_TOTAL")
	job := strings.TrimSuffix(getenv("CI_JOB_NAME"), "]")
	if getenv("CI_NODE_INDEX") == "" || job != "" && !strings.HasSuffix(job, shard) {
		return ""
	}
	return shard
}
