package target

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/settings"
	"github.com/passmcp/passmcp-action/internal/textfile"
	"github.com/passmcp/passmcp-action/runner/result"
)

// clientServer is one entry of the config that Claude, Cursor, VS Code and Windsurf keep.
type clientServer struct {
	URL       string            `json:"url"`
	ServerURL string            `json:"serverUrl"`
	Headers   map[string]string `json:"headers"`
	Command   string            `json:"command"`
	Args      []string          `json:"args"`
	Cwd       string            `json:"cwd"`
	Env       map[string]string `json:"env"`
	Disabled  bool              `json:"disabled"`
}

func parseClientConfig(path, text string, defaults settings.Settings) ([]*Target, error) {
	// Standardize blanks out comments and trailing commas, so offsets still give the right line.
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return nil, fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	var targets []*Target
	for _, table := range []string{"mcpServers", "servers", "mcp.servers"} {
		for name, entry := range gjson.GetBytes(standard, table).ForEach {
			t := &Target{Name: Slug(name.String()), Settings: defaults}
			t.Source = result.Source{File: path, Line: textfile.LineAt(text, entry.Index)}
			var server clientServer
			if err := json.Unmarshal([]byte(entry.Raw), &server); err != nil {
				return nil, t.Errorf("server %q: %w", name, err)
			}
			if server.Disabled {
				continue
			}
			if err := server.fill(t); err != nil {
				return nil, t.Errorf("server %q: %w", name, err)
			}
			targets = append(targets, t)
		}
	}
	return targets, nil
}

func (s clientServer) fill(t *Target) (err error) {
	switch address := cmp.Or(s.URL, s.ServerURL); {
	case address != "":
		t.Credentials.Headers = templates(s.Headers, t.Source.File)
		t.URL, err = ParseURL(strings.TrimSpace(address))
	case s.Command != "":
		t.Command, t.Dir, t.Env = append([]string{s.Command}, s.Args...), s.Cwd, templates(s.Env, t.Source.File)
	default:
		err = errors.New("it has neither url nor command")
	}
	return err
}
