package schema

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const draft7 = `"$schema": "http://json-schema.org/draft-07/schema#", `

func check(schema, value string) (string, error) {
	compiled, err := Compile(schema)
	if err != nil {
		return "", err
	}
	mismatch, err := compiled.Check(value)
	switch {
	case mismatch == nil:
		return "", err
	case mismatch.FormatOnly:
		return "format only: " + mismatch.Pointer, err
	}
	return mismatch.Pointer, err
}

// doubling is a schema of linear size that takes 2^levels steps to apply.
func doubling(combinator string, levels int) string {
	var definitions strings.Builder
	for i := range levels {
		fmt.Fprintf(&definitions, `"d%d": {"%s": [{"$ref": "#/$defs/d%d"}, {"$ref": "#/$defs/d%[3]d"}]},`, i, combinator, i+1)
	}
	return fmt.Sprintf(`{"required": ["a"], "properties": {"a": {"$ref": "#/$defs/d0"}}, "$defs": {%s "d%d": {"type": "string"}}}`, &definitions, levels)
}

func TestCheck(t *testing.T) {
	for name, c := range map[string]struct {
		schema, value, want string
		err                 error
	}{
		"fits":                           {schema: `{"properties": {"a": {"type": "integer"}}}`, value: `{"a": 1.0}`},
		"the least of several":           {schema: `{"properties": {"b": {"type": "null"}, "a": {"type": "null"}}}`, value: `{"a": 1, "b": 1}`, want: "/properties/a/type"},
		"no key of the value":            {schema: `{"additionalProperties": false}`, value: `{"secret": 1}`, want: "/additionalProperties"},
		"a choice is named as a whole":   {schema: `{"anyOf": [{"type": "null"}, {"type": "string"}]}`, value: `1`, want: "/anyOf"},
		"2020-12 by default":             {schema: `{"prefixItems": [{"type": "string"}]}`, value: `[1]`, want: "/prefixItems/0/type"},
		"draft-07 has no prefixItems":    {schema: `{` + draft7 + `"prefixItems": [{"type": "string"}]}`, value: `[1]`},
		"an undeclared draft-07 tuple":   {schema: `{"items": [{"type": "string"}]}`, value: `[1]`, want: "/items/0/type"},
		"lookahead":                      {schema: `{"pattern": "^(?!x)\\w+$"}`, value: `"xy"`, want: "/pattern"},
		"\\d is ASCII":                   {schema: `{"pattern": "^\\d$"}`, value: `"٣"`, want: "/pattern"},
		"$ is the very end":              {schema: `{"pattern": "^a$"}`, value: `"a\n"`, want: "/pattern"},
		"a Unicode property":             {schema: `{"pattern": "^\\p{L}+$"}`, value: `"été"`},
		"a time with no zone":            {schema: `{` + draft7 + `"format": "date-time"}`, value: `"2026-01-15T12:00:00"`, want: "format only: /format"},
		"a format that no client checks": {schema: `{` + draft7 + `"format": "json-pointer"}`, value: `"a"`},
		"a bad pattern that is unused":   {schema: `{"properties": {"a": {"pattern": "("}}}`, value: `{}`},
		"a bad pattern":                  {schema: `{"pattern": "("}`, value: `"a"`, err: errPattern},
		"backtracking":                   {schema: `{"pattern": "^(a+)+$"}`, value: `"` + strings.Repeat("a", 64) + `!"`, err: errTooSlow},
		"doubling allOf":                 {schema: doubling("allOf", 60), value: `{"a": "x"}`, err: errTooSlow},
		"doubling anyOf":                 {schema: doubling("anyOf", 60), value: `{"a": 1}`, err: errTooSlow},
		"a huge bound":                   {schema: `{"minimum": 1e999999}`, value: `1`, err: errNumber},
		"a huge value":                   {schema: `{"minimum": 1}`, value: `1e999999999`, err: errNumber},
		"a dynamic reference":            {schema: `{"$dynamicAnchor": "n", "items": {"$dynamicRef": "#n"}}`, value: `[]`, err: errDynamic},
		"a dangling reference":           {schema: `{"$ref": "#/$defs/none"}`, value: `1`, err: errInvalid},
		"a huge schema":                  {schema: `{"title": "` + strings.Repeat("a", maxSchemaBytes) + `"}`, value: `1`, err: errTooLarge},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got, err := check(c.schema, c.value); got != c.want || !errors.Is(err, c.err) {
				t.Errorf("got %q, %v; want %q, %v", got, err, c.want, c.err)
			}
		})
	}
}

func TestNoReferenceLeavesTheSchema(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a schema was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte(`{}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, keyword := range []string{"$ref", "$schema"} {
		for _, place := range []string{server.URL, "file://" + filepath.ToSlash(file)} {
			if _, err := Compile(fmt.Sprintf(`{%q: %q}`, keyword, place)); !errors.Is(err, errInvalid) {
				t.Errorf("%s %s: got %v", keyword, place, err)
			}
		}
	}
}
