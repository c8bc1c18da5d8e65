package schema

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
)

// Dialect is a version of JSON Schema. Later ones are greater.
type Dialect int

// The dialects. Nothing can be said of a schema in an Unknown one.
const (
	Unknown Dialect = iota
	Draft4
	Draft6
	Draft7
	Draft2019
	Draft2020
)

var dialectNames = []string{"unknown", "draft-04", "draft-06", "draft-07", "2019-09", "2020-12"}

func (d Dialect) String() string { return dialectNames[d] }

func dialectOf(uri string) Dialect {
	_, address, _ := strings.Cut(strings.TrimSuffix(uri, "#"), "://")
	if uri == "" || address == "json-schema.org/schema" {
		return Draft2020
	}
	for d := Draft4; d <= Draft2020; d++ {
		if address == "json-schema.org/"+d.String()+"/schema" || address == "json-schema.org/draft/"+d.String()+"/schema" {
			return d
		}
	}
	return Unknown
}

// shape is what the value of a keyword must be, in words.
type shape string

const (
	oneSchema     shape = "a schema"
	schemaOrTuple shape = "a schema (a tuple is prefixItems)"
	schemaList    shape = "a list of one or more schemas"
	schemaMap     shape = "an object of schemas"
	aString       shape = "a string"
	aNumber       shape = "a number"
	aPositive     shape = "a number above 0"
	aCount        shape = "a whole number from 0"
	aBoolean      shape = "true or false"
	aList         shape = "a list"
	nameList      shape = "a list of distinct names"
	typeNames     shape = "string, number, integer, boolean, object, array, null or a list of them"
)

// keywords gives each keyword's shape, and the first dialect that has it.
var keywords = map[string]struct {
	shape shape
	since Dialect
}{
	"additionalProperties": {oneSchema, Draft4}, "additionalItems": {oneSchema, Draft4}, "not": {oneSchema, Draft4},
	"contains": {oneSchema, Draft6}, "propertyNames": {oneSchema, Draft6}, "items": {schemaOrTuple, Draft4},
	"if": {oneSchema, Draft7}, "then": {oneSchema, Draft7}, "else": {oneSchema, Draft7},
	"unevaluatedItems": {oneSchema, Draft2019}, "unevaluatedProperties": {oneSchema, Draft2019}, "contentSchema": {oneSchema, Draft2019},
	"allOf": {schemaList, Draft4}, "anyOf": {schemaList, Draft4}, "oneOf": {schemaList, Draft4}, "prefixItems": {schemaList, Draft2020},
	"properties": {schemaMap, Draft4}, "patternProperties": {schemaMap, Draft4}, "definitions": {schemaMap, Draft4},
	"dependencies": {schemaMap, Draft4}, "$defs": {schemaMap, Draft2019}, "dependentSchemas": {schemaMap, Draft2019},
	"title": {aString, Draft4}, "description": {aString, Draft4}, "pattern": {aString, Draft4}, "format": {aString, Draft4},
	"$schema": {aString, Draft4}, "$ref": {aString, Draft4}, "$id": {aString, Draft6}, "$comment": {aString, Draft7},
	"contentEncoding": {aString, Draft7}, "contentMediaType": {aString, Draft7}, "$anchor": {aString, Draft2019},
	"minimum": {aNumber, Draft4}, "maximum": {aNumber, Draft4}, "multipleOf": {aPositive, Draft4},
	"exclusiveMinimum": {aNumber, Draft6}, "exclusiveMaximum": {aNumber, Draft6},
	"minLength": {aCount, Draft4}, "maxLength": {aCount, Draft4}, "minItems": {aCount, Draft4}, "maxItems": {aCount, Draft4},
	"minProperties": {aCount, Draft4}, "maxProperties": {aCount, Draft4}, "minContains": {aCount, Draft2019}, "maxContains": {aCount, Draft2019},
	"uniqueItems": {aBoolean, Draft4}, "readOnly": {aBoolean, Draft7}, "writeOnly": {aBoolean, Draft7}, "deprecated": {aBoolean, Draft2019},
	"enum": {aList, Draft4}, "examples": {aList, Draft6}, "required": {nameList, Draft4}, "type": {typeNames, Draft4},
}

var simpleTypes = []string{"string", "number", "integer", "boolean", "object", "array", "null"}

// Violations says, one by one, where the schema breaks the meta-schema of a dialect.
func (t *Tree) Violations(d Dialect) iter.Seq[string] {
	return func(yield func(string) bool) {
		if d == Unknown {
			return
		}
		for _, n := range t.Nodes {
			if !n.existsIn(d) {
				continue
			}
			if _, isBoolean := n.Value.(bool); n.Keywords == nil && !isBoolean && d.has(n.Keyword) &&
				!yield(fmt.Sprintf("%s is %s; expected a schema", n.Path(), Show(n.Value))) {
				return
			}
			for _, keyword := range slices.Sorted(maps.Keys(n.Keywords)) {
				if expected := keywords[keyword].shape; d.has(keyword) && !n.fits(keyword, d) &&
					!yield(fmt.Sprintf("%s.%s is %s; expected %s", n.Path(), keyword, Show(n.Keywords[keyword]), expected)) {
					return
				}
			}
		}
	}
}

func (d Dialect) has(keyword string) bool {
	known, ok := keywords[keyword]
	return ok && d >= known.since && (keyword != "additionalItems" || d < Draft2020)
}

// existsIn is false under a keyword that the dialect lacks. $defs is the exception, since references lead there anyway.
func (n *Node) existsIn(d Dialect) bool {
	_, isKeyword := keywords[n.Keyword]
	return n.Parent == nil || (!isKeyword || d.has(n.Keyword) || n.IsDefinition()) && n.Parent.existsIn(d)
}

// fits judges a keyword's own value. Each subschema in it is a node, and is judged as one.
func (n *Node) fits(keyword string, d Dialect) bool {
	expected := keywords[keyword].shape
	switch value := n.Keywords[keyword].(type) {
	case map[string]any:
		if expected == schemaMap {
			return true
		}
	case []any:
		return fitsList(expected, value, n.Strings(keyword), d)
	case string:
		if expected == aString || expected == typeNames && slices.Contains(simpleTypes, value) {
			return true
		}
	case bool:
		if expected == aBoolean {
			return true
		}
	case json.Number:
		number, _ := value.Float64() // one out of range is infinite, which compares rightly
		if expected == aNumber || expected == aPositive && number > 0 || expected == aCount && number >= 0 && number == math.Trunc(number) {
			return true
		}
	}
	return expected == oneSchema || expected == schemaOrTuple
}

func fitsList(expected shape, list []any, texts []string, d Dialect) bool {
	distinct := len(slices.Compact(slices.Sorted(slices.Values(texts)))) == len(list)
	switch expected {
	case schemaOrTuple:
		return d < Draft2020
	case schemaList:
		return len(list) > 0
	case nameList:
		return distinct
	case typeNames:
		return distinct && len(list) > 0 && !slices.ContainsFunc(texts, func(name string) bool { return !slices.Contains(simpleTypes, name) })
	}
	return expected == aList || expected == oneSchema
}
