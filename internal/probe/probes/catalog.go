package probes

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/message"
	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	// maxRelistedBytes keeps a second reading of the tools from using up the target's limit.
	maxRelistedBytes = 4 << 20
	// Bounds on the reading of skills' files. The checks report what went unread.
	maxSkillReads, maxSkillBytes = 200, 8 << 20
)

// RelistTools asks for the first page of the tools again, to see whether their order holds.
var RelistTools = declare(Probe{
	Label: "relist-tools", Phase: settings.Catalog,
	Requests: func(s Situation) []message.Request {
		bytes := 0
		for _, tool := range s.Lists[mcp.Tools] {
			bytes += len(tool.Raw)
		}
		if len(s.Lists[mcp.Tools]) < 2 || bytes > maxRelistedBytes {
			return nil
		}
		return []message.Request{{Method: mcp.Tools.Method}}
	},
	IfNone: notApplicable("the tools were listed only once"),
})

var (
	noSkills   = notApplicable("the server lists no skills")
	withSkills = Condition{func(s Situation) bool { return s.Declares(mcp.Skills.Capability) }, notApplicable("the server declares no skills")}
)

// ListSkills reads the list of the skills extension.
var ListSkills = declare(Probe{
	Label: record.ListSkills, Phase: settings.Catalog,
	When:     []Condition{withSkills},
	Requests: always(message.Request{Method: mcp.Skills.Method}),
	IfNone:   noSkills,
})

// GetSkill asks for the first skill's entry.
var GetSkill = declare(Probe{
	Label: "get-skill", Phase: settings.Catalog,
	When: []Condition{withSkills},
	Requests: func(s Situation) []message.Request {
		if skills := s.Lists[mcp.Skills]; len(skills) > 0 {
			return []message.Request{{Method: "skills/get", Params: message.Object{"uri": skills[0].Get("uri").String()}}}
		}
		return nil
	},
	IfNone: noSkills,
})

// GetUnknownSkill asks for a skill that does not exist.
var GetUnknownSkill = declare(Probe{
	Label: "get-unknown-skill", Phase: settings.Catalog,
	When: []Condition{withSkills, notScanning},
	Requests: one(func(s Situation) message.Request {
		return message.Request{Method: "skills/get", Params: message.Object{"uri": "skill://passmcp-" + s.TraceID[:8] + "/" + mcp.SkillManual}}
	}),
	IfNone: noSkills,
})

// ReadSkillFile reads the files that SkillFiles chooses.
var ReadSkillFile = declare(Probe{
	Label: "read-skill-file", Phase: settings.Catalog,
	When: []Condition{withSkills},
	Requests: func(s Situation) (requests []message.Request) {
		for _, file := range SkillFiles(s.Lists[mcp.Skills]) {
			requests = append(requests, message.Request{Method: "resources/read", Params: message.Object{"uri": file.URI}})
		}
		return requests
	},
	IfNone: noSkills,
})

// SkillFiles returns the files to read, with every SKILL.md before any supporting file.
func SkillFiles(skills []gjson.Result) []record.SkillFile {
	var (
		manuals, supporting []record.SkillFile
		bytes               int64
	)
	for _, skill := range skills {
		manual := skill.Get("uri").Str
		if manual != "" {
			manuals = append(manuals, record.SkillFile{Skill: manual, URI: manual})
		}
		for _, file := range skill.Get("resources").Array() {
			uri, size := file.Get("uri").Str, max(file.Get("size").Int(), 0)
			if uri != "" && uri != manual && size <= maxSkillBytes-bytes {
				bytes, supporting = bytes+size, append(supporting, record.SkillFile{Skill: manual, URI: uri})
			}
		}
	}
	files := slices.Concat(manuals, supporting)
	return files[:min(len(files), maxSkillReads)]
}
