package skills_test

import (
	"fmt"
	"strings"
	"testing"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/runner/result"
)

const subject = "skill:skill://shelving/SKILL.md"

var (
	stateless = []ct.Setup{ct.StatelessHTTP}
	shelving  = bundling(map[string]string{"references/order.md": "Sort by author."})
)

func bundling(files map[string]string) fake.Option {
	return fake.WithSkill("shelving", "Find the shelf, then the place on it.", files)
}

// editing changes the entry wherever it is served.
func editing(edit func(entry fake.Object)) fake.Option {
	return fake.With(
		fake.EditResult("skills/list", func(result fake.Object) { edit(result["skills"].([]fake.Object)[0]) }),
		fake.EditResult("skills/get", func(result fake.Object) { edit(result["skill"].(fake.Object)) }),
		shelving,
	)
}

func editingFile(member string, value any) fake.Option {
	return editing(func(entry fake.Object) { entry["resources"].([]fake.Object)[1][member] = value })
}

// written serves a dynamic skill with this frontmatter in its file and this JSON of it in its entry.
func written(yaml, json string) fake.Option {
	return fake.With(
		fake.When(func(call *fake.Call) bool {
			return call.Method == "resources/read" && strings.HasSuffix(call.Params.Get("uri").Str, "SKILL.md")
		},
			fake.Always(fake.Reply{Result: fake.Object{"contents": []fake.Object{{"uri": "skill://shelving/SKILL.md", "text": "---\n" + yaml + "\n---\nShelve it."}}}})),
		editing(func(entry fake.Object) { entry["frontmatter"], entry["resources"] = fake.JSON(json), "dynamic" }),
	)
}

func bad(id, name, want, detail string, option fake.Option, also ...string) ct.Case {
	return ct.Case{ID: "catalog.skills." + id, Name: name, Want: want, Detail: detail, Bad: option, Good: shelving, Also: also, On: stateless}
}

const (
	integrity = "catalog.skills.integrity"
	dynamic   = "catalog.skills.dynamic"
)

var _ = ct.Add(
	ct.Case{
		ID: "catalog.skills.capability", Want: "minor", Good: shelving, On: []ct.Setup{ct.DualHTTP, ct.StatelessStdio},
		Bad: fake.With(func(s *fake.Server) { s.Resources = nil }, shelving),
	},
	bad("methods", "no list", "minor", "skills/list got", fake.With(fake.On("skills/list", fake.Always(fake.Refuse(mcp.MethodNotFound, "no"))), shelving)),
	bad("methods", "no get", "minor", "unknown method", fake.With(fake.On("skills/get", fake.Always(fake.Refuse(mcp.MethodNotFound, "no"))), shelving)),
	bad("methods", "wrong code", "warn", "-32602", fake.With(fake.InsteadOfError("skills/get", fake.Refuse(mcp.InternalError, "no")), shelving)),
	bad("entries", "name", "minor", "Shelving", editing(func(e fake.Object) { e["frontmatter"].(fake.Object)["name"] = "Shelving" }), integrity),
	bad("entries", "folder", "minor", "the same", editing(func(e fake.Object) { e["frontmatter"].(fake.Object)["name"] = "other" }), integrity),
	bad("entries", "no files", "minor", "neither", editing(func(e fake.Object) { delete(e, "resources") })),
	bad("entries", "outside", "minor", "outside", editingFile("uri", "skill://shelving/../keys.md"), integrity),
	bad("entries", "digest", "minor", "hex digits", editingFile("digest", "sha256:ABC")),
	bad("entries", "hints", "minor", "lacks ttlMs", fake.With(fake.EditResult("skills/get", func(r fake.Object) { delete(r, "ttlMs") }), shelving)),
	bad("integrity", "digest", "major", "references/order.md has the digest", editingFile("digest", "sha256:"+strings.Repeat("0", 64))),
	bad("integrity", "size", "major", "says 3", editingFile("size", 3)),
	bad("integrity", "unreadable", "major", "no content", editingFile("uri", "skill://shelving/gone.md")),
	bad("integrity", "frontmatter", "major", "not the one",
		written("name: shelving\ndescription: Shelves.\nallowed-tools: Bash", `{"name": "shelving", "description": "Shelves."}`), dynamic),
	bad("dynamic", "", "warn", "dynamic", written(
		"name: shelving\ndescription: >\n  Shelves\n  books.\nmetadata: {version: 2.0, since: 2026-01-05, tags: [a], draft: no, owner: ~}",
		`{"name": "shelving", "description": "Shelves books.\n", "metadata": {"version": 2, "since": "2026-01-05T00:00:00.000Z", "tags": ["a"], "draft": false, "owner": null}}`)),
	bad("size", "", "warn", "16777216", editingFile("size", 17<<20)),
	bad("privileges", "", "minor", "allowed-tools",
		written("name: shelving\ndescription: Shelves.\nallowed-tools: Bash", `{"name": "shelving", "description": "Shelves.", "allowed-tools": "Bash"}`), dynamic),
	ct.Case{
		ID: "catalog.skills.code", Want: "warn", Subject: subject, Detail: "sort.exe", On: stateless,
		Bad: bundling(map[string]string{"bin/sort.exe": "MZ"}), Good: bundling(map[string]string{"scripts/sort.py": "print(1)"}),
	},
)

func TestFilesPastTheBoundAreReportedAsUnread(t *testing.T) {
	files := map[string]string{}
	for i := range 210 {
		files[fmt.Sprintf("notes/%d.txt", i)] = "A note."
	}
	got := ct.Of(ct.Start(t, ct.StatelessHTTP, bundling(files)).Report(), integrity)[0]
	if got.Status != result.Skip || got.NotApplicable || !strings.Contains(got.Detail, "11 of its files") {
		t.Errorf("got %+v, want a skip", got)
	}
}
