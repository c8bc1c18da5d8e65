package drift

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/mcp/schema"
)

// whyBreaking lists what stops a caller that was written for the old definition.
func whyBreaking(was, now map[string]any) []string {
	var found reasons
	found.input("", asObject(was["inputSchema"]), asObject(now["inputSchema"]))
	if was["outputSchema"] != nil && now["outputSchema"] == nil {
		found.add("results no longer have a schema")
	} else {
		found.output("", asObject(was["outputSchema"]), asObject(now["outputSchema"]))
	}
	before, after := byLabel(asList(was["arguments"])), byLabel(asList(now["arguments"]))
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if after[name] == nil {
			found.add("the argument %s is gone", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if asObject(after[name])["required"] == true && asObject(before[name])["required"] != true {
			found.add("the argument %s is now required", name)
		}
	}
	return found
}

type reasons []string

func (r *reasons) add(format string, args ...any) {
	if len(*r) < maxEdits {
		*r = append(*r, fmt.Sprintf(format, args...))
	}
}

// input finds arguments that the old schema took and the new one refuses.
func (r *reasons) input(at string, was, now map[string]any) {
	if was == nil || now == nil {
		return
	}
	for _, name := range lost(now["required"], was["required"]) {
		r.add("%s is now required", join(at, name))
	}
	if keyword := narrowing(was, now); keyword != "" {
		r.add("%s accepts less, by its %s", join(at, nil), keyword)
	}
	r.descend(at, was, now, "the parameter %s is gone", r.input)
}

// output finds results that the new schema allows and the old one ruled out.
func (r *reasons) output(at string, was, now map[string]any) {
	if was == nil || now == nil {
		return
	}
	for _, name := range lost(was["required"], now["required"]) {
		r.add("a result may now lack %s", join(at, name))
	}
	if losesType(now, was) {
		r.add("%s may now have another type in a result", join(at, nil))
	}
	r.descend(at, was, now, "the field %s is gone from results", r.output)
}

func (r *reasons) descend(at string, was, now map[string]any, goneFormat string, into func(string, map[string]any, map[string]any)) {
	for _, keyword := range []string{"properties", "$defs", "definitions"} {
		before, after := asObject(was[keyword]), asObject(now[keyword])
		for _, name := range slices.Sorted(maps.Keys(before)) {
			if after[name] == nil && keyword == "properties" {
				r.add(goneFormat, join(at, name))
			}
			into(join(at, name), asObject(before[name]), asObject(after[name]))
		}
	}
	into(at+"[]", asObject(was["items"]), asObject(now["items"]))
}

// join names a member of the place at, or the place itself if name is nil.
func join(at string, name any) string {
	switch {
	case name != nil:
		return strings.TrimPrefix(fmt.Sprintf("%s.%.80v", at, name), ".")
	case at == "":
		return "the schema"
	}
	return at
}

// lost returns the values of the first list that the second lacks.
func lost(first, second any) []any { return without(asList(first), asList(second), schema.Encode) }

// narrowing returns a keyword by which now refuses a value that was accepts.
func narrowing(was, now map[string]any) string {
	switch {
	case losesType(was, now):
		return "type"
	case now["enum"] != nil && (was["enum"] == nil || len(lost(was["enum"], now["enum"])) > 0):
		return "enum"
	case now["additionalProperties"] == false && was["additionalProperties"] != false:
		return "additionalProperties"
	}
	for _, keyword := range []string{"const", "pattern", "multipleOf"} {
		if now[keyword] != nil && !reflect.DeepEqual(was[keyword], now[keyword]) {
			return keyword
		}
	}
	for _, bound := range []string{"imum", "Length", "Items", "Properties"} {
		if isTighter(was["min"+bound], now["min"+bound], 1) {
			return "min" + bound
		}
		if isTighter(was["max"+bound], now["max"+bound], -1) {
			return "max" + bound
		}
	}
	return ""
}

// isTighter takes a direction of 1 for a lower bound, and -1 for an upper one.
func isTighter(was, now any, direction float64) bool {
	before, wasBound := was.(json.Number)
	after, isBound := now.(json.Number)
	old, _ := before.Float64() // what is no number is not compared
	current, _ := after.Float64()
	return isBound && (!wasBound || direction*current > direction*old)
}

// losesType reports whether the first schema allows a type that the second does not.
func losesType(first, second map[string]any) bool {
	before, after := typesOf(first), typesOf(second)
	if len(after) == 0 {
		return false
	}
	return len(before) == 0 && first["$ref"] == nil && first["enum"] == nil || slices.ContainsFunc(before, func(name any) bool {
		return !slices.Contains(after, name) && (name != "integer" || !slices.Contains(after, "number"))
	})
}

// typesOf returns the types that a schema allows, by itself or in its alternatives. It is empty if it does not say.
func typesOf(keywords map[string]any) (types []any) {
	for _, name := range append(slices.Clone(asList(keywords["type"])), keywords["type"]) {
		if _, ok := name.(string); ok {
			types = append(types, name)
		}
	}
	if len(types) > 0 {
		return types
	}
	for _, alternative := range slices.Concat(asList(keywords["anyOf"]), asList(keywords["oneOf"])) {
		own := typesOf(asObject(alternative))
		if len(own) == 0 {
			return nil
		}
		types = append(types, own...)
	}
	return types
}
