package schema

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"
)

// NeededParameter returns a required parameter that a tool cannot do without. One that has a default, or that may be
// anything, is not such: schema libraries let it be left out.
func NeededParameter(schema gjson.Result) string {
	properties := schema.Get("properties").Map()
	for _, name := range schema.Get("required").Array() {
		property := properties[name.String()]
		constrained := slices.ContainsFunc([]string{"type", "enum", "const", "anyOf", "oneOf", `\$ref`}, func(keyword string) bool {
			return property.Get(keyword).Exists()
		})
		if constrained && !property.Get("default").Exists() {
			return name.String()
		}
	}
	return ""
}

// MistypedArgument returns a parameter with a value that no lenient reader would convert to its type.
func MistypedArgument(schema gjson.Result) (name string, value any) {
	for key, property := range schema.Get("properties").ForEach {
		switch property.Get("type").Str {
		case "number", "integer", "object":
			return key.Str, "x"
		case "string":
			if name == "" {
				name, value = key.Str, map[string]any{"passmcp": []any{}}
			}
		}
	}
	return name, value
}

// ParamHeader is an argument that the stateless revision repeats in an HTTP header. Value is not yet encoded.
type ParamHeader struct{ Name, Value string }

// ParamHeaders returns the headers that the x-mcp-header annotations of a schema ask for.
func ParamHeaders(schema gjson.Result, arguments map[string]any) []ParamHeader {
	if !strings.Contains(schema.Raw, "x-mcp-header") {
		return nil
	}
	raw, _ := json.Marshal(arguments) // they are sent as JSON too
	return paramHeaders(schema, gjson.ParseBytes(raw))
}

func paramHeaders(schema, object gjson.Result) []ParamHeader {
	var headers []ParamHeader
	values := object.Map()
	for key, property := range schema.Get("properties").ForEach {
		value, name := values[key.Str], property.Get("x-mcp-header").Str
		switch {
		case value.IsObject():
			headers = append(headers, paramHeaders(property, value)...)
		case !httpguts.ValidHeaderFieldName(name), value.Type == gjson.Null, value.IsArray():
		case value.Type == gjson.Number:
			headers = append(headers, ParamHeader{"Mcp-Param-" + name, strconv.FormatFloat(value.Num, 'f', -1, 64)})
		default:
			headers = append(headers, ParamHeader{"Mcp-Param-" + name, value.String()})
		}
	}
	return headers
}
