package plan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/report/folder"
)

// Destination is a report folder, with the places that the same run reads reports from.
type Destination struct {
	Dir string
	// compared and merged may name the folder itself.
	compared, merged []string
}

// Destination returns where the plan's reports go. It holds once the flags are parsed, even if Build fails.
func (p *Plan) Destination() Destination {
	d := Destination{Dir: p.ReportDir, compared: []string{p.comparedWith}}
	if p.mergedFrom != nil {
		d.merged = p.mergedFrom()
	}
	return d
}

// DestinationIn finds the report folder in a command line that cannot be parsed. Any other word may name an input.
func DestinationIn(mode settings.Mode, args []string) (d Destination) {
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		switch name, value, joined := strings.Cut(args[i], "="); {
		case name == "--report-dir" && joined:
			d.Dir = value
		case name == "--report-dir" && i+1 < len(args):
			i++
			d.Dir = args[i]
		default:
			d.compared = append(d.compared, args[i], value)
		}
	}
	if mode == settings.Merge {
		d.merged = d.compared
	}
	return d
}

// Withdraw removes the earlier run from the folder; see folder.Withdraw. A folder that is merged into itself stays,
// since it holds the only copy of the evidence.
func (d Destination) Withdraw(also ...string) error {
	own, err := os.Stat(d.Dir)
	if err != nil {
		return nil //nolint:nilerr // there is no earlier run
	}
	isOwn := func(dir string) bool {
		info, err := os.Stat(dir)
		return err == nil && os.SameFile(own, info)
	}

	isInside := func(place string) bool {
		if _, err := os.Stat(place); err != nil {
			return false
		}
		// The deepest place is targets/NAME/report.json.
		return slices.ContainsFunc([]string{".", "..", "../../.."}, func(up string) bool { return isOwn(filepath.Join(place, up)) })
	}
	isSource := func(named string) bool {
		info, err := os.Stat(named)
		return err == nil && (slices.ContainsFunc(reportFolders(named), isOwn) || !info.IsDir() && isInside(named))
	}
	if slices.ContainsFunc(d.merged, isSource) {
		return nil
	}
	return folder.Withdraw(d.Dir, slices.ContainsFunc(d.compared, isInside), also...)
}
