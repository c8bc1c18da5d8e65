package plan

import (
	"testing"
	"time"

	"github.com/passmcp/passmcp-action/internal/input/settings"
)

func TestOtherToolsSpellings(t *testing.T) {
	system := System{Getenv: func(string) string { return "" }}
	p, err := Parse(settings.Scan, []string{"https://mcp.example.test/mcp", "--insecure-allow-private-hosts", "--timeout", "2.5", "--target-timeout", "2m"}, system)
	if err != nil {
		t.Fatal(err)
	}
	if got := p.Defaults; !got.Posture.AllowPrivate || got.Limits.CallTimeout != 2500*time.Millisecond || got.Limits.TargetTimeout != 2*time.Minute {
		t.Errorf("the settings are %+v", got)
	}
	if _, err := Parse(settings.Scan, []string{"https://mcp.example.test/mcp", "--timeout", "soon"}, system); err == nil {
		t.Error("a word was taken for a duration")
	}
}
