package plan

import (
	"os"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/internal/input/settings"
)

func TestExpectedHostsMatchAsPeopleWriteThem(t *testing.T) {
	args := []string{"--expect-egress", "API.Shelf.example., *.cdn.example,10.1.2.3/8,[2001:DB8::1],localhost,bücher.example", "--stdio", "--", "server"}
	p, err := Parse(settings.Check, args, System{Getenv: os.Getenv})
	if err != nil {
		t.Fatal(err)
	}
	watch := p.Targets[0].Settings.Watch
	for host, want := range map[string]bool{
		"api.shelf.example": true, "cdn.example": true, "a.b.cdn.example": true, "10.9.9.9": true, "2001:db8::1": true, "::1": true, "xn--bcher-kva.example": true,
		"x.api.shelf.example": false, "notcdn.example": false, "cdn.example.other.example": false, "11.0.0.1": false,
	} {
		if watch.Expects(host) != want || !watch.Egress {
			t.Errorf("%s: want %v from %+v", host, want, watch)
		}
	}
}

func TestABadWatchFlagIsExplained(t *testing.T) {
	for flag, want := range map[string]string{
		"--expect-egress=https://me:hunter2@shelf.example/": `"shelf.example/"; give a host with no scheme or port`,
		"--expect-egress=shelf.example:443":                 "no scheme or port",
		"--expect-egress=*shelf.example":                    "as in api.example.com",
		"--soak=5":                                          "from 100",
	} {
		if _, err := Parse(settings.Check, []string{flag, "--stdio", "--", "server"}, System{Getenv: os.Getenv}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", flag, err)
		}
	}
}
