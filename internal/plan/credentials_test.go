package plan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/internal/input/settings"
)

const oneServer = "https://mcp.example/mcp "

var secretVariables = map[string]string{"A": "first-secret", "B": "second-secret", "PAIR": "reader:third-secret"}

func planOf(mode settings.Mode, line string, env map[string]string) (*Plan, error) {
	return Parse(mode, strings.Fields(line), System{Getenv: func(name string) string { return env[name] }})
}

func TestEverySecretAndVariableOfATargetIsListed(t *testing.T) {
	config := filepath.Join(t.TempDir(), "passmcp.toml")
	text := "[[target]]\nurl = 'https://mcp.example/mcp'\nclient_id = 'robot'\nclient_secret_env = 'A'\nexpired_token_env = 'B'\n"
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string][3]string{
		oneServer + "--token-env A --wrong-audience-token-env B":                 {"bearer", "A B", "first-secret second-secret"},
		oneServer + "--basic-env PAIR --other-user-token-env A":                  {"basic", "A PAIR", "cmVhZGVyOnRoaXJkLXNlY3JldA== first-secret third-secret"},
		oneServer + "--client-id robot --client-secret-env A --param token=${B}": {"client-credentials", "A B", "first-secret second-secret"},
		oneServer + "--header X-API-Key:${A} --header X-Tenant:acme":             {"header", "A", "first-secret"},
		"--targets-file " + config:                                               {"client-credentials", "A B", "first-secret second-secret"},
	} {
		p, err := planOf(settings.Check, line, secretVariables)
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		sorted := func(list []string) string {
			return strings.Join(slices.Compact(slices.Sorted(slices.Values(list))), " ")
		}
		if only := p.Targets[0]; [3]string{only.Credentials.Mode(), sorted(only.Variables()), sorted(only.Secrets())} != want {
			t.Errorf("%s: %s, %q, %q", line, only.Credentials.Mode(), only.Variables(), only.Secrets())
		}
	}
}

func TestAFlagWinsOverAnAmbientCredential(t *testing.T) {
	env := map[string]string{"PASSMCP_TOKEN": "ambient", "PASSMCP_CLIENT_ID": "robot", "PASSMCP_CLIENT_SECRET": "ambient-secret", "PAIR": "a:b"}
	for flags, want := range map[string]string{
		"": "bearer", "--auth none": "none", "--auth client-credentials": "client-credentials", "--client-id other": "client-credentials", "--basic-env PAIR": "basic",
	} {
		if p, err := planOf(settings.Check, oneServer+flags, env); err != nil || p.Targets[0].Credentials.Mode() != want {
			t.Errorf("%q: error %v, want %s", flags, err, want)
		}
	}
}

func TestBadPostureAndCredentialFlagsAreRefused(t *testing.T) {
	for flags, want := range map[string]string{
		"--client-id robot": "has no secret", "--scope read": "no client", "--token-env A --basic-env PAIR": "keep one", "--basic-env A": "no colon",
		"--client-id robot --client-secret-env first-secret": "not its value", "--client-id robot --client-secret-env UNSET": "unset or empty",
		"--client-id robot --client-secret-env A --token-url token": "https://", "--auth bearer": "given are: none", "--auth magic": "passmcp login",
		"https://b.example/mcp --expired-token-env A": "--share-token", "https://b.example/mcp --register": "--share-token",
		"--enable ASM4": "no check or family", "--disable discovery.pmr": "discovery.prm", "--spec 2025": "2025-06-18", "--exposure private": "public",
		"--login oauth": "passmcp login", "--proxy u:first-secret@proxy": "takes a URL", "--ca-bundle plan.go": "no PEM certificate", "--output json": "--format json",
	} {
		if _, err := planOf(settings.Scan, oneServer+flags, secretVariables); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "first-secret") {
			t.Errorf("%s: got %v, want %q", flags, err, want)
		}
	}
}

func TestScanReadsItsFlagsAsMCPPostureDoes(t *testing.T) {
	p, err := planOf(settings.Scan, oneServer+"--concurrency 3 -f table -o a.txt --sarif b --markdown c --json d --enable scp,asm05 --disable net.tls", nil)
	if err != nil {
		t.Fatal(err)
	}
	posture := p.Targets[0].Settings.Posture
	if p.Parallel != 3 || len(p.Outputs) != 4 || strings.Join(posture.Enable, " ") != "MCPP-ASM05 MCPP-SCP01 MCPP-SCP02 MCPP-SCP04" || !slices.Equal(posture.Disable, []string{"net.tls"}) {
		t.Errorf("parallel %d, %d outputs, %+v", p.Parallel, len(p.Outputs), posture)
	}
}
