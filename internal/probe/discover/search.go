package discover

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/input/textfile"
)

// Search says where to look.
type Search struct {
	ClientConfigs, GatewayConfigs []string
	// Hosts are hosts, or files of them, and Paths where each is asked.
	Hosts, Paths []string
	Namespaces   []string
	Registry     string
}

// Find looks everywhere that a search names. Files are read before anything is contacted. problems are the entries
// that were skipped.
func (f Finder) Find(ctx context.Context, s Search) (servers []Server, problems []error, err error) {
	configs, err := target.ReadClientConfigs(s.ClientConfigs, f.Settings, os.Getenv)
	if err != nil {
		return nil, nil, err
	}
	for _, t := range configs.Targets {
		servers = append(servers, Found(t, fmt.Sprintf("%s:%d", t.Source.File, t.Source.Line), true))
	}
	for _, path := range s.GatewayConfigs {
		found, err := f.InGatewayConfig(path)
		if err != nil {
			return nil, nil, err
		}
		servers = append(servers, found...)
	}
	remote, err := f.findRemote(ctx, s)
	return Distinct(append(servers, remote...)), configs.Problems, err
}

func (f Finder) findRemote(ctx context.Context, s Search) ([]Server, error) {
	hosts, err := parseHosts(s.Hosts)
	if err != nil {
		return nil, err
	}
	registry, err := target.ParseURL(s.Registry)
	if err != nil {
		return nil, fmt.Errorf("--registry-url: %w", err)
	}
	var listed []Server
	for _, namespace := range s.Namespaces {
		found, err := f.InRegistry(ctx, registry, namespace)
		if err != nil {
			return nil, err
		}
		listed = append(listed, found...)
	}
	answering, err := f.OnHosts(ctx, hosts, s.Paths)
	return append(answering, listed...), err
}

// parseHosts takes a word that is the name of a file for a list of hosts, one a line.
func parseHosts(words []string) ([]*url.URL, error) {
	var hosts []*url.URL
	for _, word := range words {
		text, notAFile := textfile.Read(word)
		if notAFile != nil {
			text = word
		}
		for number, line := range strings.Split(text, "\n") {
			if line, _, _ = strings.Cut(line, "#"); strings.TrimSpace(line) == "" {
				continue
			}
			host, err := ParseHost(strings.TrimSpace(line))
			if err != nil && notAFile == nil {
				return nil, textfile.Errorf(word, number+1, "%w", err)
			} else if err != nil {
				return nil, err
			}
			hosts = append(hosts, host)
		}
	}
	return hosts, nil
}
