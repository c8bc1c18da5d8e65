package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/input/textfile"
	"github.com/passmcp/passmcp-action/internal/text/suggest"
	"github.com/passmcp/passmcp-action/runner/result"
)

// postureFlags maps each key of mcp-posture's [scan] table to our flag. Probes are never retried, so two have none.
var postureFlags = map[string]string{
	"targets": "", "retries": "", "backoff": "",
	"targets_file": "targets-file", "client_configs": "from-client-config", "fail_on": "fail-on", "spec": "spec",
	"enable": "enable", "disable": "disable", "timeout": "timeout", "target_timeout": "target-timeout",
	"max_bytes": "max-message-bytes", "concurrency": "parallel", "proxy": "proxy", "ca_bundle": "ca-bundle",
	"user_agent": "user-agent", "allow_private": "allow-private", "tls_probe": "no-tls-probe", "baseline": "baseline",
	"ignore_file": "ignore-file", "sarif_anchor": "sarif-anchor",
}

type postureFile struct {
	Scan  map[string]any `toml:"scan"`
	Login map[string]any `toml:"login"`
}

func parsePosture(path, text string) (*File, error) {
	var posture postureFile
	if err := textfile.DecodeTOML(path, text, &posture); err != nil {
		return nil, err
	}
	file := &File{Path: path, Targets: func(defaults settings.Settings) ([]*target.Target, error) {
		return postureTargets(path, text, posture.Scan["targets"], defaults)
	}}
	lines := textfile.LinesOfTOML(text)
	for _, key := range slices.Sorted(maps.Keys(posture.Scan)) {
		value, line := posture.Scan[key], lines.Key("scan."+key)
		flag, known := postureFlags[key]
		if !known {
			return nil, textfile.Errorf(path, line, "unknown key %q%s", key, suggest.Hint(key, slices.Sorted(maps.Keys(postureFlags))))
		}
		if probes, isBool := value.(bool); isBool && key == "tls_probe" {
			value = !probes
		}
		if key != "targets" {
			file.Settings = append(file.Settings, Setting{key, flag, words(value), line})
		}
	}
	return file, nil
}

func postureTargets(path, text string, urls any, defaults settings.Settings) ([]*target.Target, error) {
	if urls == nil {
		return nil, nil
	}
	var targets []*target.Target
	for _, address := range words(urls) {
		t := &target.Target{Settings: defaults, Source: result.Source{File: path, Line: textfile.LineAt(text, strings.Index(text, address))}}
		var err error
		if t.URL, err = target.ParseURL(strings.TrimSpace(address)); err != nil {
			return nil, t.Errorf("%w", err)
		}
		targets = append(targets, t)
	}
	return targets, nil
}

// ReadIgnoreFile reads mcp-posture's suppressions, which need not expire.
func ReadIgnoreFile(path string) ([]Suppression, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("read the ignore file %w", err)
	}
	var file struct {
		Ignore []struct {
			Check         string `toml:"check"`
			Target        string `toml:"target"`
			Location      string `toml:"location"`
			Justification string `toml:"justification"`
			Expires       any    `toml:"expires"`
		} `toml:"ignore"`
	}
	if err := textfile.DecodeTOML(path, text, &file); err != nil {
		return nil, err
	}
	var suppressions []Suppression
	lines := textfile.LinesOfTOML(text)
	for i, entry := range file.Ignore {
		suppressions = append(suppressions, Suppression{
			Suppression: result.Suppression{Reason: entry.Justification, Expires: date(entry.Expires), Source: result.Source{File: path, Line: lines.Table("ignore", i)}},
			Check:       entry.Check, Target: entry.Target, Subject: entry.Location,
		})
	}
	return suppressions, nil
}
