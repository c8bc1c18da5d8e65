package probe

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/record"
)

// Bounds on the reading of skills' files. The checks report what went unread.
const (
	maxSkillReads    = 200
	maxSkillBytes    = 8 << 20
	skillReadsAtOnce = 4
)

// probeSkills lists the skills in each session that declares them, and reads their files in the newest.
func (r *run) probeSkills() error {
	read := false
	for _, c := range r.sessions {
		if !c.declares(mcp.Skills.Capability) {
			continue
		}
		skills, err := c.readList(mcp.Skills, record.ListSkills)
		if err != nil {
			return err
		}
		if !read {
			together(func() { c.getSkills(skills) }, func() { c.readSkillFiles(skills) })
			read = true
		}
	}
	return nil
}

func (c *client) getSkills(skills []gjson.Result) {
	unknown := request{label: record.GetUnknownSkill, method: "skills/get", params: object{"uri": "skill://passmcp-" + randomHex(4) + "/" + mcp.SkillManual}}
	if len(skills) > 0 {
		unknown.control = c.send(request{label: record.GetSkill, method: "skills/get", params: object{"uri": skills[0].Get("uri").String()}}).Event
	}
	if c.run.settings.Mode != settings.Scan {
		c.send(unknown)
	}
}

// readSkillFiles reads every SKILL.md before any supporting file.
func (c *client) readSkillFiles(skills []gjson.Result) {
	var (
		manuals, supporting []func()
		bytes               int64
	)
	for _, skill := range skills {
		manual := skill.Get("uri").Str
		if manual != "" {
			manuals = append(manuals, func() { c.readSkillFile(manual, manual) })
		}
		for _, file := range skill.Get("resources").Array() {
			uri, size := file.Get("uri").Str, max(file.Get("size").Int(), 0)
			if uri != "" && uri != manual && size <= maxSkillBytes-bytes {
				bytes, supporting = bytes+size, append(supporting, func() { c.readSkillFile(manual, uri) })
			}
		}
	}
	reads := slices.Concat(manuals, supporting)
	for batch := range slices.Chunk(reads[:min(len(reads), maxSkillReads)], skillReadsAtOnce) {
		together(batch...)
	}
}

func (c *client) readSkillFile(skill, uri string) {
	answer := c.send(request{label: record.ReadSkillFile, method: "resources/read", params: object{"uri": uri}})
	if answer.Label == record.ReadSkillFile && !answer.Failed(record.Halted) {
		record.SkillFileFact.Set(&answer.Facts, observe.SkillFile(skill, uri, answer.result()))
	}
}
