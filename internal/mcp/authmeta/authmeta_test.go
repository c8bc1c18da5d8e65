package authmeta

import (
	"fmt"
	"testing"
)

func TestChallengesAreReadAsClientsReadThem(t *testing.T) {
	for header, want := range map[string]string{
		``: `[]`, `Bearer`: `[{bearer map[]}]`, `=,"`: `[{" map[]}]`,
		`Basic realm="a, Bearer b", BEARER Scope = "x \"y\""`:      `[{basic map[realm:a, Bearer b]} {bearer map[scope:x "y"]}]`,
		`Bearer resource_metadata=https://a.example/m?x=1 scope=a`: `[{bearer map[resource_metadata:https://a.example/m?x=1 scope:a]}]`,
		`Bearer realm="open`: `[{bearer map[realm:open]}]`,
	} {
		if got := fmt.Sprint(ParseChallenges(header)); got != want {
			t.Errorf("%s gave %s, want %s", header, got, want)
		}
	}
}

func TestAResourceFitsAnEndpoint(t *testing.T) {
	for resource, want := range map[string]Fit{
		"https://A.example:443/v1/mcp": Exact, "https://a.example/v1/mcp/": Slash, "https://a.example/v1": Parent, "https://a.example": Parent,
		"http://a.example/v1/mcp": OtherOrigin, "https://a.example/v": Unrelated, "https://a.example/v1/mcp/x": Unrelated,
	} {
		if got := FitOf(WebURL(resource), WebURL("https://a.example/v1/mcp?key=1")); got != want {
			t.Errorf("%s fits as %d, want %d", resource, got, want)
		}
	}
}
