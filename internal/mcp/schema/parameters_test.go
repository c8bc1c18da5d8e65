package schema

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/tidwall/gjson"
)

func TestInvalidArguments(t *testing.T) {
	schema := gjson.Parse(`{"required": ["any", "defaulted", "a.b"],
		"properties": {"any": {}, "defaulted": {"type": "string", "default": "x"}, "a.b": {"$ref": "#/$defs/x"}, "n": {"type": "integer"}}}`)
	if got := NeededParameter(schema); got != "a.b" {
		t.Errorf("the needed parameter is %q", got)
	}
	if name, value := MistypedArgument(schema); name != "n" || value != "x" {
		t.Errorf("the mistyped argument is %s = %v", name, value)
	}
	if name, _ := MistypedArgument(gjson.Parse(`{"properties": {"flag": {"type": "boolean"}}}`)); name != "" {
		t.Errorf("any value may be read as a boolean, yet %s was picked", name)
	}
}

func TestParamHeaders(t *testing.T) {
	schema := gjson.Parse(`{"properties": {
		"a.b": {"x-mcp-header": "Region"}, "n": {"x-mcp-header": "N"}, "null": {"x-mcp-header": "Null"}, "absent": {"x-mcp-header": "Absent"},
		"bad": {"x-mcp-header": "A\r\nB"}, "list": {"items": {"x-mcp-header": "Item"}}, "nested": {"properties": {"on": {"x-mcp-header": "On"}}}}}`)
	got := ParamHeaders(schema, map[string]any{
		"a.b": "", "n": json.RawMessage(`4.2e1`), "null": nil, "bad": "x", "list": []string{"x"}, "nested": map[string]any{"on": false},
	})
	if want := []ParamHeader{{"Mcp-Param-Region", ""}, {"Mcp-Param-N", "42"}, {"Mcp-Param-On", "false"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
