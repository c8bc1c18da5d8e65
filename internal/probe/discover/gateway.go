package discover

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/input/textfile"
)

// InGatewayConfig finds the URLs in a gateway's config that look like MCP endpoints. It reads the file as text, since
// gateways share no format.
func (f Finder) InGatewayConfig(path string) ([]Server, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("read the gateway config %w", err)
	}
	var (
		servers  []Server
		urls     = regexp.MustCompile(`(?i)https?://[^\s"'<>,;\\]+`)
		mcpLike  = regexp.MustCompile(`(?i)(^|[^a-z])(mcp|sse)([^a-z]|$)`)
		oauthKey = regexp.MustCompile(`(?i)issuer|jwks|audience|resource|schema|origin|documentation|\.well-known`)
	)
	for number, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") {
			continue
		}
		for _, address := range urls.FindAllString(line, -1) {
			u, err := target.ParseURL(strings.TrimRight(address, "]})"))
			if err == nil && mcpLike.MatchString(u.Host+u.Path) && !oauthKey.MatchString(strings.Replace(line, u.Host, "", 1)) {
				servers = append(servers, Found(&target.Target{URL: u, Settings: f.Settings}, fmt.Sprintf("%s:%d", path, number+1), true))
			}
		}
	}
	return servers, nil
}
