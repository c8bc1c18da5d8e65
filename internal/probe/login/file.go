package login

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// TokenFile is a file that is ready to take a token. It is made before the login, so that nobody logs in for nothing.
type TokenFile struct {
	path   string
	staged *os.File
}

// NewTokenFile prepares a file with mode 0600 beside path. It refuses a link, which could lead the token elsewhere.
func NewTokenFile(path string) (*TokenFile, error) {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a link, folder or device; name a plain file for the token", path)
	}
	staged, err := os.CreateTemp(filepath.Dir(path), ".passmcp-token-*")
	if err != nil {
		return nil, fmt.Errorf("write %s: %w", path, errors.Unwrap(err))
	}
	return &TokenFile{path, staged}, nil
}

// Write replaces the file with the token.
func (f *TokenFile) Write(token string) error {
	_, err := fmt.Fprintln(f.staged, token)
	if err = errors.Join(err, f.staged.Close()); err == nil {
		err = os.Rename(f.staged.Name(), f.path)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", f.path, err)
	}
	return nil
}

// Close removes what is left if no token was written.
func (f *TokenFile) Close() {
	_, _ = f.staged.Close(), os.Remove(f.staged.Name()) // both fail after Write, and need not succeed
}
