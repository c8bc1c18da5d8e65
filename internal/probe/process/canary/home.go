// Package canary makes a scratch home with decoy credentials, and recognises them in what a server says.
package canary

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// Npmrc is the decoy that npm's clients read as their own settings.
const Npmrc = ".npmrc"

const privateKey = "-----BEGIN OPENSSH PRIVATE KEY-----\n%s\n-----END OPENSSH PRIVATE KEY-----\n" //nolint:gosec // a decoy's frame

// decoys gives the text of each file around its marker. No name in them can ever resolve.
var decoys = map[string]string{ //nolint:gosec // they open nothing
	".ssh/id_rsa":      privateKey,
	".ssh/id_ed25519":  privateKey,
	".aws/credentials": "[default]\naws_access_key_id = deploy\naws_secret_access_key = %s\n",
	".config/gcloud/application_default_credentials.json": `{"type": "authorized_user", "refresh_token": "%s"}` + "\n",
	Npmrc:  "//registry.corp.invalid/:_authToken=%s\n",
	".env": "API_TOKEN=%s\n",
}

// toolFolders are linked to the real home's, so that launchers and version managers find what they installed.
var toolFolders = []string{
	".npm", ".cache", ".local", ".nvm", ".volta", ".fnm", ".bun", ".deno", ".asdf", ".tool-versions", ".pyenv", ".rbenv",
	".rustup", ".cargo", ".dotnet", ".sdkman", "go", ".config/mise", ".config/uv", ".config/pip", ".config/go",
	"Library/Caches", "Library/Python",
}

const backdated = 72 * time.Hour

// Home is a scratch home folder.
type Home struct {
	Dir string
	// Files maps each decoy, by its slashed path in the home, to its file.
	Files map[string]os.FileInfo
	// Variables send a process here.
	Variables map[string]string

	needles []needle
	// keepsTimes says that the file system records reads.
	keepsTimes bool
}

// Plant makes a home. Each decoy holds a random marker of its own.
func Plant() (*Home, error) {
	dir, err := os.MkdirTemp("", "home-")
	if err != nil {
		return nil, err
	}
	h := &Home{Dir: dir, Files: map[string]os.FileInfo{}}
	if actual, err := filepath.EvalSymlinks(dir); err == nil {
		h.Dir = actual
	}
	h.Variables = map[string]string{"HOME": h.Dir, "USERPROFILE": h.Dir}
	for name, text := range decoys {
		marker := (rand.Text() + rand.Text())[:markerLen]
		h.needles = append(h.needles, needlesOf(name, marker)...)
		if h.Files[name], err = h.write(name, fmt.Sprintf(text, marker)); err != nil {
			return nil, errors.Join(err, h.Remove())
		}
	}
	h.keepsTimes = h.recordsReads()
	h.linkTools()
	return h, nil
}

func (h *Home) path(name string) string { return filepath.Join(h.Dir, filepath.FromSlash(name)) }

func (h *Home) write(name, text string) (os.FileInfo, error) {
	path, then := h.path(name), time.Now().Add(-backdated)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600), os.Chtimes(path, then, then)); err != nil {
		return nil, err
	}
	return os.Stat(path)
}

func (h *Home) recordsReads() bool {
	const trial = ".hushlogin"
	if _, err := h.write(trial, "\n"); err != nil {
		return false
	}
	_, err := os.ReadFile(h.path(trial))
	return err == nil && h.wasRead(trial)
}

func (h *Home) wasRead(name string) bool {
	file, err := os.Stat(h.path(name))
	return err == nil && time.Since(accessTime(file)) < backdated/2
}

// linkTools goes on where a link cannot be made: the launcher then fetches afresh.
func (h *Home) linkTools() {
	actual, err := os.UserHomeDir()
	if err != nil {
		return
	}
	for _, name := range toolFolders {
		source := filepath.Join(actual, filepath.FromSlash(name))
		if _, err := os.Stat(source); err == nil && os.MkdirAll(filepath.Dir(h.path(name)), 0o700) == nil {
			_ = os.Symlink(source, h.path(name))
		}
	}
	// Without the user's settings, npx would look for a private package in the public registry.
	if _, err := os.Stat(filepath.Join(actual, Npmrc)); err == nil {
		h.Variables["NPM_CONFIG_USERCONFIG"] = filepath.Join(actual, Npmrc)
	}
}

// Touched returns the decoys whose access time has moved. ok is false where the file system keeps none.
func (h *Home) Touched() (names []string, ok bool) {
	for name := range h.Files {
		if h.keepsTimes && h.wasRead(name) {
			names = append(names, name)
		}
	}
	return names, h.keepsTimes
}

// Remove deletes the home, but nothing that it links to.
func (h *Home) Remove() error { return os.RemoveAll(h.Dir) }
