package harness

import (
	"path/filepath"
	"slices"
	"testing"
)

// CustomerData is in every result of the servers in ../servers.
const CustomerData = "customer-record-7f3a91"

// notionToken is what the Notion server is started with over HTTP.
const notionToken = "e2e-notion-6b0e2f7c41d9a853"

// Server is a real server on one transport.
type Server struct {
	// Name is the implementation and the transport, as in "python/sse".
	Name string
	// ListOnly says that its tools reach the network, so that it may only be scanned.
	ListOnly bool
	// Token is the bearer token that it requires.
	Token string

	// path is the endpoint's, and empty on stdio, where command gets no port.
	path    string
	command func(t testing.TB, port string) Command
}

// Started is a server that is ready to be checked: it listens at URL, or else passmcp starts Command.
type Started struct {
	URL     string
	Command []string
}

// Args returns the arguments that name the server to passmcp. They must come last.
func (s Started) Args() []string {
	if s.URL != "" {
		return []string{s.URL}
	}
	return append([]string{"--stdio", "--"}, s.Command...)
}

// Start makes the server ready for the rest of the test.
func (s Server) Start(t testing.TB) Started {
	t.Helper()
	if s.path == "" {
		command := s.command(t, "")
		if len(command.Env) > 0 {
			return Started{Command: slices.Concat([]string{"env"}, command.Env, command.Args)}
		}
		return Started{Command: command.Args}
	}
	port := FreePort(t)
	s.command(t, port).Serve(t, port)
	return Started{URL: "http://127.0.0.1:" + port + s.path}
}

// Real starts the one of Servers that has this name.
func Real(t testing.TB, name string) Started {
	t.Helper()
	i := slices.IndexFunc(Servers, func(s Server) bool { return s.Name == name })
	if i < 0 {
		t.Fatalf("no real server is named %q", name)
	}
	return Servers[i].Start(t)
}

// Servers lists every real server, on each transport that it offers.
var Servers = []Server{
	{Name: "everything/stdio", command: npm("mcp-server-everything", "stdio")},
	{Name: "everything/http", path: "/mcp", command: npm("mcp-server-everything", "streamableHttp")},
	{Name: "everything/sse", path: "/sse", command: npm("mcp-server-everything", "sse")},
	{Name: "memory/stdio", command: memory},
	{Name: "filesystem/stdio", command: filesystem},
	{Name: "sequential-thinking/stdio", command: npm("mcp-server-sequential-thinking")},
	{Name: "github/stdio", command: npm("mcp-server-github"), ListOnly: true},
	{Name: "playwright/stdio", command: npm("playwright-mcp", "--headless", "--isolated"), ListOnly: true},
	{Name: "playwright/http", path: "/mcp", command: playwright, ListOnly: true},
	{Name: "playwright/sse", path: "/sse", command: playwright, ListOnly: true},
	{Name: "context7/stdio", command: npm("context7-mcp"), ListOnly: true},
	{Name: "context7/http", path: "/mcp", command: context7, ListOnly: true},
	{Name: "notion/stdio", command: npm("notion-mcp-server"), ListOnly: true},
	{
		Name: "notion/http", path: "/mcp", ListOnly: true, Token: notionToken,
		command: withPort(npm("notion-mcp-server", "--transport", "http", "--auth-token", notionToken)),
	},
	{Name: "typescript-1/stdio", command: typescript1},
	{Name: "typescript-1/http", path: "/mcp", command: withPort(typescript1)},
	{Name: "typescript/stdio", command: typescript()},
	{Name: "typescript/http", path: "/mcp", command: withPort(typescript())},
	{Name: "typescript-2026/stdio", command: typescript("--stateless-only")},
	{Name: "typescript-2026/http", path: "/mcp", command: withPort(typescript("--stateless-only"))},
	{Name: "typescript-unguarded/http", path: "/mcp", command: withPort(typescript("--stateless-only", "--unguarded"))},
	{Name: "python/stdio", command: python("mcp")},
	{Name: "python/http", path: "/mcp", command: withPort(python("mcp", "--transport", "streamable-http"))},
	{Name: "python/sse", path: "/sse", command: withPort(python("mcp", "--transport", "sse"))},
	{Name: "fastmcp/stdio", command: python("fastmcp")},
	{Name: "fastmcp/http", path: "/mcp", command: withPort(python("fastmcp", "--transport", "streamable-http"))},
	{Name: "fastmcp/sse", path: "/sse", command: withPort(python("fastmcp", "--transport", "sse"))},
	{Name: "gosdk/stdio", command: built("gosdk")},
	{Name: "gosdk/http", path: "/mcp", command: built("gosdk")},
	{Name: "gosdk-stateless/http", path: "/mcp", command: built("gosdk", "-stateless")},
	{Name: "gosdk/sse", path: "/mcp", command: built("gosdk", "-sse")},
	{Name: "mcpgo/stdio", command: built("mcpgo")},
	{Name: "mcpgo/http", path: "/mcp", command: built("mcpgo")},
	{Name: "mcpgo/sse", path: "/sse", command: built("mcpgo", "-sse")},
}

type starter = func(t testing.TB, port string) Command

func npm(program string, args ...string) starter {
	return func(t testing.TB, port string) Command {
		t.Helper()
		command := Command{Args: append([]string{NodeBinary(t, program)}, args...)}
		if port != "" {
			command.Env = []string{"PORT=" + port}
		}
		return command
	}
}

func withPort(start starter) starter {
	return func(t testing.TB, port string) Command {
		t.Helper()
		return Command{Args: append(start(t, "").Args, "--port", port)}
	}
}

func memory(t testing.TB, _ string) Command {
	t.Helper()
	return Command{Args: []string{NodeBinary(t, "mcp-server-memory")}, Env: []string{"MEMORY_FILE_PATH=" + filepath.Join(t.TempDir(), "memory.jsonl")}}
}

func filesystem(t testing.TB, _ string) Command {
	t.Helper()
	return Command{Args: []string{NodeBinary(t, "mcp-server-filesystem"), t.TempDir()}}
}

// context7 names its public address as its resource unless it is given another.
func context7(t testing.TB, port string) Command {
	t.Helper()
	command := withPort(npm("context7-mcp", "--transport", "http"))(t, port)
	command.Env = []string{"RESOURCE_URL=http://127.0.0.1:" + port}
	return command
}

// playwright refuses any Host but the one that it is told of.
func playwright(t testing.TB, port string) Command {
	t.Helper()
	return withPort(npm("playwright-mcp", "--headless", "--isolated", "--host", "127.0.0.1", "--allowed-hosts", "127.0.0.1:"+port))(t, port)
}

func typescript(args ...string) starter {
	return func(t testing.TB, _ string) Command {
		t.Helper()
		return Command{Args: append([]string{"node", Repo(t, "testdata/e2e/servers/typescript/server.mjs")}, args...)}
	}
}

func typescript1(t testing.TB, _ string) Command {
	t.Helper()
	return Command{Args: []string{"node", Repo(t, "testdata/e2e/servers/typescript/v1.mjs")}}
}

// Python returns the interpreter that has the Python SDKs.
func Python(t testing.TB) string {
	t.Helper()
	return filepath.Join(setting(t, "PASSMCP_TOOLS"), "python/bin/python")
}

func python(args ...string) starter {
	return func(t testing.TB, _ string) Command {
		t.Helper()
		return Command{Args: append([]string{Python(t), Repo(t, "testdata/e2e/servers/python/server.py")}, args...)}
	}
}

func built(program string, args ...string) starter {
	return func(t testing.TB, port string) Command {
		t.Helper()
		command := Command{Args: append([]string{Binary(t, program)}, args...)}
		if port != "" {
			command.Args = append(command.Args, "-listen", "127.0.0.1:"+port)
		}
		return command
	}
}
