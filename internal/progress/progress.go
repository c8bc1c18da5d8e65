// Package progress shows how far a run has come.
package progress

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/passmcp/passmcp-action/internal/plan"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/settings"
)

const clearLine = "\r\x1b[K"

// To returns a function that keeps one line of a terminal up to date, and clears it when the last target ends.
// It is nil if the stream is no terminal.
func To(stream io.Writer, targets int) func(plan.Step) {
	if !plan.IsTerminal(stream) {
		return nil
	}
	var (
		mu   sync.Mutex
		done int
	)
	return func(step plan.Step) {
		mu.Lock()
		defer mu.Unlock()
		if step.Done != nil {
			done++
			fmt.Fprint(stream, clearLine)
			return
		}
		fmt.Fprintf(stream, "%s%s: %s (%d/%d)", clearLine, record.Excerpt(step.Target, 36), step.Phase.Title(),
			slices.Index(settings.Phases, step.Phase)+1, len(settings.Phases))
		if targets > 1 {
			fmt.Fprintf(stream, ", %d of %d done", done, targets)
		}
	}
}
