package process

import (
	"cmp"
	"debug/buildinfo"
	"os/exec"
	"path/filepath"

	"github.com/passmcp/passmcp-action/internal/mcp/launcher"
	"github.com/passmcp/passmcp-action/internal/record"
)

// ReadBuild reads what Go's linker wrote into the command's executable.
func ReadBuild(command []string, dir string) record.Build {
	if name := launcher.Name(command); launcher.Fetches(name) || launcher.RunsElsewhere(command) {
		return record.Build{Unknown: name + " only starts the server"}
	}
	path := command[0]
	if filepath.Base(path) != path && !filepath.IsAbs(path) && dir != "" {
		path, _ = filepath.Abs(filepath.Join(dir, path)) // a failure shows below
	}
	path, _ = exec.LookPath(path) // likewise
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return record.Build{Unknown: filepath.Base(command[0]) + " is not a Go program"}
	}
	build := record.Build{
		Go: info.GoVersion, Module: cmp.Or(info.Main.Path, info.Path), Version: info.Main.Version, Checksummed: info.Main.Sum != "",
		Dependencies: len(info.Deps),
	}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			build.Revision = setting.Value
		case "vcs.modified":
			build.Modified = setting.Value == "true"
		}
	}
	for _, dependency := range info.Deps {
		if cmp.Or(dependency.Replace, dependency).Sum == "" {
			build.Unsummed = append(build.Unsummed, dependency.Path)
		}
	}
	return build
}
