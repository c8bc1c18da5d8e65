package fakeserver

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/passmcp/passmcp-action/internal/mcp"
)

// WithSkill serves one skill by the skills extension. body follows the frontmatter of its SKILL.md, and files are
// its other files by path.
func WithSkill(name, body string, files map[string]string) Option {
	const description = "Explains how to put a returned book back."
	root := "skill://" + name + "/"
	texts := map[string]string{root + mcp.SkillManual: fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n%s", name, description, body)}
	for path, text := range files {
		texts[root+path] = text
	}
	entry := func() Object {
		var manifest []Object
		for _, uri := range slices.Sorted(maps.Keys(texts)) {
			manifest = append(manifest, Object{"uri": uri, "size": len(texts[uri]), "digest": fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(texts[uri])))})
		}
		return Object{"uri": root + mcp.SkillManual, "frontmatter": Object{"name": name, "description": description}, "resources": manifest}
	}
	serve := func(call *Call, next func() Reply) Reply {
		switch uri := call.Params.Get("uri").Str; {
		case call.Method == "skills/list":
			return Reply{Result: Object{"skills": []Object{entry()}}}
		case call.Method == "skills/get" && uri == root+mcp.SkillManual:
			return Reply{Result: Object{"skill": entry(), "resultType": "complete", "ttlMs": 0, "cacheScope": "private"}}
		case call.Method == "skills/get":
			return Refuse(mcp.InvalidParams, "unknown skill")
		case call.Method == "resources/read" && texts[uri] != "":
			return Reply{Result: Object{"contents": []Object{{"uri": uri, "mimeType": "text/markdown", "text": texts[uri]}}}}
		}
		return next()
	}
	return func(s *Server) {
		s.Capabilities = s.capabilities()
		s.Capabilities["extensions"] = Object{"io.modelcontextprotocol/skills": Object{}}
		s.Hooks = append(s.Hooks, serve)
	}
}
