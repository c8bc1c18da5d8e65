package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"strings"
	"testing"
)

const secret = "k9/Qx+7Lm2=vT4&zR8pW1nB6yH3"

func setOf(secrets ...string) *Set {
	s := &Set{}
	s.Add(secrets...)
	return s
}

func TestEveryFormOfASecretIsMasked(t *testing.T) {
	for name, form := range map[string]string{
		"plain": secret, "cut short": secret[:18], "in a query": url.QueryEscape(secret), "hex": hex.EncodeToString([]byte(secret)),
		"base64": base64.StdEncoding.EncodeToString([]byte(secret)), "base64 in a URL": base64.RawURLEncoding.EncodeToString([]byte(secret)),
		"basic, one byte in": base64.StdEncoding.EncodeToString([]byte(":" + secret)), "basic, two in": base64.StdEncoding.EncodeToString([]byte("u:" + secret)),
	} {
		got := setOf(secret).String("before " + form + " after")
		if strings.Contains(got, form[6:14]) || !strings.HasPrefix(got, "before ") || !strings.HasSuffix(got, " after") || !strings.Contains(got, Mask) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAShortSecretDoesNotEatNames(t *testing.T) {
	s := setOf("test")
	if got := s.String("the token test is bad; run_tests is a tool"); got != "the token "+Mask+" is bad; run_tests is a tool" {
		t.Errorf("got %q", got)
	}
	if got := string(s.JSON([]byte(`{"test": "test"}`))); got != `{"test": "`+Mask+`"}` {
		t.Errorf("got %s", got)
	}
}

func TestJSONIsMaskedThroughItsEscapes(t *testing.T) {
	raw := `{"a":  1.0, "message": "bad \u006b` + strings.ReplaceAll(secret[1:], "/", `\/`) + `"}`
	if got := string(setOf(secret).JSON([]byte(raw))); got != `{"a":  1.0, "message": "bad `+Mask+`"}` {
		t.Errorf("got %s", got)
	}
}

func TestURLMasksCredentialsByName(t *testing.T) {
	if got := setOf().URL("https://h.example/mcp?api_key=abc&page=2"); got != "https://h.example/mcp?api_key="+Mask+"&page=2" {
		t.Errorf("got %q", got)
	}
}

func FuzzJSONStaysValid(f *testing.F) {
	f.Add(`{"k": ["`+secret+`", "\"", "\ud800"]}`, secret)
	f.Add(`"a\\"`, `a\`)
	f.Fuzz(func(t *testing.T, raw, secret string) {
		if masked := setOf(secret).JSON([]byte(raw)); json.Valid([]byte(raw)) && !json.Valid(masked) {
			t.Errorf("%s became %s", raw, masked)
		}
	})
}
