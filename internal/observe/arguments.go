package observe

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxArgumentDepth  = 8
	maxArgumentLength = 256
)

var formatSamples = map[string]string{
	"date": "2026-01-15", "date-time": "2026-01-15T12:00:00Z", "time": "12:00:00Z", "duration": "PT1M",
	"email": "someone@example.invalid", "hostname": "example.invalid", "uri": "https://example.invalid/",
	"url": "https://example.invalid/", "uuid": "00000000-0000-4000-8000-000000000000",
	"ipv4": "192.0.2.1", "ipv6": "2001:db8::1",
}

// Arguments makes a value for each required parameter of an input schema.
func Arguments(schema gjson.Result) map[string]any { return sampleObject(schema, 0) }

func sampleObject(schema gjson.Result, depth int) map[string]any {
	object, properties := map[string]any{}, schema.Get("properties").Map()
	for _, name := range schema.Get("required").Array() {
		object[name.String()] = sample(properties[name.String()], depth+1)
	}
	return object
}

func sample(schema gjson.Result, depth int) any {
	if depth > maxArgumentDepth {
		return nil
	}
	for _, path := range []string{"const", "default", "enum.0", "examples.0"} {
		if given := schema.Get(path); given.Type != gjson.Null {
			return json.RawMessage(given.Raw)
		}
	}
	for _, path := range []string{"anyOf.0", "oneOf.0", "allOf.0"} {
		if branch := schema.Get(path); branch.IsObject() && !schema.Get("type").Exists() {
			return sample(branch, depth+1)
		}
	}
	kind := schema.Get("type")
	if kind.IsArray() {
		kind = kind.Get(`#(!="null")`)
	}
	switch kind.String() {
	case "object":
		return sampleObject(schema, depth)
	case "array":
		return []any{sample(schema.Get("items"), depth+1)}
	case "boolean":
		return false
	case "integer", "number":
		return sampleNumber(schema)
	}
	if text, ok := formatSamples[schema.Get("format").String()]; ok {
		return text
	}
	return "test" + strings.Repeat("x", int(min(max(schema.Get("minLength").Int()-4, 0), maxArgumentLength)))
}

func sampleNumber(schema gjson.Result) float64 {
	number := max(1, math.Ceil(schema.Get("minimum").Float()), math.Floor(schema.Get("exclusiveMinimum").Float())+1)
	if maximum := schema.Get("maximum"); maximum.Type == gjson.Number {
		number = min(number, maximum.Float())
	}
	return number
}
