package sbom

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/textfile"
)

const nodeModules = "node_modules/"

type npmEntry struct {
	Name, Version, Resolved, Integrity string
	Link, Dev                          bool

	Dependencies, OptionalDependencies, PeerDependencies, DevDependencies map[string]string
}

// npmLock maps each place in the installed tree to what is there. The project is at "".
type npmLock map[string]npmEntry

func parseNPM(file, text string) (*Inventory, error) {
	var lock struct {
		LockfileVersion int
		Packages        npmLock
	}
	err := json.Unmarshal([]byte(text), &lock)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, textfile.Errorf(file, textfile.LineAt(text, int(syntax.Offset)), "%w", err)
	} else if err != nil {
		return nil, fmt.Errorf("%s is not an npm lock file: %w", file, err)
	}
	if lock.Packages == nil {
		return nil, fmt.Errorf("%s has lockfileVersion %d and no \"packages\"; run \"npm install --package-lock-only\" with npm 7 or later", file, lock.LockfileVersion)
	}
	inventory := &Inventory{}
	for _, place := range slices.Sorted(maps.Keys(lock.Packages)) {
		entry, p := lock.Packages[place], lock.Packages.at(place)
		p.Needs = lock.Packages.needs(place)
		switch {
		case place == "":
			inventory.Project = p
		case !entry.Link:
			inventory.Packages = append(inventory.Packages, p)
		}
	}
	return inventory, nil
}

func (l npmLock) at(place string) Package {
	entry, name := l[place], strings.TrimPrefix(path.Base(place), ".")
	at := strings.LastIndex(place, nodeModules)
	if at >= 0 {
		name = place[at+len(nodeModules):]
	}
	// npm leaves the address out where it is that of the configured registry.
	isPublic := entry.Resolved == "" || strings.HasPrefix(entry.Resolved, "https://registry.npmjs.org/") || strings.HasPrefix(entry.Resolved, "https://registry.yarnpkg.com/")
	return Package{
		Type: "npm", Name: cmp.Or(entry.Name, name), Version: entry.Version, Hashes: hashes(strings.Fields(entry.Integrity)...),
		Private: at < 0 || !isPublic, Development: entry.Dev,
	}
}

// needs finds each dependency as Node does: in the nearest node_modules on the way up.
func (l npmLock) needs(place string) []string {
	entry, needs := l[place], []string{}
	for _, names := range []map[string]string{entry.Dependencies, entry.OptionalDependencies, entry.PeerDependencies, entry.DevDependencies} {
		for name := range names {
			for folder := place; ; folder = path.Dir(folder) {
				found := path.Join(folder, nodeModules, name)
				if installed, ok := l[found]; ok {
					if installed.Link {
						found = installed.Resolved
					}
					needs = append(needs, l.at(found).URL())
					break
				}
				if path.Dir(folder) == folder {
					break
				}
			}
		}
	}
	return needs
}
