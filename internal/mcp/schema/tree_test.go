package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func parse(raw string) *Tree { return New("schema", Decode(raw)) }

// The table of keywords is ours for speed and for its messages, so hold it to the official meta-schemas.
func TestViolationsAgreeWithTheMetaSchemas(t *testing.T) {
	values := []string{
		`null`, `true`, `"string"`, `"text"`, `0`, `-1`, `2`, `2.0`, `1.5`, `{}`, `{"a": {}}`, `{"type": 1}`, `{"a": 1}`,
		`[]`, `["string"]`, `["string", "string"]`, `["a", "b"]`, `[{}]`, `[1]`, `[{"type": "text"}]`,
	}
	// Where the library's copy of draft-07 demands what its text only recommends, or another rule's format applies.
	excused := []string{`draft-07 enum []`, `draft-07 enum ["string", "string"]`, `draft-07 items []`, `2019-09 items []`}
	for dialect, uri := range map[Dialect]string{
		Draft7: "http://json-schema.org/draft-07/schema", Draft2019: "https://json-schema.org/draft/2019-09/schema",
		Draft2020: "https://json-schema.org/draft/2020-12/schema",
	} {
		meta := jsonschema.NewCompiler().MustCompile(uri)
		for _, keyword := range slices.Sorted(maps.Keys(keywords)) {
			for _, value := range values {
				name := fmt.Sprintf("%s %s %s", dialect, keyword, value)
				if slices.Contains(excused, name) || keyword == "$schema" && value[0] == '"' {
					continue
				}
				tree := parse(fmt.Sprintf(`{"properties": {"p": {%q: %s}}}`, keyword, value))
				ours, theirs := slices.Collect(tree.Violations(dialect)), meta.Validate(tree.Root.Value)
				if (len(ours) == 0) != (theirs == nil) {
					t.Errorf("%s: we say %q, and the meta-schema says %v", name, ours, theirs)
				}
			}
		}
	}
}

func TestReferences(t *testing.T) {
	const holder = `{"$id": "https://shelf.example/root.json", "properties": {"p": {"$ref": %q}, "a/b c": {}},
		"anyOf": [true], "$defs": {"book": {"$anchor": "book"}, "own": {"$id": "own.json", "$defs": {"x": {}}}},
		"components": {"schemas": {"Shelf": {"type": "object"}}}}`
	for ref, want := range map[string]Resolution{
		"#": Local, "#/$defs/book": Local, "#book": Local, "#/properties/a~1b%20c": Local, "#/anyOf/0": Local,
		"#/components/schemas/Shelf": Local, "own.json#/$defs/x": Local, "https://shelf.example/root.json#/$defs/book": Local,
		"#/$defs/gone": Dangling, "#gone": Dangling, "#/anyOf/1": Dangling, "#/$id": Dangling, "own.json#/$defs/book": Dangling,
		"https://other.example/book.json": External, "file:///etc/passwd": External,
	} {
		if got := parse(fmt.Sprintf(holder, ref)).Root.Properties()[1].Ref; got != want {
			t.Errorf("%s resolves as %d, want %d", ref, got, want)
		}
	}
}

func TestExpansion(t *testing.T) {
	doubling := func(pair string) string {
		var defs []string
		for i := range 60 {
			defs = append(defs, fmt.Sprintf(`"d%d": `+pair, i, fmt.Sprintf(`{"$ref": "#/$defs/d%d"}`, i+1)))
		}
		return `{"$ref": "#/$defs/d0", "$defs": {` + strings.Join(defs, ",") + `, "d60": {}}}`
	}
	for name, c := range map[string]struct {
		schema            string
		loops, recurs     bool
		perValue, inlined int
	}{
		"plain":        {`{"properties": {"a": {"anyOf": [{}, {}]}}}`, false, false, 3, 4},
		"tree":         {`{"properties": {"child": {"$ref": "#"}}}`, false, true, 2, 2},
		"loop":         {`{"allOf": [{"$ref": "#"}]}`, true, true, 2, 2},
		"unused loop":  {`{"$defs": {"a": {"$ref": "#/$defs/a"}}}`, false, false, 1, 1},
		"doubled":      {doubling(`{"allOf": [%[2]s, %[2]s]}`), false, false, MaxSize, MaxSize},
		"doubled deep": {doubling(`{"properties": {"a": %[2]s, "b": %[2]s}}`), false, false, 2, MaxSize},
	} {
		tree := parse(c.schema)
		perValue, inlined := tree.PerValue(), tree.Inlined()
		if (perValue.Cycle != nil) != c.loops || (inlined.Cycle != nil) != c.recurs || perValue.Size != c.perValue || inlined.Size != c.inlined {
			t.Errorf("%s: per value %+v, inlined %+v", name, perValue, inlined)
		}
	}
}

const zodEmail = `^(?!\.)(?!.*\.\.)([A-Za-z0-9_'+\-\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\-]*\.)+[A-Za-z]{2,}$`

var (
	exponential = []string{
		`^(a+)+$`, `^(?:a*)*$`, `^(a|a)*$`, `^(a|aa)+$`, `^(\w|\d)+$`, `^(\w+\s?)*$`, `(x+x+)+y`, `^([a-z0-9]+-?){2,}$`, `^(?=.)(.*,)*$`,
	}
	harmless = []string{
		`^[a-z]+(-[a-z]+)*$`, `^(\d{3})+$`, `^(a|b)*$`, `^(a?)*$`, `(a+)+`, `^(\d{1,3}\.){3}\d{1,3}$`, `^(/[^/]+)+$`, `^[(a+)+]$`, zodEmail,
		`^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$`, `^"([^"\\]|\\.)*"$`, `^(\d+(?!\d),?)*$`,
		`^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z]{2,}$`, `^\p{Script=Greek}+$`, `^(?<year>\d{4})$`, `^[\u{1F600}-\u{1F64F}]$`, `^[^]*$`,
	}
)

func TestPatterns(t *testing.T) {
	for _, pattern := range slices.Concat(exponential, harmless) {
		if got, _ := new(Backtracking).IsExponential(pattern); got != slices.Contains(exponential, pattern) || !Compiles(pattern) {
			t.Errorf("%s: backtracks %v, compiles %v", pattern, got, Compiles(pattern))
		}
	}
	for _, pattern := range []string{`(a`, `[a`, `*a`, `[z-a]`, `a\`} {
		if Compiles(pattern) {
			t.Errorf("%s compiles", pattern)
		}
	}
	for pattern, want := range map[string]Constructs{
		`^[\p{L} ]+$`: {Property: true}, zodEmail: {Lookaround: true}, `a\:b`: {NeedlessEscape: true}, `a\-b`: {NeedlessEscape: true},
		`[a[]`: {BareBracket: true}, `(?P<n>a)`: {Foreign: "(?P<n>"}, `(?i)a`: {Foreign: "(?i)"}, `a\Z`: {Foreign: `\Z`},
		`\\p\(?=[(?=\[\-]\/(?:é)(?<n>\.)`: {},
	} {
		if got := ConstructsOf(pattern); got != want {
			t.Errorf("%s has %+v, want %+v", pattern, got, want)
		}
	}
}

func TestTheWorkOnPatternsIsBounded(t *testing.T) {
	if _, decided := new(Backtracking).IsExponential(`^(((\w{8}){8}){8}(a?b?c?d?){8}(((e?){8}){8}){8}!)+$`); decided {
		t.Error("a huge pattern was searched to its end")
	}
	if _, decided := (&Backtracking{steps: maxStepsInAll}).IsExponential(exponential[0]); decided {
		t.Error("a pattern was searched after the bound")
	}
}

func FuzzPattern(f *testing.F) {
	for _, pattern := range slices.Concat(exponential, harmless) {
		f.Add(pattern)
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		var joined strings.Builder
		for _, piece := range tokenize(pattern) {
			joined.WriteString(string(piece))
		}
		if joined.String() != pattern {
			t.Errorf("the tokens make %q", joined.String())
		}
		_, _ = new(Backtracking).IsExponential(pattern)
		_, _ = Compiles(pattern), ConstructsOf(pattern)
	})
}
