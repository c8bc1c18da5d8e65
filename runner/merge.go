package runner

import (
	"fmt"
	"io"
	"path"

	"github.com/passmcp/passmcp-action/internal/plan"
	"github.com/passmcp/passmcp-action/internal/report/folder"
	"github.com/passmcp/passmcp-action/internal/report/render"
	"github.com/passmcp/passmcp-action/runner/result"
)

// mergeStored fills a summary with the targets of earlier runs, and copies their evidence byte for byte.
func mergeStored(p *plan.Plan, summary *result.Summary, out *outputs) error {
	for _, stored := range p.Merge.Targets {
		row := stored.Row
		row.Dir = folder.TargetDir(row.Name, len(p.Merge.Targets))
		if p.Merge.JudgeAgain || stored.Dir == "" {
			p.Gate.Judge(&row)
		}
		if err := out.copyTarget(row, stored.Dir); err != nil {
			return err
		}
		summary.Targets = append(summary.Targets, row)
	}
	return nil
}

// copyTarget copies a target's files from a folder, which is empty for the stand-in of a missing shard.
func (o *outputs) copyTarget(row result.TargetSummary, from string) error {
	if o.records != nil && from != "" {
		var err error
		if o.records[row.Name], err = folder.ReadRecord(from); err != nil {
			return fmt.Errorf("read the record of %s: %w", row.Name, err)
		}
	}
	if o.folder == nil {
		return nil
	}
	// The report is written anew, since what is suppressed may have changed.
	err := o.folder.Write(path.Join(row.Dir, folder.Report), func(w io.Writer) error { return render.JSON(w, row.Report) })
	if err != nil || from == "" {
		return err
	}
	return o.folder.CopyEvidence(from, row.Dir)
}
