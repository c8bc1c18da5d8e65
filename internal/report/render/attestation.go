package render

import (
	"io"

	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/report/folder"
	"github.com/passmcp/passmcp-action/runner/attestation"
	"github.com/passmcp/passmcp-action/runner/result"
)

// A statement has one subject, so several targets give one statement after another.
var _ = declare(Format{Name: "attestation", Write: func(w io.Writer, run Run) error {
	for _, t := range run.Targets {
		if err := Statement(w, t.Report, run.Files[t.Name]); err != nil {
			return err
		}
	}
	return nil
}})

// Statement writes attestation.json, which binds the files that have these digests.
func Statement(w io.Writer, report *result.Report, files map[string]string) error {
	statement := attestation.FromReport(report)
	statement.Predicate.Files = files
	return JSON(w, statement)
}

var _ = declareTargetFile(TargetFile{Name: folder.Subject, Write: func(w io.Writer, report *result.Report, _ *record.Record) error {
	_, err := w.Write(attestation.FromReport(report).Predicate.Target.Descriptor())
	return err
}})
