package launcher

import (
	"slices"
	"strings"
	"testing"
)

func TestAProgramIsNamedByItsScriptAndNeverByItsCode(t *testing.T) {
	for command, want := range map[string]string{
		"node /usr/lib/node_modules/npm/bin/npx-cli.js -y x": "npx",
		`C:\nodejs\NPX.CMD x`:                                "npx",
		"/usr/bin/python3.12 /srv/server.py --key k":         "server.py",
		"node -e secret":                                     "node",
		"sh -c secret":                                       "sh",
		"git clone secret":                                   "git",
		"":                                                   "",
	} {
		if got := Name(strings.Fields(command)); got != want {
			t.Errorf("%q is named %q, want %q", command, got, want)
		}
	}
}

func TestARelayIsFoundBehindShellsAndPrefixes(t *testing.T) {
	for _, c := range []struct {
		args []string
		want bool
	}{
		{[]string{"docker", "run", "-i", "image"}, true},
		{[]string{"env", "A=1", "podman", "exec", "-i", "box", "server"}, true},
		{[]string{"bash", "-lc", "cd /srv && exec docker compose run mcp"}, true},
		{[]string{"ssh", "host", "server"}, true},
		{[]string{"docker", "version"}, false},
		{[]string{"node", "server.js", "docker", "run"}, false},
	} {
		if got := slices.ContainsFunc(Commands(c.args), RunsElsewhere); got != c.want {
			t.Errorf("%q: got %v", c.args, got)
		}
	}
}

func TestOnlyADownloadWithNoExactVersionIsUnpinned(t *testing.T) {
	for command, want := range map[string]string{
		"npx -y @books/mcp /data":                        "@books/mcp",
		"npx shelf@latest":                               "shelf@latest",
		"npx shelf@^1.2.3":                               "shelf@^1.2.3",
		"npx --registry https://r.example shelf":         "shelf",
		"pnpm dlx shelf":                                 "shelf",
		"uvx -p 3.12 shelf":                              "shelf",
		"uvx --from git+https://g.example/s shelf":       "git+https://g.example/s",
		"docker run -i --rm -e KEY r.example:5000/shelf": "r.example:5000/shelf",
		"docker run -i shelf:latest":                     "shelf:latest",
		"npx -y @books/mcp@1.2.3":                        "",
		"npx -p shelf@1.2.3-rc.1 shelf":                  "",
		"npx --package=shelf@1.2.3 shelf":                "",
		"npx --no-install shelf":                         "",
		"npx ./shelf":                                    "",
		"uvx --from shelf==1.2 shelf":                    "",
		"docker run -i -v /a:/b shelf@sha256:00":         "",
		"docker exec -i box":                             "",
		"npm start":                                      "",
		"npx -y":                                         "",
	} {
		if got := Unpinned(strings.Fields(command)); got != want {
			t.Errorf("%q: got %q, want %q", command, got, want)
		}
	}
}
