package plan

import (
	"testing"

	"github.com/passmcp/passmcp-action/internal/input/settings"
)

// What users stored with a release must open in every later one. Add samples; never edit one.
func TestAStoredConfigPolicyAndReportOpen(t *testing.T) {
	const stored = "../../testdata/stored/"
	args := []string{"--config", stored + "config/passmcp-v1.toml", "--compare", stored + "report-v1"}
	p, err := Parse(settings.Check, args, System{Getenv: func(name string) string { return map[string]string{"CRM_TOKEN": "a", "FILES_API_KEY": "b"}[name] }})
	if err != nil {
		t.Fatal(err)
	}
	crm, g := p.Targets[0], p.Gate
	if len(p.Targets) != 2 || crm.Credentials.Token.Text != "a" || !crm.Settings.Posture.Public || string(crm.Settings.Calls.Arguments["get_account"]["id"]) != "1042" {
		t.Errorf("the first of %d targets is %+v", len(p.Targets), crm)
	}
	if g.FailOn.String() != "major" || *g.MinScore != 85 || *g.MaxFail != 0 || len(g.MustPass) != 1 || len(g.Suppressions) != 2 {
		t.Errorf("the gate is %+v", g)
	}
	if earlier := g.Base.Summary.Targets[0]; !earlier.Complete || earlier.Grade == "" || len(earlier.Report.Findings()) != 2 {
		t.Errorf("the earlier target is %+v", earlier)
	}
}
