package skills

import (
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/input/settings"
)

var _ = check.Declare(check.Check{
	ID: "catalog.skills.integrity", Phase: settings.Catalog, Aliases: []string{"MCPP-SKL04"},
	Title: "Skills' files are what their entries say",
	Basis: check.Must(section("integrity and verification", "integrity-and-verification")),
	Why:   "A user approves the entry and the model reads the file, so a client must refuse a skill in which they differ.",
	Fix:   "Compute each size, digest and the frontmatter from the bytes that resources/read serves.",
	Run: func(r *check.Report) {
		files, _ := check.SkillFiles(r.Evidence)
		read := map[[2]string]check.SkillFile{}
		for _, file := range files {
			read[[2]string{file.Skill, file.URI}] = file
		}
		check.Each(check.Skills, func(r *check.Report, skill check.Item) {
			if manual, ok := read[[2]string{skill.Key, skill.Key}]; ok {
				judgeManual(r, skill, manual)
			}
			unread := 0
			for _, listed := range manifest(skill) {
				if file, ok := read[[2]string{skill.Key, listed.Get("uri").Str}]; ok {
					judgeFile(r, file, listed)
				} else {
					unread++
				}
			}
			if unread > 0 {
				r.Skip(skill, "%d of its files went unread, since a run reads only so many", unread)
			}
		})(r)
	},
})

func judgeFile(r *check.Report, file check.SkillFile, listed gjson.Result) {
	switch size, digest := listed.Get("size"), listed.Get("digest").Str; {
	case file.Served == nil:
		r.Major(file, "reading %s got %s and no content", file.Path(), file.Read.Outcome())
	case size.Type == gjson.Number && size.Int() != int64(file.Served.Bytes):
		r.Major(file, "%s has %d bytes; its entry says %d", file.Path(), file.Served.Bytes, size.Int())
	case isDigest(digest) && digest != "sha256:"+file.Served.SHA256:
		r.Major(file, "%s has the digest sha256:%s; its entry says %s", file.Path(), file.Served.SHA256, digest)
	}
}

const maxFrontmatter = 64 << 10

func judgeManual(r *check.Report, skill check.Item, manual check.SkillFile) {
	if manual.Served == nil {
		judgeFile(r, manual, gjson.Result{})
		return
	}
	text := strings.ReplaceAll(strings.TrimPrefix(manual.Text, "\uFEFF"), "\r\n", "\n")
	rest, opens := strings.CutPrefix(text, "---")
	frontmatter, _, closes := strings.Cut(rest, "\n---")
	var document yaml.Node
	switch {
	case !opens || !closes || len(frontmatter) > maxFrontmatter || yaml.Unmarshal([]byte(frontmatter+"\n"), &document) != nil || len(document.Content) == 0:
		r.Major(manual, "%s does not start with YAML frontmatter that can be read", manual.Path())
	case !sameContent(document.Content[0], skill.Get("frontmatter")):
		r.Major(manual, "the frontmatter of %s is not the one in its entry", manual.Path())
	}
}

// sameContent is led by the JSON, so that YAML aliases cannot make it run long. It allows for parsers that type a
// scalar differently.
func sameContent(node *yaml.Node, value gjson.Result) bool {
	switch node.Kind {
	case yaml.AliasNode:
		return sameContent(node.Alias, value)
	case yaml.MappingNode:
		members := value.Map()
		for i := 0; i+1 < len(node.Content); i += 2 {
			if member, ok := members[node.Content[i].Value]; !ok || !sameContent(node.Content[i+1], member) {
				return false
			}
			delete(members, node.Content[i].Value)
		}
		return value.IsObject() && len(members) == 0
	case yaml.SequenceNode:
		items := value.Array()
		same := value.IsArray() && len(items) == len(node.Content)
		for i := 0; same && i < len(items); i++ {
			same = sameContent(node.Content[i], items[i])
		}
		return same
	}
	return sameScalar(node, value)
}

func sameScalar(node *yaml.Node, value gjson.Result) bool {
	switch value.Type {
	case gjson.String:
		return strings.TrimSpace(node.Value) == strings.TrimSpace(value.Str) || node.Tag == "!!timestamp" && strings.HasPrefix(value.Str, node.Value)
	case gjson.Number:
		var number float64
		return node.Decode(&number) == nil && number == value.Num
	case gjson.True, gjson.False:
		var truth bool
		return node.Decode(&truth) == nil && truth == value.Bool()
	}
	return value.Type == gjson.Null && node.Tag == "!!null"
}
