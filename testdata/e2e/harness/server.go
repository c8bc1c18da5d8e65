package harness

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

const startLimit = 90 * time.Second

// FreePort returns a loopback port that nothing listens on.
func FreePort(t testing.TB) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// Serve starts a server and waits until it listens on a loopback port. Its process group ends with the test.
func (c Command) Serve(t testing.TB, port string) {
	t.Helper()
	logPath := filepath.Join(t.TempDir(), "server.log")
	log, err := os.Create(logPath)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd := c.build(t)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // it is killed, or the loop below reports it
		close(exited)
	}()
	t.Cleanup(func() { <-exited })
	for deadline := time.After(startLimit); ; {
		if conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", "127.0.0.1:"+port); err == nil {
			_ = conn.Close()
			return
		}
		select {
		case <-time.After(25 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		t.Fatalf("%v did not come to listen on port %s:\n%s", c.Args, port, ReadFile(t, logPath))
	}
}

// Everything starts @modelcontextprotocol/server-everything over Streamable HTTP, and returns its URL.
func Everything(t testing.TB, env ...string) string {
	t.Helper()
	port := FreePort(t)
	Command{Args: []string{NodeBinary(t, "mcp-server-everything"), "streamableHttp"}, Env: append(env, "PORT="+port)}.Serve(t, port)
	return "http://127.0.0.1:" + port + "/mcp"
}

// GoSDK starts the server in ../servers/gosdk over HTTP, and returns its URL.
func GoSDK(t testing.TB, args ...string) string {
	t.Helper()
	port := FreePort(t)
	Command{Args: append([]string{Binary(t, "gosdk"), "-listen", "127.0.0.1:" + port}, args...)}.Serve(t, port)
	return "http://127.0.0.1:" + port + "/mcp"
}
