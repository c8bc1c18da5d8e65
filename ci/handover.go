package ci

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/plan"
	"github.com/passmcp/passmcp-action/internal/report/folder"
	"github.com/passmcp/passmcp-action/internal/report/render"
	"github.com/passmcp/passmcp-action/runner/result"
)

const (
	handoverFile    = "ci.json"
	handoverVersion = 1
)

// handover is what checking leaves in the report folder for publishing, beyond the reports.
type handover struct {
	Version int    `json:"version"`
	Key     string `json:"key"`
	// Inputs are the files that the verdict rests on, as paths in the repository.
	Inputs []string `json:"inputs,omitempty"`
	// Scanned names the targets that were scanned instead of checked, for want of a secret.
	Scanned []string `json:"scanned,omitempty"`
	// Signed names the targets of a merged run that came with their bundles.
	Signed []string `json:"signed,omitempty"`
}

// inherit takes over what the jobs of the shards left beside their reports.
func (h *handover) inherit(merge *plan.Merge) error {
	for _, t := range merge.Targets {
		if t.Dir == "" {
			continue
		}
		root := strings.TrimSuffix(t.Dir, filepath.FromSlash("/"+t.Row.Dir))
		shard, err := readHandover(root)
		if err != nil {
			return err
		}
		if slices.Contains(shard.Scanned, t.Row.Name) {
			h.Scanned = append(h.Scanned, t.Row.Name)
		}
		h.Inputs = slices.Compact(slices.Sorted(slices.Values(append(h.Inputs, shard.Inputs...))))
	}
	return nil
}

// signedIn names the targets that have a bundle in a report folder.
func signedIn(dir string, targets []result.TargetSummary) (names []string) {
	for _, t := range targets {
		if exists(filepath.Join(dir, t.Dir, folder.Bundle)) {
			names = append(names, t.Name)
		}
	}
	return names
}

func (h handover) write(dir string) error {
	h.Version = handoverVersion
	return folder.WriteFile(filepath.Join(dir, handoverFile), func(w io.Writer) error { return render.JSON(w, h) })
}

// readHandover returns an empty one for a folder that another command wrote.
func readHandover(dir string) (h handover, err error) {
	path := filepath.Join(dir, handoverFile)
	raw, err := os.ReadFile(path) //nolint:gosec // the user names the folder
	if errors.Is(err, fs.ErrNotExist) {
		return h, nil
	}
	if err == nil {
		err = json.Unmarshal(raw, &h)
	}
	switch {
	case err != nil:
		return h, fmt.Errorf("read %s: %w", path, err)
	case h.Version > handoverVersion:
		return h, fmt.Errorf("%s has version %d and this build reads up to %d; upgrade passmcp", path, h.Version, handoverVersion)
	}
	return h, nil
}
