package ci

import (
	"cmp"
	"os"
	"path/filepath"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func absolute(path string) string {
	full, _ := filepath.Abs(path) // it fails only without a working directory, and then no path can be resolved
	return cmp.Or(full, path)
}

// inRepository spells a path as the repository does. An empty workspace is the working directory.
func inRepository(workspace, path string) string {
	relative, _ := filepath.Rel(absolute(workspace), absolute(path)) // a path on another drive stays as it is
	return filepath.ToSlash(cmp.Or(relative, path))
}
