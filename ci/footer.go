package ci

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/passmcp/passmcp-action/internal/report/folder"
	"github.com/passmcp/passmcp-action/internal/text/escape"
	"github.com/passmcp/passmcp-action/internal/text/excerpt"
)

const verifySection = "<details><summary>Verify this result</summary>\n\n%s In a target's folder of the job's artifact:\n\n```sh\n%s\n```\n\n</details>\n\n"

func (j *job) footer(signed bool) string { return j.howToVerify(signed) + j.jobLine() }

func (j *job) jobName() string {
	where := j.host.Situation()
	return "Job " + escape.Code(strings.TrimSpace(where.job+" "+legValues(where.leg)))
}

// jobLine names the commit, so that a comment which a later run could not replace is seen to be old.
func (j *job) jobLine() string {
	where, parts := j.host.Situation(), []string{j.jobName()}
	if where.commit != "" {
		parts = append(parts, "commit "+escape.Code(fmt.Sprintf("%.7s", where.commit)))
	}
	if where.page != "" {
		parts = append(parts, "[log, reports and evidence]("+where.page+")")
	}
	return strings.Join(parts, " · ")
}

func (j *job) howToVerify(signed bool) string {
	if !signed {
		return fmt.Sprintf(verifySection, "It is not signed, but its verdicts can be recomputed from the evidence.", "passmcp verify "+folder.Attestation+" --evidence .")
	}
	signer := "--key cosign.pub"
	if where := j.host.Situation(); j.in.text("signing-key") == "" {
		signer = fmt.Sprintf("--trusted-root trusted_root.jsonl \\\n  --certificate-oidc-issuer %s \\\n  --certificate-identity-regexp '%s/.+'", where.issuer, regexp.QuoteMeta(where.project))
	}
	return fmt.Sprintf(verifySection, "It is signed, and its verdicts can be recomputed from the evidence.", "passmcp verify "+folder.Bundle+" --evidence . "+signer)
}

// legValues shortens the JSON of a matrix's leg to what tells it from the others.
func legValues(leg string) string {
	return excerpt.Of(strings.Join(strings.Fields(strings.NewReplacer(`"`, "", "{", "", "}", "").Replace(leg)), " "), 200)
}
