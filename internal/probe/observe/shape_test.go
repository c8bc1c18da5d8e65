package observe_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/record"
)

func shapeFaults(revision, method, raw string) []record.ShapeFault {
	faults, _ := record.ShapeFact.Get(observe.Body(observe.Message{Raw: []byte(raw), Method: method, Revision: revision}).Facts)
	return faults
}

// sample is a message that has every member of its kind, with the name that the official schemas give the kind.
type sample struct {
	Definition, Method string
	Message            map[string]any
}

// removed stands for taking a member out.
type removed struct{}

var replacements = []any{removed{}, nil, true, "text", 7.0, -1.0, 0.5, []any{}, []any{"text"}, map[string]any{}, map[string]any{"a": "text"}}

// mutate returns a copy of value with one of its parts replaced.
func mutate(value any, path []any, replacement any) any {
	if len(path) == 0 {
		return replacement
	}
	switch container := value.(type) {
	case map[string]any:
		key, _ := path[0].(string)
		if _, exists := container[key]; exists {
			container = maps.Clone(container)
			container[key] = mutate(container[key], path[1:], replacement)
			maps.DeleteFunc(container, func(_ string, member any) bool { return isRemoved(member) })
		}
		return container
	case []any:
		if i, isIndex := path[0].(int); isIndex && i < len(container) {
			container = slices.Clone(container)
			container[i] = mutate(container[i], path[1:], replacement)
			container = slices.DeleteFunc(container, isRemoved)
		}
		return container
	}
	return value
}

func isRemoved(value any) bool {
	_, is := value.(removed)
	return is
}

// mutablePaths leaves out what makes a message another kind, and a tool's schema, which the catalogue checks judge.
func mutablePaths(value any, at []any) (paths [][]any) {
	add := func(step, part any) {
		path := append(slices.Clone(at), step)
		paths = append(append(paths, path), mutablePaths(part, path)...)
	}
	switch container := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(container)) {
			if key != "method" && key != "inputSchema" {
				add(key, container[key])
			}
		}
	case []any:
		for i, item := range container {
			add(i, item)
		}
	}
	return paths
}

// officialSchema returns what a revision's schema says of a sample's kind, or nil if it has no such kind.
func officialSchema(t *testing.T, compiler *jsonschema.Compiler, official gjson.Result, s sample) *jsonschema.Schema {
	t.Helper()
	definitions := "definitions"
	if official.Get("$defs").Exists() {
		definitions = "$defs"
	}
	if !official.Get(definitions + "." + s.Definition).Exists() {
		return nil
	}
	ref := func(name string) map[string]any {
		return map[string]any{"$ref": "mcp.json#/" + definitions + "/" + name}
	}
	parts := []any{ref("JSONRPCMessage"), ref(s.Definition)}
	if s.Message["result"] != nil {
		parts[1] = map[string]any{"properties": map[string]any{"result": ref(s.Definition)}}
	} else if strings.HasSuffix(s.Definition, "Notification") {
		parts[0] = ref("JSONRPCNotification")
	}
	name := fmt.Sprintf("file:///%d.json", schemasMade.Add(1))
	if err := compiler.AddResource(name, map[string]any{"allOf": parts}); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile(name)
}

// otherKind reports that a mutation left something that is not the sample's kind of message, if it is one at all.
func otherKind(s sample, message gjson.Result) bool {
	code, _ := s.Message["error"].(map[string]any)
	switch {
	case s.Definition == "JSONRPCRequest":
		return !message.Get("id").Exists()
	case strings.HasSuffix(s.Definition, "Error") && message.Get("error.code").Value() != code["code"]:
		return true
	}
	return !mcp.IsResponse(message) && !message.Get("method").Exists()
}

func TestShapesAgreeWithTheOfficialSchemas(t *testing.T) {
	shared := os.Getenv("PASSMCP_SHARED_DIR")
	if shared == "" {
		t.Skip("PASSMCP_SHARED_DIR is not set, so the official schemas are not at hand")
	}
	for _, revision := range mcp.Revisions {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			official := gjson.ParseBytes(readFile(t, filepath.Join(shared, "schemas", "mcp", revision+".json")))
			// A format is only an annotation in the newer dialect. The checks of URIs are elsewhere.
			lenient := strings.ReplaceAll(official.Raw, `"format": "uri`, `"$comment": "uri`)
			compiler := jsonschema.NewCompiler()
			if err := compiler.AddResource("file:///mcp.json", gjson.Parse(lenient).Value()); err != nil {
				t.Fatal(err)
			}
			verdicts := map[bool]int{}
			for line := range bytes.Lines(readFile(t, "testdata/messages.ndjson")) {
				var s sample
				if err := json.Unmarshal(line, &s); err != nil {
					t.Fatal(err)
				}
				if schema := officialSchema(t, compiler, official, s); schema != nil {
					compare(t, revision, s, schema, verdicts)
				}
			}
			if t.Logf("%d valid and %d invalid messages", verdicts[true], verdicts[false]); verdicts[true] < 500 || verdicts[false] < 500 {
				t.Error("too few of one kind to show anything")
			}
		})
	}
}

// compare tries every single mutation of a sample, and a seeded set of double ones.
func compare(t *testing.T, revision string, s sample, schema *jsonschema.Schema, verdicts map[bool]int) {
	t.Helper()
	paths, random := mutablePaths(s.Message, nil), rand.New(rand.NewPCG(1, 2))
	messages := []any{s.Message}
	// Only the kinds of content that a revision lacks may be wrong as they stand.
	if err := schema.Validate(s.Message); err != nil && (s.Method != "tools/call" || revision >= mcp.Rev20250618) {
		t.Errorf("the sample of %s is not valid: %v", s.Definition, err)
	}
	for _, path := range paths {
		for _, replacement := range replacements {
			messages = append(messages, mutate(s.Message, path, replacement))
		}
	}
	for range 30 {
		once := messages[random.IntN(len(messages))]
		messages = append(messages, mutate(once, paths[random.IntN(len(paths))], replacements[random.IntN(len(replacements))]))
	}
	for _, message := range messages {
		raw, _ := json.Marshal(message)
		if otherKind(s, gjson.ParseBytes(raw)) {
			continue
		}
		faults, objection := shapeFaults(revision, s.Method, string(raw)), schema.Validate(message)
		// A tool with no inputSchema is left to the catalogue checks.
		if objection != nil && len(faults) == 0 && strings.Contains(objection.Error(), "inputSchema") {
			continue
		}
		if verdicts[objection == nil]++; (objection == nil) != (len(faults) == 0) {
			t.Errorf("%s\nwe find %v\nthe schema finds %v", raw, faults, objection)
			return
		}
	}
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	raw, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return raw
}

func TestShapeRulesBeyondTheSchemas(t *testing.T) {
	for _, c := range []struct{ name, raw, path string }{
		{"result and error", `{"jsonrpc":"2.0","id":1,"result":{"content":[]},"error":null}`, "error"},
		{"not UTF-8", `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"caf` + "\xe9" + `"}]}}`, "encoding"},
		{"URL-safe base64", `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"image","mimeType":"image/png","data":"a-_b"}]}}`, "result.content[].data"},
		{"the last of two keys", `{"jsonrpc":"2.0","id":1,"result":{"content":[],"content":null}}`, "result.content"},
		{"wrapped base64", `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"image","mimeType":"image/png","data":"AAAA\nAA==\n"}]}}`, ""},
		{"a task", `{"jsonrpc":"2.0","id":1,"result":{"task":{"taskId":"t","status":"working","createdAt":"c","lastUpdatedAt":"u","ttl":null}}}`, ""},
	} {
		var paths []string
		for _, fault := range shapeFaults(mcp.Rev20251125, "tools/call", c.raw) {
			paths = append(paths, fault.Path)
		}
		if got := strings.Join(paths, " "); got != c.path {
			t.Errorf("%s: faults at %q, want %q", c.name, got, c.path)
		}
	}
}

func TestOneFaultStandsForAllAtItsPath(t *testing.T) {
	raw := `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"a"}` + strings.Repeat(`,{"name":1}`, 5000) + `]}}`
	want := []record.ShapeFault{{Path: "result.tools[].name", Item: 1, Seen: "a number", Expected: "a string"}}
	if got := shapeFaults(mcp.Rev20251125, "tools/list", raw); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// schemasMade gives each schema a name of its own.
var schemasMade atomic.Int64
