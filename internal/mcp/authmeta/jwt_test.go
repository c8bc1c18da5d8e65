package authmeta_test

import (
	"encoding/base64"
	"testing"

	"github.com/passmcp/passmcp-action/internal/mcp/authmeta"
)

func TestOnlyASignedJWTHasAnUnsignedCopy(t *testing.T) {
	part := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) + "." }
	claims := part(`{"sub": "ada", "exp": 1e10}`)
	for token, want := range map[string]string{
		part(`{"kid":"a","alg":"RS256"}`) + claims + "c2ln": part(`{"alg":"none","kid":"a"}`) + claims,
		part(`{"alg":"None"}`) + claims:                     "",
		part(`{"typ":"JWT"}`) + claims + "c2ln":             "",
		part(`{"alg":"RS256"}`) + part(`[]`) + "c2ln":       "",
		part(`null`) + claims + "c2ln":                      "",
		part(`{"alg":"dir"}`) + ".aXY.Y2lwaGVy.dGFn":        "",
		"an.opaque.token":                                   "",
		"":                                                  "",
	} {
		if got := authmeta.Unsigned(token); got != want {
			t.Errorf("%q gives %q; want %q", token, got, want)
		}
	}
}
