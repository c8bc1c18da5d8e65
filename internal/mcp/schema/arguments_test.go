package schema

import (
	"encoding/json"
	"strings"
	"testing"
)

func made(t testing.TB, schema string, recipe Recipe) string {
	t.Helper()
	raw, err := json.Marshal(Arguments(schema, recipe))
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

func requiring(parameter string) string {
	return `{"type": "object", "required": ["a"], "properties": {"a": ` + parameter + `}, "$defs": {
		"id": {"type": "integer", "minimum": 100}, "a/b c": {"const": 5},
		"list": {"type": "object", "required": ["next"], "properties": {"next": {"anyOf": [{"$ref": "#/$defs/list"}, {"type": "null"}]}}},
		"tree": {"type": "object", "required": ["kids"], "properties": {"kids": {"type": "array", "items": {"$ref": "#/$defs/tree"}}}}}}`
}

// parameters maps a schema to the value of the default seed, or to nothing where any valid one will do.
var parameters = map[string]string{
	`{"const": null}`:                                                                     `null`,
	`{"enum": ["x", "y"]}`:                                                                `"x"`,
	`{"enum": ["x", "y"], "default": "y"}`:                                                `"y"`,
	`{"type": "string", "default": null}`:                                                 `"test"`,
	`{"type": "integer", "default": "ten"}`:                                               ``,
	`{"type": "string", "examples": ["Oslo"]}`:                                            `"Oslo"`,
	`{"type": "string", "format": "uri"}`:                                                 `"https://example.invalid/"`,
	`{"type": "string", "minLength": 6}`:                                                  `"testxx"`,
	`{"type": "string", "maxLength": 2}`:                                                  `"te"`,
	`{"type": ["null", "boolean"]}`:                                                       `false`,
	`{"type": "integer", "minimum": -9007199254740991}`:                                   `1`,
	`{"type": "integer", "exclusiveMinimum": 7}`:                                          `8`,
	`{"type": "integer", "exclusiveMaximum": 0}`:                                          `-1`,
	`{"type": "integer", "minimum": 1700000000000}`:                                       `1700000000000`,
	`{"type": "integer", "minimum": 11, "multipleOf": 5}`:                                 `15`,
	`{"type": "number", "minimum": 0.25, "multipleOf": 0.1}`:                              `0.3`,
	`{"minimum": 0.2, "maximum": 0.4}`:                                                    `0.3`,
	`{"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}`:                    `0.5`,
	`{"$ref": "#/$defs/id"}`:                                                              `100`,
	`{"$ref": "#/$defs/a~1b%20c"}`:                                                        `5`,
	`{"allOf": [{"$ref": "#/$defs/id"}, {"type": "number", "minimum": 200}]}`:             `200`,
	`{"anyOf": [{"type": "null"}, {"type": "integer"}]}`:                                  `1`,
	`{"oneOf": [{"type": "integer"}, {"type": "number"}, {"type": "string"}]}`:            ``,
	`{"type": "integer", "not": {"const": 1}}`:                                            ``,
	`{"$ref": "#/$defs/list"}`:                                                            ``,
	`{"$ref": "#/$defs/tree"}`:                                                            ``,
	`{"type": "array", "maxItems": 0}`:                                                    `[]`,
	`{"prefixItems": [{"type": "integer"}, {"const": "x"}], "items": false}`:              `[1,"x"]`,
	`{"items": {"type": "integer"}, "minItems": 3, "uniqueItems": true}`:                  `[1,2,3]`,
	`{"items": {"enum": [1, 2]}, "contains": {"const": 2}}`:                               `[2]`,
	`{"type": "object", "minProperties": 1, "additionalProperties": {"type": "integer"}}`: `{"key1":1}`,
	`{"required": ["x"], "dependentRequired": {"x": ["y"]}}`:                              `{"x":"test","y":"test"}`,
	`{"required": ["startDate", "candidate", "base_url"]}`:                                `{"base_url":"https://example.invalid/","candidate":"test","startDate":"2026-01-15"}`,
	`{"required": ["k"], "if": {"properties": {"k": {"const": 1}}}, "then": {"required": ["v"]}, "else": {"required": ["w"]}}`:            `{"k":1,"v":"test"}`,
	`{"properties": {"k": {"type": "string"}}, "oneOf": [{"properties": {"k": {"const": "x"}}, "required": ["k"]}, {"required": ["z"]}]}`: `{"k":"x"}`,
	`{"pattern": "^[a-z]+$"}`:                                          `"test"`,
	`{"pattern": "^[A-Z]{2,5}-\\d+$"}`:                                 ``,
	`{"pattern": "^(cus|acct)_[0-9a-f]{24}$"}`:                         ``,
	`{"pattern": "^[^/\\s]+\\/[^/\\s]+$"}`:                             ``,
	`{"pattern": "^\\d+$", "minLength": 30, "maxLength": 32}`:          ``,
	`{"pattern": "^sk-", "minLength": 20}`:                             ``,
	`{"pattern": "^[\\u4e00-\\u9fa5]{2}$"}`:                            ``,
	`{"pattern": "^(?=.*[A-Z])(?=.*\\d)(?!(a|b)\\))[A-Za-z\\d]{8,}$"}`: ``,
	`{"pattern": "^v?(?<major>0|[1-9]\\d*)(\\.\\d+){2}$"}`:             ``,
}

func TestArgumentsFitTheirSchemaOnEverySeed(t *testing.T) {
	for parameter, want := range parameters {
		schema := requiring(parameter)
		if got := made(t, schema, Recipe{Seed: 1}); want != "" && got != `{"a":`+want+`}` {
			t.Errorf("%s: got %s, want %s", parameter, got, want)
		}
		for seed := range uint64(6) {
			recipe := Recipe{Seed: seed, FillOptional: seed > 3}
			arguments := made(t, schema, recipe)
			if mismatch, err := check(schema, arguments); mismatch != "" || err != nil {
				t.Errorf("%s with seed %d: %s fails at %s (%v)", parameter, seed, arguments, mismatch, err)
			}
			if again := made(t, schema, recipe); again != arguments {
				t.Errorf("%s with seed %d gave %s and then %s", parameter, seed, arguments, again)
			}
		}
	}
}

func TestRecipe(t *testing.T) {
	const schema = `{"required": ["id", "n"], "properties": {"id": {"type": "string"}, "n": {"type": "integer"}, "more": {"type": "boolean"}}}`
	given := map[string]json.RawMessage{"id": json.RawMessage(`42`), "extra": json.RawMessage(`[7]`)}
	for want, recipe := range map[string]Recipe{
		`{"id":"test","n":1}`:              {Seed: 1},
		`{"id":"test","more":false,"n":1}`: {Seed: 1, FillOptional: true},
		`{"extra":[7],"id":"42","n":1}`:    {Seed: 1, Given: given},
	} {
		if got := made(t, schema, recipe); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	seen := map[string]bool{}
	for seed := range uint64(10) {
		seen[made(t, schema, Recipe{Seed: seed})] = true
	}
	if len(seen) < 5 {
		t.Errorf("ten seeds gave only %v", seen)
	}
}

var hostile = []string{
	doubling("allOf", 60),
	`{"$ref": "#"}`, `{"required": ["a", "b"], "additionalProperties": {"$ref": "#"}}`, `null`, `[]`, `{"required": [1, {}], "properties": 7}`,
	requiring(`{"type": "string", "minLength": 1e15}`),
	requiring(`{"minItems": 1e9, "items": {"$ref": "#/properties/a"}}`),
	requiring(`{"minItems": 256, "items": {"minItems": 256, "items": {"const": "` + strings.Repeat("a", 50_000) + `"}}}`),
	requiring(`{"pattern": "^((x{30}){30})+(?<!x)$"}`),
	requiring(`{"pattern": "^(.*)*(.*)*\\1\\2!$", "minLength": 200}`),
	requiring(`{"type": "number", "minimum": 1e308, "multipleOf": 1e-308}`),
	requiring(`{"type": [{}], "allOf": [{"type": [[]]}], "multipleOf": 0}`),
}

func TestHostileSchemasGiveSmallArguments(t *testing.T) {
	for _, schema := range hostile {
		if got := made(t, schema, Recipe{Seed: 1, FillOptional: true}); len(got) > 512<<10 || got[0] != '{' {
			t.Errorf("%.200s gave %d bytes: %.50s", schema, len(got), got)
		}
	}
}

func FuzzArguments(f *testing.F) {
	for parameter := range parameters {
		f.Add(requiring(parameter), uint64(1))
	}
	f.Fuzz(func(t *testing.T, schema string, seed uint64) { made(t, schema, Recipe{Seed: seed}) })
}

func BenchmarkArguments(b *testing.B) {
	schema := requiring(`{"type": "string", "maxLength": 200}`)
	for b.Loop() {
		Arguments(schema, Recipe{Seed: 1})
	}
}
