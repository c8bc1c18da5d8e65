// Package folder writes the report folder, so that files appear whole or not at all, and no stale report stays.
package folder

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/passmcp/passmcp-action/runner/result"
)

// The names of the files that a run may write.
const (
	Summary     = "summary.json"
	SARIF       = "report.sarif"
	JUnit       = "report.junit.xml"
	Markdown    = "report.md"
	HTML        = "report.html"
	Report      = "report.json"
	Record      = "telemetry.ndjson"
	HAR         = "telemetry.har"
	Attestation = "attestation.json"
	Bundle      = "attestation.sigstore.json"
	Subject     = "subject.txt"
)

// ownFiles are removed from the folders of an earlier run. Nothing else ever is.
var ownFiles = []string{Summary, SARIF, JUnit, Markdown, HTML, Report, Record, HAR, Attestation, Bundle, Subject}

const (
	targetsDir = "targets"
	// Reports hold no secret, and CI steps that run as other users read them.
	fileMode, dirMode = 0o644, 0o755
)

// TargetDir returns the folder of one target among count, relative to the report folder.
func TargetDir(name string, count int) string {
	if count == 1 {
		return "."
	}
	return path.Join(targetsDir, name)
}

// Folder stages the files of a run, and puts them in place at Commit. Write is safe for concurrent use.
type Folder struct {
	// root keeps every write inside the folder, whatever links a checkout has put there.
	root  *os.Root
	stage string

	mu     sync.Mutex
	staged []string
}

// Open creates the folder if need be, and makes sure that it can be written.
func Open(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, dirMode); err != nil {
		return nil, fmt.Errorf("create the report folder: %w", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open the report folder: %w", err)
	}
	f := &Folder{root: root, stage: ".passmcp-" + rand.Text()[:8]}
	if err := root.Mkdir(f.stage, dirMode); err != nil {
		return nil, errors.Join(fmt.Errorf("the report folder %s cannot be written: %w", dir, cause(err)), root.Close())
	}
	return f, nil
}

// cause drops the path from an error, since that of a staged file means nothing to the user.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// Write stages one file. name is relative to the folder, with forward slashes.
func (f *Folder) Write(name string, write func(io.Writer) error) error {
	staged := path.Join(f.stage, name)
	err := f.root.MkdirAll(path.Dir(staged), dirMode)
	if err == nil {
		err = writeTo(f.root, staged, write)
	}
	if err != nil {
		return fmt.Errorf("write %s in %s: %w", name, f.root.Name(), cause(err))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.staged = append(f.staged, name)
	return nil
}

func writeTo(root *os.Root, name string, write func(io.Writer) error) error {
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

// Commit replaces the earlier run's files with the staged ones, in the order that they were written.
func (f *Folder) Commit() error {
	for _, name := range f.staged {
		if err := f.root.MkdirAll(path.Dir(name), dirMode); err != nil {
			return fmt.Errorf("create %s in %s: %w", path.Dir(name), f.root.Name(), cause(err))
		}
	}
	if err := f.removeEarlierRun(); err != nil {
		return fmt.Errorf("remove the earlier report from %s: %w", f.root.Name(), err)
	}
	for _, name := range f.staged {
		if err := errors.Join(f.root.MkdirAll(path.Dir(name), dirMode), f.root.Rename(path.Join(f.stage, name), name)); err != nil {
			return fmt.Errorf("put %s in %s: %w", name, f.root.Name(), err)
		}
	}
	return nil
}

// removeEarlierRun trusts only a summary.json of ours to say which folders hold our files.
func (f *Folder) removeEarlierRun() error {
	var earlier result.Summary
	if raw, _ := f.root.ReadFile(Summary); json.Unmarshal(raw, &earlier) != nil || earlier.Passmcp.SchemaVersion == 0 {
		return nil //nolint:nilerr // there was no earlier run
	}
	dirs := []string{"."}
	for _, t := range earlier.Targets {
		if path.Dir(t.Dir) == targetsDir {
			dirs = append(dirs, t.Dir)
		}
	}
	for _, dir := range dirs {
		for _, name := range ownFiles {
			if err := f.root.Remove(path.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	for _, dir := range slices.Concat(dirs[1:], []string{targetsDir}) {
		if info, err := f.root.Lstat(dir); err == nil && info.IsDir() && len(dirs) > 1 {
			_ = f.root.Remove(dir) // it stays if it holds anything else
		}
	}
	return nil
}

// Close drops what was staged and not committed.
func (f *Folder) Close() error { return errors.Join(f.root.RemoveAll(f.stage), f.root.Close()) }
