//go:build linux && (amd64 || arm64)

package trace

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const roleVariable = "TRACE_TEST_ROLE"

// roles are what a copy of the test binary does when it is the traced program.
var roles = map[string]func(address string){
	"datagrams": func(address string) {
		to, _ := net.ResolveUDPAddr("udp", address)
		if idle, err := net.Dial("udp", "127.0.0.1:9"); err == nil {
			_ = idle.Close()
		}
		if conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: to.IP}); err == nil {
			_, _ = conn.WriteToUDP([]byte("one"), to)
			_, _, _ = conn.WriteMsgUDP([]byte("two"), nil, to)
		}
		if conn, err := net.Dial("udp", address); err == nil {
			_, _ = (&net.Buffers{[]byte("thr"), []byte("ee")}).WriteTo(conn)
		}
	},
	"listen": func(string) {
		if listener, err := net.Listen("tcp", "127.0.0.1:0"); err == nil {
			_ = os.WriteFile(listener.Addr().String(), nil, 0o600)
		}
	},
}

func TestMain(m *testing.M) {
	if role := roles[os.Getenv(roleVariable)]; role != nil {
		role(os.Args[1])
		syscall.Exit(0) // os.Exit would wait for the race detector
	}
	os.Exit(m.Run())
}

// traced runs a command to its end in dir, and returns its status and events as text.
func traced(t *testing.T, dir string, options Options, args ...string) (status string, events []string) {
	t.Helper()
	names := map[Kind]string{Exec: "exec", Write: "write", Link: "link", Remove: "remove", Read: "read", Connect: "connect", Listen: "listen", Send: "send", Gap: "gap", Obstacle: "obstacle"}
	options.OnEvent = func(e Event) {
		detail := strings.TrimPrefix(e.Path, dir+"/") + string(e.Data) + e.Text
		switch e.Kind {
		case Exec:
			detail = filepath.Base(e.By.Args[0])
		case Connect, Listen:
			detail = e.Address.String()
		}
		events = append(events, names[e.Kind]+" "+detail)
	}
	cmd := exec.Command(args[0], args[1:]...)
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer null.Close()
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, null, null, null
	tree, err := Start(cmd, options)
	if err != nil {
		t.Fatal(err)
	}
	status = tree.Wait()
	tree.Kill()
	return status, events
}

func asRole(t *testing.T, role, address string) []string {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return []string{"env", roleVariable + "=" + role, self, address}
}

func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestOnlyChangesThatSucceedAreReportedAndByTheirTruePath(t *testing.T) {
	status, events := traced(t, t.TempDir(), Options{}, "sh", "-c",
		`mkdir d; ln -s d l; echo >l/a; echo >/dev/null; (echo >no/such); cat d/a; (cd l; mv a b); rm l/b; rm gone; exit 3`)
	expect(t, append(events, status), "exec sh", "exec mkdir", "exec ln", "link l", "write d/a", "exec cat", "exec mv", "remove d/a", "link d/b",
		"exec rm", "remove d/b", "exec rm", "exit status 3")
}

func TestAWatchedFileIsKnownUnderAnyName(t *testing.T) {
	dir := t.TempDir()
	key := filepath.Join(dir, "key")
	if err := os.WriteFile(key, []byte("x"), 0o600); err != nil || os.Link(key, filepath.Join(dir, "alias")) != nil {
		t.Fatal(err)
	}
	file, _ := os.Stat(key)
	_, events := traced(t, dir, Options{Files: map[string]os.FileInfo{"decoy": file}}, "sh", "-c", "ls -l key; cat alias")
	expect(t, events, "exec sh", "exec ls", "exec cat", "read decoy")
}

func TestADatagramCountsOnlyOnceItIsSent(t *testing.T) {
	sink, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer sink.Close()
	_, events := traced(t, t.TempDir(), Options{Traffic: true}, asRole(t, "datagrams", sink.LocalAddr().String())...)
	connect := fmt.Sprint("connect ", sink.LocalAddr())
	expect(t, events[2:], connect, "send one", connect, "send two", connect, "send three")
}

func TestAListenerHasThePortThatTheKernelChose(t *testing.T) {
	_, events := traced(t, t.TempDir(), Options{}, asRole(t, "listen", "")...)
	address := strings.TrimPrefix(events[len(events)-1], "write ")
	expect(t, events[2:], "listen "+address, "write "+address)
}

func TestSignalsArriveAndAStopIsAnObstacle(t *testing.T) {
	if status, _ := traced(t, t.TempDir(), Options{}, "sh", "-c", `trap 'exit 7' USR1; kill -USR1 $$; exit 1`); status != "exit status 7" {
		t.Errorf("got %s", status)
	}
	status, events := traced(t, t.TempDir(), Options{}, "sh", "-c", `kill -STOP $$`)
	if status != "signal: killed" || !strings.HasPrefix(events[len(events)-1], "obstacle") {
		t.Errorf("got %s after %q", status, events)
	}
}

// A thread's children are its own to wait4, so a tracer must not take those that were started on it before.
func TestOtherChildrenOfTheProgramAreLeftAlone(t *testing.T) {
	var others []*exec.Cmd
	for range 20 {
		other := exec.Command("true")
		if err := other.Start(); err != nil {
			t.Fatal(err)
		}
		others = append(others, other)
		traced(t, t.TempDir(), Options{}, "true")
	}
	for _, other := range others {
		if err := other.Wait(); err != nil {
			t.Error(err)
		}
	}
	// Nor may the filter have reached another thread, where this would fail.
	if err := os.WriteFile(filepath.Join(t.TempDir(), "a"), nil, 0o600); err != nil {
		t.Error(err)
	}
}
