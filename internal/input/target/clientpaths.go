package target

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/textfile"
)

// Auto stands for every client config that exists in a usual place.
const Auto = "auto"

// ReadClientConfigs reads the configs named. A fault in a file that Auto found, or in one entry, is only a problem.
func ReadClientConfigs(named []string, defaults settings.Settings, getenv func(string) string) (ClientConfig, error) {
	var all ClientConfig
	for _, name := range named {
		paths := []string{name}
		if name == Auto {
			paths = usualClientConfigs(getenv)
		}
		for _, path := range paths {
			config, err := readClientConfig(path, defaults)
			if err != nil && name != Auto {
				return all, err
			} else if err != nil {
				config.Problems = []error{err}
			}
			all.Targets, all.Problems = append(all.Targets, config.Targets...), append(all.Problems, config.Problems...)
		}
	}
	all.Targets = distinctServers(all.Targets)
	return all, nil
}

func readClientConfig(path string, defaults settings.Settings) (ClientConfig, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return ClientConfig{}, fmt.Errorf("read the client config %w", err)
	}
	return ParseClientConfig(path, text, defaults)
}

// distinctServers drops a server that several configs name, and unnames different servers that share a name.
func distinctServers(targets []*Target) []*Target {
	var kept []*Target
	seen, uses := map[string]bool{}, map[string]int{}
	for _, t := range targets {
		if key := fmt.Sprintf("%v %q", t.URL, t.Command); !seen[key] {
			seen[key], kept = true, append(kept, t)
			uses[strings.ToLower(t.Name)]++
		}
	}
	for _, t := range kept {
		if uses[strings.ToLower(t.Name)] > 1 {
			t.Name = ""
		}
	}
	return kept
}

func usualClientConfigs(getenv func(string) string) []string {
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	base := cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	switch runtime.GOOS {
	case "darwin":
		base = filepath.Join(home, "Library", "Application Support")
	case "windows":
		base = cmp.Or(getenv("APPDATA"), filepath.Join(home, "AppData", "Roaming"))
	}
	paths := []string{".mcp.json", ".vscode/mcp.json", ".cursor/mcp.json", ".gemini/settings.json"}
	for _, name := range []string{".claude.json", ".cursor/mcp.json", ".codeium/windsurf/mcp_config.json", ".gemini/settings.json", ".kiro/settings/mcp.json", ".aws/amazonq/mcp.json"} {
		paths = append(paths, filepath.Join(home, name))
	}
	for _, name := range []string{"Claude/claude_desktop_config.json", "Code/User/mcp.json", "Code/User/settings.json", "zed/settings.json"} {
		paths = append(paths, filepath.Join(base, name))
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		_, err := os.Stat(path)
		return errors.Is(err, os.ErrNotExist)
	})
}
