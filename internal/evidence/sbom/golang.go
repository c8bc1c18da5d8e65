package sbom

import (
	"cmp"
	"debug/buildinfo"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/module"
)

func readProgram(path string) (*Inventory, error) {
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a Go program that can be read; name one, or a folder with a %s", path, lockNames)
	}
	// The toolchain's version may be followed by its experiments, as in "go1.26.1 X:boringcrypto" or "go1.26.1-X:…".
	toolchain, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimPrefix(info.GoVersion, "go"), "-", " "), " ")
	inventory := &Inventory{Project: Package{Name: filepath.Base(path)}, Packages: []Package{{Type: "golang", Name: "stdlib", Version: toolchain}}}
	if info.Main.Path != "" {
		inventory.Project = goModule(&info.Main)
	}
	for _, dependency := range info.Deps {
		inventory.Packages = append(inventory.Packages, goModule(dependency))
	}
	return inventory, nil
}

// goModule gives no hash, since Go's checksum is of a list of files and not of any artefact.
func goModule(m *debug.Module) Package {
	if m.Replace != nil && module.CheckPath(m.Replace.Path) != nil { // a local folder
		return Package{Type: "golang", Name: m.Path, Private: true}
	}
	m = cmp.Or(m.Replace, m)
	return Package{
		Type: "golang", Name: m.Path, Version: strings.TrimPrefix(m.Version, "(devel)"),
		Private: module.MatchPrefixPatterns(os.Getenv("GOPRIVATE"), m.Path),
	}
}
