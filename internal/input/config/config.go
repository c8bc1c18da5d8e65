// Package config reads the files that set a run up: passmcp.toml, and mcp-posture's config and ignore file.
package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/input/textfile"
	"github.com/passmcp/passmcp-action/internal/judge/gate"
	"github.com/passmcp/passmcp-action/runner/result"
)

// The files that are read from the working directory without being named.
const (
	OwnName     = "passmcp.toml"
	PostureName = "mcp-posture.toml"
	IgnoreName  = ".mcp-posture-ignore"
)

// File is a config of either tool.
type File struct {
	Path         string
	Settings     []Setting
	Suppressions []gate.Suppression
	// Targets reads the file's targets, once the settings that they start from stand.
	Targets func(defaults settings.Settings) ([]*target.Target, error)
}

// Setting is the default for a flag.
type Setting struct {
	// Key is as the file spells it. Flag is empty for a key of mcp-posture's that has no meaning here.
	Key, Flag string
	Values    []string
	Line      int
}

// Read reads a config, and tells the two formats apart by their tables.
func Read(path string) (*File, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("read the config %w", err)
	}
	if filepath.Base(path) == PostureName || regexp.MustCompile(`(?m)^\s*\[\s*(scan|login)\s*\]`).MatchString(text) {
		return parsePosture(path, text)
	}
	return parseOwn(path, text)
}

type ownFile struct {
	// Package target reads these two.
	Version int              `toml:"version"`
	Targets []map[string]any `toml:"target"`

	Settings map[string]any `toml:"settings"`
	Suppress []struct {
		Check   string `toml:"check"`
		Target  string `toml:"target"`
		Subject string `toml:"subject"`
		Reason  string `toml:"reason"`
		Expires any    `toml:"expires"`
		Ticket  string `toml:"ticket"`
	} `toml:"suppress"`
}

func parseOwn(path, text string) (*File, error) {
	// The targets are read first, since a newer version is a better thing to report than the keys that it brought.
	if _, err := target.ParseTOML(path, text, settings.Default()); err != nil {
		return nil, err
	}
	var own ownFile
	if err := textfile.DecodeTOML(path, text, &own); err != nil {
		return nil, err
	}
	file := &File{Path: path, Targets: func(defaults settings.Settings) ([]*target.Target, error) {
		return target.ParseTOML(path, text, defaults)
	}}
	for _, key := range slices.Sorted(maps.Keys(own.Settings)) {
		file.Settings = append(file.Settings, Setting{key, strings.ReplaceAll(key, "_", "-"), words(own.Settings[key]), textfile.KeyLine(text, key)})
	}
	lineOf := textfile.TableLines(text, "suppress")
	for i, entry := range own.Suppress {
		s := gate.Suppression{
			Suppression: result.Suppression{Reason: entry.Reason, Expires: date(entry.Expires), Ticket: entry.Ticket, Source: result.Source{File: path, Line: lineOf(i)}},
			Check:       gate.Selector{Name: entry.Check}, Target: entry.Target, Subject: entry.Subject,
		}
		if err := s.Compile(); err != nil {
			return nil, err
		}
		if s.Expires == "" {
			return nil, textfile.Errorf(path, lineOf(i), "the suppression of %s never expires; add expires = YYYY-MM-DD", s.Check.Name)
		}
		file.Suppressions = append(file.Suppressions, s)
	}
	return file, nil
}

// words spells a TOML value as a flag takes it, an array as one word for each item.
func words(value any) []string {
	items, isArray := value.([]any)
	if !isArray {
		items = []any{value}
	}
	var spelled []string
	for _, item := range items {
		spelled = append(spelled, fmt.Sprint(item))
	}
	return spelled
}

// date spells a TOML date, bare or quoted.
func date(value any) string {
	if value == nil {
		return ""
	}
	return strings.TrimSpace(fmt.Sprint(value))
}

// Beside resolves a path that a file names, from that file's folder.
func Beside(file, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}
