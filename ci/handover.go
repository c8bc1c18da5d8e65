package ci

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/passmcp/passmcp-action/internal/folder"
	"github.com/passmcp/passmcp-action/internal/render"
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
}

func (h handover) write(dir string) error {
	h.Version = handoverVersion
	return folder.WriteFile(filepath.Join(dir, handoverFile), func(w io.Writer) error { return render.JSON(w, h) })
}

// readHandover takes a folder that `passmcp ci` did not write, such as a merged one, for this job's own.
func (j *job) readHandover(dir string) (h handover, err error) {
	path := filepath.Join(dir, handoverFile)
	raw, err := os.ReadFile(path) //nolint:gosec // the user names the folder
	if errors.Is(err, fs.ErrNotExist) {
		h.Key, err = j.key()
		return h, err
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
