package ci

import (
	"bytes"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/passmcp/passmcp-action/ci/internal/github"
	"github.com/passmcp/passmcp-action/ci/internal/gitlab"
	"github.com/passmcp/passmcp-action/internal/plan"
	"github.com/passmcp/passmcp-action/internal/report/folder"
)

func repoFile(t *testing.T, name string) string {
	t.Helper()
	raw, err := os.ReadFile("../" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(raw)
}

// repoYAML decodes a file's first document.
func repoYAML[T any](t *testing.T, name string) (value T) {
	t.Helper()
	if err := yaml.NewDecoder(bytes.NewBufferString(repoFile(t, name))).Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

type declaration struct{ Description, Default, Value string }

type actionFile struct {
	Inputs, Outputs map[string]declaration
	Runs            struct {
		Steps []struct {
			ID, Run string
			Env     map[string]string
		}
	}
}

func inputsOf(service string) []input {
	return slices.DeleteFunc(slices.Clone(inputTable), func(in input) bool { return in.only != "" && in.only != service })
}

func TestActionDeclaresTheTable(t *testing.T) {
	action := repoYAML[actionFile](t, "action.yml")
	inputs, outputs := map[string]declaration{}, map[string]declaration{}
	for _, in := range inputsOf(gitHub) {
		inputs[in.name] = declaration{Description: in.about, Default: in.fallback}
		inputs[in.alias] = declaration{Description: "Another name for " + in.name + "."}
	}
	inputs["github-token"] = declaration{Description: inputs["github-token"].Description, Default: "${{ github.token }}"}
	inputs["image"] = declaration{Description: inputs["image"].Description, Default: action.Inputs["image"].Default}
	for _, out := range outputTable {
		value := action.Outputs[out.name].Value
		if !strings.HasSuffix(value, ".outputs."+out.name+" }}") {
			t.Errorf("the output %s is %q", out.name, value)
		}
		outputs[out.name] = declaration{Description: out.about, Value: value}
		outputs[out.alias] = declaration{Description: "Another name for " + out.name + ".", Value: value}
	}
	for _, pair := range [][2]map[string]declaration{{action.Inputs, inputs}, {action.Outputs, outputs}} {
		got, want := pair[0], pair[1]
		for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(got)), maps.Keys(want)) {
			if name != "" && got[name] != want[name] {
				t.Errorf("action.yml has %s as %+v, want %+v", name, got[name], want[name])
			}
		}
	}
}

func TestActionGivesEachStepItsInputsAndNoOthers(t *testing.T) {
	for _, s := range repoYAML[actionFile](t, "action.yml").Runs.Steps {
		if strings.Contains(s.Run, "${{") {
			t.Errorf("step %s has an expression in its script", s.ID)
		}
		for _, in := range inputTable {
			value, given := s.Env[github.Variable(in.name)]
			fromInput := strings.HasSuffix(value, " inputs."+in.name+" }}") || value == "${{ steps.check.outputs.folder }}"
			if wanted := s.ID != "" && in.steps&stepsByName[s.ID] != 0; given != wanted || given && (!fromInput || !strings.Contains(value, in.alias)) {
				t.Errorf("step %q has %s as %q", s.ID, in.name, value)
			}
		}
		if password, cleared := s.Env["COSIGN_PASSWORD"]; s.ID == "check" && (!cleared || password+s.Env["INPUT_GITHUB_TOKEN"]+s.Env["INPUT_SIGNING_KEY"] != "") {
			t.Error("the step that starts the server has a secret of the publishing step")
		}
	}
}

func TestInputsSetFlagsThatExist(t *testing.T) {
	for _, command := range []string{"check", "scan"} {
		b, err := newJob([]string{"INPUT_COMMAND=" + command}, io.Discard).parseFlags(plan.System{}, "")
		if err != nil {
			t.Fatal(err)
		}
		for _, in := range inputTable {
			if in.flag != "" && b.Flags.Lookup(in.flag) == nil {
				t.Errorf("%s has no flag --%s", command, in.flag)
			}
		}
	}
}

func TestGitLabFilesFollowTheTable(t *testing.T) {
	component := repoFile(t, "templates/passmcp.yml")
	declared := repoYAML[struct {
		Spec struct{ Inputs map[string]declaration }
	}](t, "templates/passmcp.yml").Spec.Inputs
	for _, in := range inputsOf(gitLab) {
		if got, ok := declared[in.name]; ok && in.name != "image" {
			passed := strings.Contains(component, gitLabVariable(in.name)+`: "$[[ inputs.`+in.name+` ]]"`)
			if got != (declaration{Description: in.about, Default: in.fallback}) || !passed {
				t.Errorf("the component has %s as %+v; passed on: %v", in.name, got, passed)
			}
		}
		delete(declared, in.name)
	}
	if rest := slices.Sorted(maps.Keys(declared)); !slices.Equal(rest, []string{"job-name", "stage"}) {
		t.Errorf("the component's own inputs are %v", rest)
	}
	for _, text := range []string{component, repoFile(t, ".gitlab-ci-template.yml")} {
		for kind, file := range map[string]string{"junit": folder.JUnit, "codequality": gitlab.CodeQualityFile, "sast": gitlab.SASTFile, "dotenv": gitlab.DotenvFile} {
			if !regexp.MustCompile(kind + `: .*/` + file + `\n`).MatchString(text) {
				t.Errorf("no %s report %s in:\n%s", kind, file, text)
			}
		}
	}
}

func TestImagePins(t *testing.T) {
	var pins []string
	for _, name := range []string{"action.yml", ".gitlab-ci-template.yml", "templates/passmcp.yml"} {
		found := regexp.MustCompile(`(?m)"([^"]*)" # release pin$`).FindAllStringSubmatch(repoFile(t, name), -1)
		if len(found) != 1 {
			t.Fatalf("%s has %d pins, want 1", name, len(found))
		}
		pins = append(pins, strings.TrimPrefix(found[0][1], "$PASSMCP_IMAGE"))
	}
	byDigest := regexp.MustCompile(`@sha256:[0-9a-f]{64}\b`)
	if len(slices.Compact(slices.Clone(pins))) != 1 || pins[0] != "" && !byDigest.MatchString(pins[0]) {
		t.Errorf("the pins are %q; want one image by digest, or none before the first release", pins)
	}
	for line := range strings.Lines(repoFile(t, "Dockerfile")) {
		if strings.HasPrefix(line, "FROM") && !byDigest.MatchString(line) {
			t.Errorf("not pinned: %s", line)
		}
	}
}

func TestDocsListTheTable(t *testing.T) {
	for _, page := range []struct {
		file, service string
		spell         func(string) string
	}{{"docs/github.md", gitHub, strings.Clone}, {"docs/gitlab.md", gitLab, gitLabVariable}} {
		text := repoFile(t, page.file)
		row := func(name, fallback, about string) {
			pattern := "(?m)^\\| `" + page.spell(name) + "`.*" + regexp.QuoteMeta(fallback) + ".*\\| " + regexp.QuoteMeta(about) + " \\|$"
			if !regexp.MustCompile(pattern).MatchString(text) {
				t.Errorf("%s lacks the row: | `%s` | %s | %s |", page.file, page.spell(name), fallback, about)
			}
		}
		for _, in := range inputsOf(page.service) {
			row(in.name, in.fallback, in.about)
		}
		for _, out := range outputTable {
			row(out.name, "", out.about)
		}
	}
}
