package check

import "github.com/passmcp/passmcp-action/runner/result"

// Wants reports whether the user's choice of phases and checks keeps the defects that a check finds.
func (e *Evidence) Wants(c *Check) bool {
	kept := selected([]result.Finding{{ID: c.ID, Aliases: c.Aliases, Status: result.Fail}}, e.Settings.Posture)
	return e.Settings.Selects(c.Phase) && len(kept) == 1 && kept[0].Status == result.Fail
}
