package sbom

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/passmcp/passmcp-action/internal/input/textfile"
)

// lockedPackages reads the [[package]] tables that uv and Cargo both write.
func lockedPackages[T any](file, text string) ([]T, error) {
	var lock struct{ Package []T }
	err := toml.Unmarshal([]byte(text), &lock)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		return nil, textfile.Errorf(file, line, "%s", strings.TrimPrefix(err.Error(), "toml: "))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if len(lock.Package) == 0 {
		return nil, fmt.Errorf("%s has no [[package]] table; write the lock again with its tool", file)
	}
	return lock.Package, nil
}

// versions maps each package's name to its URLs by version. A lock names a version only where it has several.
type versions map[string]map[string]string

func (v versions) add(p Package) {
	if v[p.Name] == nil {
		v[p.Name] = map[string]string{"": p.URL()}
	}
	v[p.Name][p.Version] = p.URL()
}

type uvNeed struct{ Name, Version string }

type uvPackage struct {
	Name, Version string
	Source        struct{ Registry, Editable, Virtual string }
	Sdist         struct{ Hash string }
	Wheels        []struct{ Hash string }
	Dependencies  []uvNeed
	Optional      map[string][]uvNeed `toml:"optional-dependencies"`
	Development   map[string][]uvNeed `toml:"dev-dependencies"`
}

func (u uvPackage) asPackage() Package {
	digests := []string{u.Sdist.Hash}
	for _, wheel := range u.Wheels {
		digests = append(digests, wheel.Hash)
	}
	return Package{Type: "pypi", Name: u.Name, Version: u.Version, Hashes: hashes(digests...), Private: !isPyPI(u.Source.Registry), Needs: []string{}}
}

func parseUV(file, text string) (*Inventory, error) {
	locked, err := lockedPackages[uvPackage](file, text)
	if err != nil {
		return nil, err
	}
	known, inventory := versions{}, &Inventory{}
	for _, u := range locked {
		known.add(u.asPackage())
	}
	for _, u := range locked {
		p, needs := u.asPackage(), u.Dependencies
		for _, groups := range []map[string][]uvNeed{u.Optional, u.Development} {
			for _, group := range groups {
				needs = append(needs, group...)
			}
		}
		for _, need := range needs {
			p.Needs = append(p.Needs, known[need.Name][need.Version])
		}
		if u.Source.Editable == "." || u.Source.Virtual == "." {
			inventory.Project = p
		} else {
			inventory.Packages = append(inventory.Packages, p)
		}
	}
	return inventory, nil
}

type crate struct {
	Name, Version, Source, Checksum string
	// Dependencies are written "NAME", "NAME VERSION" or "NAME VERSION (SOURCE)".
	Dependencies []string
}

func (c crate) asPackage() Package {
	isPublic := c.Source == "registry+https://github.com/rust-lang/crates.io-index" || c.Source == "sparse+https://index.crates.io/"
	return Package{Type: "cargo", Name: c.Name, Version: c.Version, Hashes: hashes("sha256:" + c.Checksum), Private: !isPublic, Needs: []string{}}
}

func parseCargo(file, text string) (*Inventory, error) {
	crates, err := lockedPackages[crate](file, text)
	if err != nil {
		return nil, err
	}
	known, needed, inventory := versions{}, map[string]bool{}, &Inventory{}
	for _, c := range crates {
		known.add(c.asPackage())
	}
	for _, c := range crates {
		p := c.asPackage()
		for _, need := range c.Dependencies {
			words := append(strings.Fields(need), "", "")
			url := known[words[0]][words[1]]
			p.Needs, needed[url] = append(p.Needs, url), true
		}
		inventory.Packages = append(inventory.Packages, p)
	}
	// The project is the crate that nothing depends on. A workspace has several.
	var tops []int
	for i, p := range inventory.Packages {
		if !needed[p.URL()] {
			tops, inventory.Project.Needs = append(tops, i), append(inventory.Project.Needs, p.URL())
		}
	}
	if len(tops) == 1 && crates[tops[0]].Source == "" {
		inventory.Project = inventory.Packages[tops[0]]
		inventory.Packages = slices.Delete(inventory.Packages, tops[0], tops[0]+1)
	}
	return inventory, nil
}
