package plan

import (
	"cmp"

	"github.com/passmcp/passmcp-action/runner/result"
)

func originFlags(b *Builder) func() error {
	origin := &b.Probe.Origin
	b.Flags.StringVar(&origin.Repository, "origin-repository", "", "the repository's `URL`, for the attestation; found by itself on GitHub and GitLab")
	b.Flags.StringVar(&origin.Commit, "origin-commit", "", "the `commit` under test, for the attestation")
	b.Flags.StringVar(&origin.Run, "origin-run", "", "the `URL` of the CI run, for the attestation")
	return func() error {
		found := originIn(b.Getenv)
		origin.Repository, origin.Commit, origin.Run = cmp.Or(origin.Repository, found.Repository), cmp.Or(origin.Commit, found.Commit), cmp.Or(origin.Run, found.Run)
		return nil
	}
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
