package render

import (
	"io"
	"slices"

	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/report/folder"
	"github.com/passmcp/passmcp-action/runner/result"
)

var _ = declare(Format{Name: "json", Write: func(w io.Writer, run Run) error {
	if len(run.Targets) == 1 {
		return JSON(w, run.Targets[0].Report)
	}
	return JSON(w, run.Summary)
}})

var _ = declareTargetFile(TargetFile{Name: folder.Report, Write: func(w io.Writer, report *result.Report, _ *record.Record) error {
	return JSON(w, report)
}})

// Summary writes summary.json, which points at each report instead of holding it.
func Summary(w io.Writer, run Run) error {
	summary := *run.Summary
	summary.Targets = slices.Clone(summary.Targets)
	for i := range summary.Targets {
		summary.Targets[i].Report = nil
	}
	return JSON(w, summary)
}
