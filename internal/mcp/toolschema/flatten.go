package toolschema

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// node is a schema object. A boolean schema reads as an empty one.
type node map[string]any

func asNode(value any) node {
	object, _ := value.(map[string]any)
	return object
}

func asList(value any) []any {
	list, _ := value.([]any)
	return list
}

func (n node) text(keyword string) string {
	text, _ := n[keyword].(string)
	return text
}

func (n node) number(keyword string) (float64, bool) {
	written, _ := n[keyword].(json.Number)
	number, err := written.Float64()
	return number, err == nil
}

// count reads a keyword such as minItems, up to a limit.
func (n node) count(keyword string, absent, limit int) int {
	if number, ok := n.number(keyword); ok {
		return int(min(max(number, 0), float64(limit)))
	}
	return absent
}

func (n node) types() []any {
	if name := n.text("type"); name != "" {
		return []any{name}
	}
	return asList(n["type"])
}

// flatten folds $ref, allOf and one branch of each choice into one schema.
func (g *generator) flatten(schema any, depth int) node {
	own, flat := asNode(schema), node{}
	if !g.spend(1+len(own)) || depth > maxDepth {
		return flat
	}
	maps.Copy(flat, own)
	parts := slices.Clone(asList(own["allOf"]))
	if reference := own.text("$ref"); reference != "" {
		parts = append(parts, g.resolve(reference))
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
	isNull := func(branch any) bool { return asNode(branch).text("type") == "null" }
	others := slices.DeleteFunc(slices.Clone(branches), isNull)
	if i := slices.IndexFunc(branches, isNull); i >= 0 && (len(others) == 0 || depth > shallow) {
		return branches[i]
	}
	g.spend(len(branches))
	return others[g.choose(len(others))]
}

// resolve follows a JSON pointer within the document. It gives nil for any other reference.
func (g *generator) resolve(reference string) any {
	pointer, err := url.PathUnescape(reference)
	if err != nil || pointer != "#" && !strings.HasPrefix(pointer, "#/") {
		return nil
	}
	at := g.document
	for _, token := range strings.Split(pointer, "/")[1:] {
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(asList(at)) {
			at = asList(at)[i]
		} else {
			at = asNode(at)[strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")]
		}
	}
	return at
}

// narrow adds the keywords of other to flat, so that a value must meet both.
func (g *generator) narrow(flat, other node) {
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
			maps.Copy(properties, asNode(flat[keyword]))
			for name, property := range asNode(value) {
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
