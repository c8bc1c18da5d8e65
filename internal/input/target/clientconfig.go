package target

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/textfile"
	"github.com/passmcp/passmcp-action/runner/result"
)

// clientServer is one entry of the config that Claude, Cursor, VS Code, Windsurf, Gemini CLI and Zed keep.
type clientServer struct {
	URL       string            `json:"url"`
	ServerURL string            `json:"serverUrl"`
	HTTPURL   string            `json:"httpUrl"`
	Headers   map[string]string `json:"headers"`
	Command   string            `json:"command"`
	Args      []string          `json:"args"`
	Cwd       string            `json:"cwd"`
	Env       map[string]any    `json:"env"`
	Disabled  bool              `json:"disabled"`
}

// ClientConfig is the servers of an MCP client's config.
type ClientConfig struct {
	Targets []*Target
	// Problems has an error for each entry that could not be made a target.
	Problems []error
}

// ParseClientConfig reads an MCP client's config.
func ParseClientConfig(path, text string, defaults settings.Settings) (ClientConfig, error) {
	plain, err := textfile.PlainJSON(path, text)
	if err != nil {
		return ClientConfig{}, err
	}
	var config ClientConfig
	for _, table := range serverTables(gjson.Parse(plain)) {
		seen := map[string]string{}
		for name, entry := range table.ForEach {
			t := &Target{Name: Slug(name.String()), Settings: defaults, Source: result.Source{File: path, Line: textfile.LineAt(text, name.Index)}}
			var server clientServer
			err := json.Unmarshal([]byte(entry.Raw), &server)
			earlier, repeated := seen[name.String()]
			switch seen[name.String()] = entry.Get("@ugly").Raw; {
			case repeated && earlier != seen[name.String()]:
				err = errors.New("it is given twice, in different ways; keep one")
			case err != nil:
				err = errors.New(strings.TrimPrefix(err.Error(), "json: "))
			case repeated, server.Disabled:
				continue
			default:
				err = server.fill(t)
			}
			if err != nil {
				config.Problems = append(config.Problems, t.Errorf("server %q: %w", name, err))
			} else {
				config.Targets = append(config.Targets, t)
			}
		}
	}
	return config, nil
}

func serverTables(config gjson.Result) []gjson.Result {
	tables := []gjson.Result{config.Get("mcpServers"), config.Get("servers"), config.Get("mcp.servers"), config.Get("context_servers")}
	for _, project := range config.Get("projects").ForEach {
		tables = append(tables, project.Get("mcpServers"))
	}
	return slices.DeleteFunc(tables, func(table gjson.Result) bool { return !table.IsObject() })
}

func (s clientServer) fill(t *Target) (err error) {
	variables := map[string]string{}
	for name, value := range s.Env {
		variables[name] = fmt.Sprint(value)
	}
	for _, text := range slices.Concat(slices.Collect(maps.Values(s.Headers)), slices.Collect(maps.Values(variables))) {
		if strings.Contains(text, "${input:") {
			return errors.New("it asks the editor for an input; name a variable instead, as ${env:NAME}")
		}
	}
	switch address := cmp.Or(s.URL, s.ServerURL, s.HTTPURL, s.bridgedURL()); {
	case strings.Contains(address, "${"):
		return errors.New("its URL holds a variable, which passmcp does not fill in")
	case address != "":
		t.Credentials.Headers = templates(s.Headers, t.Source.File)
		t.URL, err = ParseURL(strings.TrimSpace(address))
	case s.Command != "":
		inWorkspace := strings.NewReplacer("${workspaceFolder}", workspaceOf(t.Source.File))
		t.Dir, t.Env = inWorkspace.Replace(s.Cwd), templates(variables, t.Source.File)
		for _, word := range append([]string{s.Command}, s.Args...) {
			t.Command = append(t.Command, inWorkspace.Replace(word))
		}
	default:
		err = errors.New("it has neither url nor command")
	}
	return err
}

// bridgedURL returns the server behind mcp-remote, which only carries stdio to HTTP.
func (s clientServer) bridgedURL() string {
	words := append([]string{s.Command}, s.Args...)
	at := slices.IndexFunc(words, func(word string) bool {
		return strings.HasPrefix(strings.ToLower(word), "http") && strings.Contains(word, "://")
	})
	if at < 0 || !slices.ContainsFunc(words[:at], func(word string) bool { return strings.Contains(word, "mcp-remote") }) {
		return ""
	}
	return words[at]
}

// workspaceOf returns the folder that a config belongs to: its own, or the one above an editor's hidden folder.
func workspaceOf(config string) string {
	dir := filepath.Dir(config)
	if name := filepath.Base(dir); name == ".vscode" || name == ".cursor" {
		return filepath.Dir(dir)
	}
	return dir
}
