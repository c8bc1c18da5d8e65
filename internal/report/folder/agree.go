package folder

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/passmcp/passmcp-action/runner/attestation"
	"github.com/passmcp/passmcp-action/runner/result"
)

// CheckAgreement returns an error unless a target's row, report, record and statement in dir are of one run.
// It catches files that were mixed up or cut short; only a signature catches a forger.
func CheckAgreement(dir string, row result.TargetSummary) error {
	report := row.Report
	digest, err := digestOf(filepath.Join(dir, Record))
	if err != nil {
		return err
	}
	raw, err := os.ReadFile(filepath.Join(dir, Attestation)) //nolint:gosec // the user names the folder
	if err != nil {
		return err
	}
	var statement attestation.Statement
	unreadable := json.Unmarshal(raw, &statement) != nil
	stated, expected := statement.Predicate, attestation.FromReport(report).Predicate
	differing := ""
	switch {
	case digest != report.Telemetry.SHA256:
		differing = Record
	case unreadable, stated.Evidence != expected.Evidence, stated.Counts != expected.Counts:
		differing = Attestation
	case row.Complete != report.Complete, row.Complete && (row.Score == nil || *row.Score != report.Score.Total):
		differing = Summary
	default:
		return nil
	}
	return fmt.Errorf("in %s, %s does not belong with %s: one was changed, or is another run's", dir, differing, Report)
}

func digestOf(name string) (string, error) {
	file, err := os.Open(name) //nolint:gosec // the user names the folder
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
