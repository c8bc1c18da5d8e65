package view

import (
	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/record"
)

// AdviseOnLoss fits the advice on a server that stopped answering to the request that brought it down, which may be nil.
func AdviseOnLoss(v *check.Verdict, cause *record.Event) {
	if cause != nil && (cause.Label == record.Abandoned || cause.Label == record.Cancel) {
		v.Fix("Drop the result of a request that was cancelled, and go on serving.")
	}
}
