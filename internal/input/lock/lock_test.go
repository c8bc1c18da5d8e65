package lock

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/textfile"
)

const stored = "../../../testdata/stored/locks/"

func written(t *testing.T, f *File) string {
	t.Helper()
	var out strings.Builder
	if err := f.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestStoredLocksOpen(t *testing.T) {
	for name, want := range map[string]struct{ format, subject string }{
		"passmcp.lock.json":        {"", "instructions"},
		"passmcp-baseline.json":    {settings.PassmcpBaseline, "tool:find_book"},
		"mcp-posture-v1.lock.json": {settings.PostureLock1, "prompt:recommend"},
		"mcp-posture-v2.lock.json": {settings.PostureLock2, "skill:skill://shelving/SKILL.md"},
	} {
		file, err := Read(stored + name)
		if err != nil {
			t.Fatal(err)
		}
		key, _ := file.Find(Identity{Name: "localhost-mcp", Endpoint: "http://localhost:4000/mcp"})
		if entry := file.Targets[key]; entry.ImportedFrom != want.format || entry.Items[want.subject] == nil {
			t.Errorf("%s gives %+v", name, file)
		}
		if text, _ := textfile.Read(stored + name); want.format == "" && written(t, file) != text {
			t.Errorf("%s is written back as %s", name, written(t, file))
		}
	}
}

func TestDamageIsNamedWithItsLine(t *testing.T) {
	const head = "{\n\"format\": \"passmcp-lock\",\n"
	for text, want := range map[string]string{
		"":                     "lock:1: the lock is damaged",
		head + "<<<<<<< HEAD":  "lock:3: the lock is damaged: invalid character '<'",
		head + `"version": 1,`: "lock:3: the lock is damaged: unexpected end",
		head + `"version": 2}`: "lock:3: the lock has version 2",
		head + `"version": 1}`: "it has no targets",
		head + "\"version\": 1,\n\"targets\": []}":                                      "lock:4: the lock is damaged: targets cannot be a JSON array",
		head + "\"version\": 1,\n\"targets\": {\"a\": {\n\"itmes\": {}}}}":              `lock:5: the lock is damaged: it has the unknown member "itmes"`,
		head + "\"version\": 1,\n\"targets\": {\"a\": {}}}":                             `lock:4: the lock is damaged: the target "a" has no items`,
		head + "\"version\": 1,\n\"targets\": {\"a\": {\"items\": {\n\"tool:x\": 1}}}}": `lock:5: the lock is damaged: "tool:x" is not`,
		`{"generator": "mcp-posture 2", "version": 3, "targets": {}}`:                   "reads up to 2",
		`{"generator": "x", "version": 1, "targets": {"u": {"tool:x": {"hash": ""}}}}`:  `"tool:x" is not`,
		`{"name": "my-package", "version": "1.0.0"}`:                                    "not a lock",
	} {
		if _, err := (source{"lock", text}).parse(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func pin(id Identity, server string, subjects ...string) *Pin {
	items := map[string]json.RawMessage{}
	for _, subject := range subjects {
		items[subject] = json.RawMessage(`{}`)
	}
	return &Pin{id, server, settings.Pinned{Items: items}}
}

func local(port string) Identity {
	return Identity{Name: "localhost-mcp", Endpoint: "http://127.0.0.1:" + port + "/mcp", Alone: true}
}

func TestAServerThatMovesKeepsItsEntry(t *testing.T) {
	for _, named := range []bool{false, true} {
		file, first, second := New(), local("1"), local("2")
		first.Named, second.Named = named, named
		file.Put(pin(first, "shelf", "tool:a"))
		before := written(t, file)
		if file.Put(pin(second, "shelf", "tool:a")); written(t, file) != before {
			t.Errorf("the lock became %s", written(t, file))
		}
	}
}

func TestPinningOneServerKeepsTheOthers(t *testing.T) {
	file, err := Read(stored + "mcp-posture-v1.lock.json")
	if err != nil {
		t.Fatal(err)
	}
	file.Put(pin(Identity{Name: "crm", Endpoint: "https://crm.example/mcp", Named: true, Alone: true}, "crm", "tool:c"))
	file.Put(pin(local("1"), "films", "tool:f"))
	file.Put(pin(local("2"), "music", "tool:m"))
	file.Put(pin(local("2"), "music", "tool:n"))
	reread, err := source{"lock", written(t, file)}.parse()
	if err != nil || len(reread.Targets) != 4 {
		t.Fatalf("%v in %s", err, written(t, file))
	}
	for port, subject := range map[string]string{"1": "tool:f", "2": "tool:n", "3000": "tool:find_book"} {
		if key, _ := reread.Find(local(port)); reread.Targets[key].Items[subject] == nil {
			t.Errorf("port %s finds %q", port, key)
		}
	}
}

func TestANamedTargetIsFoundByNameAlone(t *testing.T) {
	file := New()
	file.Put(pin(Identity{Name: "crm", Endpoint: "https://a.example/mcp", Named: true}, "crm"))
	_, moved := file.Find(Identity{Name: "crm", Endpoint: "https://b.example/mcp", Named: true})
	_, other := file.Find(Identity{Name: "billing", Endpoint: "https://a.example/mcp", Named: true, Alone: true})
	if !moved || other || !slices.Equal(file.Keys(), []string{"crm"}) {
		t.Errorf("found under its name: %v, and under another: %v", moved, other)
	}
}

func TestInvisibleCharactersAreWrittenAsEscapes(t *testing.T) {
	file, hidden := New(), pin(local("1"), "shelf")
	hidden.Items["instructions"] = json.RawMessage("\"é<\u200b\U000E0041\uFE0F\"")
	if file.Put(hidden); !strings.Contains(written(t, file), `"é<\u200b\udb40\udc41\ufe0f"`) {
		t.Errorf("got %s", written(t, file))
	}
}
