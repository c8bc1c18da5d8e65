package schema

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// keywordMap is a schema object. A boolean schema reads as an empty one.
type keywordMap map[string]any

func asKeywords(value any) keywordMap {
	object, _ := value.(map[string]any)
	return object
}

func asList(value any) []any {
	list, _ := value.([]any)
	return list
}

func (n keywordMap) text(keyword string) string {
	text, _ := n[keyword].(string)
	return text
}

func (n keywordMap) number(keyword string) (float64, bool) {
	written, _ := n[keyword].(json.Number)
	number, err := written.Float64()
	return number, err == nil
}

// count reads a keyword such as minItems, up to a limit.
func (n keywordMap) count(keyword string, absent, limit int) int {
	if number, ok := n.number(keyword); ok {
		return int(min(max(number, 0), float64(limit)))
	}
	return absent
}

func (n keywordMap) types() []any {
	if name := n.text("type"); name != "" {
		return []any{name}
	}
	return asList(n["type"])
}

// flatten folds $ref, allOf and one branch of each choice into one schema.
func (g *generator) flatten(schema any, depth int) keywordMap {
	own, flat := asKeywords(schema), keywordMap{}
	if !g.spend(1+len(own)) || depth > maxDepth {
		return flat
	}
	maps.Copy(flat, own)
	parts := slices.Clone(asList(own["allOf"]))
	if n := g.tree.byObject[identity(own)]; n != nil && n.Target != nil {
		parts = append(parts, n.Target.Value)
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if branches := asList(own[keyword]); len(branches) > 0 {
			parts = append(parts, g.chooseBranch(branches, depth))
		}
	}
	if own["if"] != nil && g.choose(2) == 0 {
		parts = append(parts, own["if"], own["then"])
	} else {
		parts = append(parts, own["else"])
	}
	for _, part := range parts {
		if part != nil {
			g.narrow(flat, g.flatten(part, depth+1))
		}
	}
	return flat
}

// chooseBranch takes null last, but first where a schema that holds itself has to end.
func (g *generator) chooseBranch(branches []any, depth int) any {
	isNull := func(branch any) bool { return asKeywords(branch).text("type") == "null" }
	others := slices.DeleteFunc(slices.Clone(branches), isNull)
	if i := slices.IndexFunc(branches, isNull); i >= 0 && (len(others) == 0 || depth > shallow) {
		return branches[i]
	}
	g.spend(len(branches))
	return others[g.choose(len(others))]
}

// narrow adds the keywords of other to flat, so that a value must meet both.
func (g *generator) narrow(flat, other keywordMap) {
	for keyword, value := range other {
		ours, _ := flat.number(keyword)
		theirs, _ := other.number(keyword)
		switch _, known := flat[keyword]; {
		case !known, isLowerBound(keyword) && theirs > ours, isUpperBound(keyword) && theirs < ours:
			flat[keyword] = value
		case keyword == "required":
			flat[keyword] = slices.Concat(asList(flat[keyword]), asList(value))
			g.spend(len(asList(flat[keyword])))
		case keyword == "type":
			flat[keyword] = commonTypes(flat.types(), other.types())
		case keyword == "enum" && len(asList(value)) < len(asList(flat[keyword])):
			flat[keyword] = value
		case keyword == "items":
			flat[keyword] = both(flat[keyword], value)
		case keyword == "properties":
			properties := map[string]any{}
			maps.Copy(properties, asKeywords(flat[keyword]))
			for name, property := range asKeywords(value) {
				properties[name] = both(properties[name], property)
			}
			flat[keyword] = properties
			g.spend(len(properties))
		}
	}
}

func isLowerBound(keyword string) bool {
	return strings.HasPrefix(keyword, "min") || keyword == "exclusiveMinimum"
}

func isUpperBound(keyword string) bool {
	return strings.HasPrefix(keyword, "max") || keyword == "exclusiveMaximum"
}

func both(a, b any) any {
	if a == nil {
		return b
	}
	return map[string]any{"allOf": []any{a, b}}
}

func commonTypes(a, b []any) []any {
	has := func(types []any, name any) bool {
		return slices.Contains(types, name) || name == "integer" && slices.Contains(types, "number")
	}
	return slices.DeleteFunc([]any{"string", "number", "integer", "boolean", "object", "array", "null"}, func(name any) bool {
		return !has(a, name) || !has(b, name)
	})
}
