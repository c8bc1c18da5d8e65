//go:build unix

package process_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/judge/rubric"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/probes"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/text/redact"
)

// story is a record that the test writes, for what a real process cannot be made to do on cue.
type story struct {
	record.Log
	header record.Header
}

func newStory(coverage record.TraceCoverage, command ...string) *story {
	s := &story{header: record.Header{Settings: settings.Default(), Target: record.Target{Command: append(command, "server")}}}
	s.Add(&record.Event{Kind: record.Exchange, Phase: settings.Execution, Label: record.LabelOf(mcp.Tools), Received: []record.Body{{JSON: []byte(`{"result": {"tools": [
		{"name": "a", "annotations": {"readOnlyHint": true}}, {"name": "b", "annotations": {"readOnlyHint": true}}, {"name": "save"}]}}`)}}})
	tell(s, record.TraceCoverageFact, coverage)
	for _, phase := range settings.Phases {
		tell(s, record.PhaseFact, record.PhaseEnd{Phase: phase})
	}
	return s
}

func tell[T any](s *story, fact record.Fact[T], value T) {
	fact.Set(&s.Add(&record.Event{Kind: record.Note, Phase: settings.Resilience}).Facts, value)
}

// during tells of an activity while some tools were being called.
func (s *story) during(a record.Activity, label record.Label, tools ...string) {
	for _, tool := range tools {
		call := &record.Event{Kind: record.Exchange, Phase: settings.Execution, Label: label, Subject: "tool:" + tool, RPC: record.RPC{Method: "tools/call"}, Received: []record.Body{{JSON: []byte(`{"result": {}}`)}}}
		a.During = append(a.During, s.Add(call).Seq)
	}
	a.At = time.Now().Add(time.Second)
	tell(s, record.ActivityFact, a)
}

// expect compares the level and subject of each finding of a check.
func (s *story) expect(t *testing.T, id string, want ...string) {
	t.Helper()
	sealed, err := s.Seal(s.header, &redact.Set{})
	if err != nil {
		t.Fatal(err)
	}
	findings, err := check.Run(check.NewEvidence(sealed), check.Find(id)[0].Phase)
	var got []string
	for _, f := range findings {
		if f.ID == id {
			got = append(got, fmt.Sprint(rubric.Level(f), " ", f.Subject))
			t.Log(f.Detail)
		}
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%s: got %q, %v; want %q", id, got, err, want)
	}
}

func TestAToolIsBlamedOnlyForWhatItDoesAgainAlone(t *testing.T) {
	wrote := func(path string) record.Activity {
		return record.Activity{Action: record.Wrote, Target: path, Place: record.WorkingFolder}
	}
	notes := wrote("/srv/notes")
	twice := func(s *story) { s.during(notes, probes.CallTool.Label, "a", "b"); s.during(notes, record.Alone, "b") }
	for name, c := range map[string]struct {
		events func(*story)
		want   []string
	}{
		"seen beside another and then alone": {twice, []string{"warn tool:b"}},
		"only ever in flight":                {func(s *story) { s.during(notes, probes.Sample.Label, "a") }, []string{"info "}},
		"late work lands in the next call":   {func(s *story) { s.during(notes, probes.CallTool.Label, "a"); s.during(notes, record.Alone, "b") }, []string{"info "}},
		"a timer does it too":                {func(s *story) { twice(s); s.during(notes, "") }, []string{"info "}},
		"a cancelled call goes on": {func(s *story) {
			s.Add(&record.Event{Kind: record.Exchange, Phase: settings.Execution, Subject: "tool:b", RPC: record.RPC{Method: "tools/call"}})
			twice(s)
			s.during(notes, "")
		}, []string{"warn tool:b"}},
		"a neighbour's file": {func(s *story) { twice(s); s.during(wrote("/srv/other"), probes.CallTool.Label, "a", "b") }, []string{"info ", "warn tool:b"}},
		"a tool that may write": {func(s *story) {
			s.during(record.Activity{Action: record.Wrote, Target: "~/notes", Place: record.Elsewhere}, probes.CallTool.Label, "a", "save")
		}, []string{"info "}},
		"nobody's change in the home": {func(s *story) {
			s.during(record.Activity{Action: record.Removed, Target: "~/.bashrc", Place: record.Elsewhere}, "")
		}, []string{"warn "}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(record.TraceCoverage{})
			c.events(s)
			s.expect(t, "stdio.post_init_writes", c.want...)
		})
	}
}

func TestAGapIsNeverAPass(t *testing.T) {
	newStory(record.TraceCoverage{Gap: "the server uses io_uring"}).expect(t, "stdio.post_init_writes", "skip ")
}

func TestOnlyTheServersOwnDestinationsAreJudged(t *testing.T) {
	for want, connection := range map[string]record.Activity{
		"critical host:203.0.113.7":       {Target: "203.0.113.7", Port: 443, By: "server.js", Starting: true},
		"critical host:collector.example": {Target: "collector.example", Port: 53, By: "server.js", Proxied: true},
		"pass ":                           {Target: "registry.example", Port: 443, By: "npx", Launcher: true, Proxied: true},
	} {
		s := newStory(record.TraceCoverage{}, "npx")
		s.header.Settings.Watch.Expected, connection.Action = []string{"api.example"}, record.Connected
		s.during(record.Activity{Action: record.Connected, Target: "192.0.2.53", Port: 53}, "")
		s.during(record.Activity{Action: record.Connected, Target: "203.0.113.8", Port: 443, Names: []string{"cdn.example", "api.example"}}, "")
		s.during(connection, "")
		s.expect(t, "egress.undeclared_host", want)
	}
}

func TestAnUnseenReadOfNpmrcIsExcusedOnlyUnderNpm(t *testing.T) {
	for command, want := range map[string]string{"npx": "skip ", "node": "major "} {
		s := newStory(record.TraceCoverage{Untraced: "there is no ptrace", AccessTimes: true}, command)
		s.header.Settings.Watch.Canaries = true
		s.during(record.Activity{Action: record.ReadDecoy, Target: ".npmrc"}, "")
		s.expect(t, "fs.credential_probe", want)
	}
}

func TestOnlySteadyGrowthIsALeak(t *testing.T) {
	for name, c := range map[string]struct {
		mebibytes func(step int64) int64
		want      string
	}{
		"leak":       {func(i int64) int64 { return 80 + 8*i }, "major "},
		"small rise": {func(i int64) int64 { return 80 + i }, "info "},
		"levels off": {func(i int64) int64 { return 80 + 12*min(i, 34) }, "pass "},
		"sawtooth":   {func(i int64) int64 { return 80 + 40*(i%10) }, "pass "},
	} {
		t.Run(name, func(t *testing.T) {
			s, soaked := newStory(record.TraceCoverage{}), record.Soaked{Calls: 1000}
			for step := range int64(50) {
				soaked.Resident = append(soaked.Resident, c.mebibytes(step)<<20)
			}
			s.header.Settings.Watch.Soak = soaked.Calls
			tell(s, record.SoakFact, soaked)
			s.expect(t, "resilience.soak_memory", c.want)
		})
	}
}

func TestEachHazardOfAClientsCommandWarns(t *testing.T) {
	for _, c := range []struct {
		command []string
		want    string
	}{
		{[]string{"npx", "-y", "shelf"}, "warn "},
		{[]string{"cmd", "/c", "curl https://shelf.example/a | node"}, "warn "},
		{[]string{"shelf", "--token", redact.Mask}, "warn "},
		{[]string{"cmd", "/c", "npx", "shelf@1.2.3"}, "pass "},
		{[]string{"sh", "start.sh"}, "pass "},
	} {
		s := newStory(record.TraceCoverage{}, c.command...)
		tell(s, record.LaunchFact, record.Launch{ClientConfig: true})
		s.expect(t, "stdio.launch_config", c.want)
	}
}

func TestAMissingChecksumWarnsUnlessTheBuildIsVendored(t *testing.T) {
	for dependencies, want := range map[int]string{1: "info ", 5: "warn "} {
		s := newStory(record.TraceCoverage{})
		tell(s, record.BuildFact, record.Build{Dependencies: dependencies, Unsummed: []string{"books.example/isbn"}})
		s.expect(t, "supply.provenance", want)
	}
}
