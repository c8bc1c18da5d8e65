package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
)

func readAs(t *testing.T, name, text string) (*File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

// describe lists what a file says, each with its line.
func describe(file *File) string {
	targets, err := file.Targets(settings.Default())
	if err == nil {
		targets, err = target.Identify(targets)
	}
	if err != nil {
		return err.Error()
	}
	var said []string
	for _, s := range file.Settings {
		said = append(said, fmt.Sprint(s.Line, " --", s.Flag, s.Values))
	}
	for _, t := range targets {
		said = append(said, fmt.Sprint(t.Source.Line, " ", t.Name, " ", t.Endpoint()))
	}
	for _, s := range file.Suppressions {
		said = append(said, fmt.Sprint(s.Source.Line, " ", s.Check, " until ", s.Expires))
	}
	return strings.Join(said, "; ")
}

const sample = `# café
[[target]]
name = "crm"
url = " HTTPS://crm.example/mcp"
only = ["a"]

[settings]
user_agent = """
[[target]]"""
only = ["b", "c"]

[[target]]
command = ["node", "a.js"]

[[suppress]]
check = "net.hsts"
expires = 2027-01-31
`

func TestAConfigSaysTheSameHoweverItWasSaved(t *testing.T) {
	const want = "10 --only[b c]; 8 --user-agent[[[target]]]; 2 crm https://crm.example/mcp; 12 node-a.js node a.js; 15 net.hsts until 2027-01-31"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	windows, _ := charmap.Windows1252.NewEncoder().String(sample)
	for _, text := range []string{sample, "\uFEFF" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), utf16, windows} {
		if file, err := readAs(t, OwnName, text); err != nil || describe(file) != want {
			t.Errorf("%q: got %v, %v", text, file, err)
		}
	}
}

func TestOtherSpellingsKeepTheirLines(t *testing.T) {
	for text, want := range map[string]string{
		"settings.timeout = 5\ntarget = [\n{url = \"https://a.example\"},\n{url = \"https://b.example\"},\n]": "1 --timeout[5]; 3 a.example https://a.example; 4 b.example https://b.example",
		"[scan]\ntargets = [\n\"https://a.example\"]\ntls_probe = false\nmax_bytes = 9":                       "5 --max-message-bytes[9]; 4 --no-tls-probe[true]; 3 a.example https://a.example",
	} {
		if file, err := readAs(t, "config", text); err != nil || describe(file) != want {
			t.Errorf("%q: got %v, %v", text, file, err)
		}
	}
}

func TestAFaultNamesItsLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"[[target]]\nurl = \"https://a\"\nurll = 1":      `:3: unknown key "urll"; did you mean "url"?`,
		"version = 2\nnovelty = 1":                       "upgrade passmcp",
		"\n[[target]]":                                   ":2: a target needs either url or command",
		"[[target]]\nurl = 5":                            ":2: ",
		"[scan]\nfail-on = \"high\"":                     `:2: unknown key "fail-on"; did you mean "fail_on"?`,
		"[[target]]\nurl = \"https://a\"\nenv.A = \"b\"": ":1: env and dir are for a command",
	} {
		if _, err := readAs(t, "config", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
	file, _ := readAs(t, "config", "[[target]]\nname = \"a\"\nurl = \"https://a\"\n[[target]]\nname = \"A\"\nurl = \"https://b\"")
	if got := describe(file); !strings.Contains(got, `:4: the name "A" is used for two targets`) {
		t.Errorf("got %s", got)
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		file, err := parseOwn("f", text)
		if err != nil {
			return
		}
		targets, _ := file.Targets(settings.Default())
		for _, declared := range targets {
			if line := declared.Source.Line; line < 1 || line > 1+strings.Count(text, "\n") || declared.URL == nil && len(declared.Command) == 0 {
				t.Errorf("got %+v", declared)
			}
		}
	})
}
