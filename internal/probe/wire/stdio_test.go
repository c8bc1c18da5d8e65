//go:build linux

package wire

import (
	"bufio"
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/probe/process"
	"github.com/passmcp/passmcp-action/internal/probe/process/trace"
	"github.com/passmcp/passmcp-action/internal/record"
)

// script is a shell script as a stdio server, with the lines that answered no request.
type script struct {
	*Stdio
	lines chan string
}

// eitherWay runs a test on a traced script and on an untraced one, which must behave alike.
func eitherWay(t *testing.T, text string, test func(*testing.T, script)) {
	t.Helper()
	t.Parallel()
	for name, options := range map[string]*trace.Options{"untraced": nil, "traced": {OnEvent: func(trace.Event) {}}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, startScript(t.Context(), t, text, options))
		})
	}
}

func startScript(ctx context.Context, t *testing.T, text string, options *trace.Options) script {
	t.Helper()
	lines := make(chan string, 10)
	command := process.Command{Args: []string{"sh", "-c", text}, Env: []string{"PATH=" + os.Getenv("PATH")}, Trace: options}
	s, err := StartStdio(ctx, command, &Budget{Limits: settings.Default().Limits, Halt: func(error) {}}, func(line []byte) { lines <- string(line) })
	if err != nil || s.Process.Untraced != nil {
		t.Fatal(err, s)
	}
	t.Cleanup(s.Close)
	return script{s, lines}
}

func (s script) end() record.Exit {
	s.Close()
	return s.Exit()
}

func expectGone(t *testing.T, pid string) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err != nil || strings.Contains(string(stat), ") Z ") {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("still there: %s", stat)
		}
	}
}

var firstRequest = Request{Body: []byte(`{"id":1}`), ID: []byte("1")}

func TestStdioTellsAReplyFromNoiseAndKeepsStderr(t *testing.T) {
	eitherWay(t, `read -r _; echo noise; echo; printf '{"id":1,"result":{}}\r\n'; echo logged >&2; cat`, func(t *testing.T, s script) {
		exchange := s.Send(t.Context(), firstRequest)
		if exchange.Failure != nil || string(exchange.Received[0]) != `{"id":1,"result":{}}` || <-s.lines != "noise" {
			t.Errorf("got %+v", exchange)
		}
		if exit := s.end(); exit.Early || exit.Signalled || exit.Leftovers || exit.Status != "exit status 0" || exit.Stderr != "logged" {
			t.Errorf("got %+v", exit)
		}
	})
}

func TestStdioSaysHowAProcessDied(t *testing.T) {
	eitherWay(t, `kill -TERM $$`, func(t *testing.T, s script) {
		<-s.replies.closed
		if failure := s.Send(t.Context(), firstRequest).Failure; failure.Kind != record.Closed || !strings.Contains(failure.Message, "signal: terminated") || !s.end().Early {
			t.Errorf("got %+v, %+v", failure, s.end())
		}
	})
}

func TestStdioKillsAProcessThatIgnoresItsInputAndSignals(t *testing.T) {
	eitherWay(t, `trap '' TERM; sleep 60 & echo $!; wait`, func(t *testing.T, s script) {
		child := <-s.lines
		flood := Request{Body: make([]byte, 1<<20), ID: []byte("1")}
		if failure := s.Send(WithCallTimeout(t.Context(), 50*time.Millisecond), flood).Failure; failure.Kind != record.TimedOut {
			t.Errorf("got %+v", failure)
		}
		if resident, ok := s.Process.Resident(); !ok || resident == 0 {
			t.Errorf("its memory is %d, %v", resident, ok)
		}
		if exit := s.end(); !exit.Signalled || exit.Status != "signal: killed" {
			t.Errorf("got %+v", exit)
		}
		expectGone(t, child)
	})
}

func TestStdioStopsWaitingForAProcessThatSpins(t *testing.T) {
	t.Parallel()
	if exit := startScript(t.Context(), t, `cat; sleep 1.5; while :; do :; done`, nil).end(); !exit.Signalled || exit.Status != "signal: terminated" {
		t.Errorf("got %+v", exit)
	}
}

func TestStdioKillsWhatAProcessLeavesBehind(t *testing.T) {
	eitherWay(t, `sleep 60 & echo $!; cat`, func(t *testing.T, s script) {
		child := <-s.lines
		if exit := s.end(); !exit.Leftovers || exit.Signalled {
			t.Errorf("got %+v", exit)
		}
		expectGone(t, child)
	})
}

func TestStdioLetsAChildFollowItsParentOut(t *testing.T) {
	eitherWay(t, `cat; sleep 0.05 &`, func(t *testing.T, s script) {
		if exit := s.end(); exit.Leftovers {
			t.Errorf("got %+v", exit)
		}
	})
}

func TestStdioBlamesNothingOnAProcessAfterAHalt(t *testing.T) {
	ctx, halt := context.WithCancel(t.Context())
	s := startScript(ctx, t, `exec sleep 60`, nil)
	halt()
	if exit := s.end(); !exit.Halted || exit.Signalled {
		t.Errorf("got %+v", exit)
	}
}

func TestStdioGivesTheCommandsOwnErrorAndNotTheTracers(t *testing.T) {
	command := process.Command{Args: []string{"/no/such/server"}, Trace: &trace.Options{}}
	if _, err := StartStdio(t.Context(), command, &Budget{}, nil); err == nil || !strings.Contains(err.Error(), "/no/such/server: no such file") {
		t.Errorf("got %v", err)
	}
}

func TestStderrKeepsItsEndInWholeWordsUntilItIsFrozen(t *testing.T) {
	var tail stderrTail
	_, _ = tail.Write([]byte(strings.Repeat("s", stderrKept) + " last words"))
	tail.freeze()
	_, _ = tail.Write([]byte("customer data"))
	if got := tail.text(); got != "last words" {
		t.Errorf("got %q", got)
	}
}

func TestLinesAreSplitHoweverTheyArrive(t *testing.T) {
	scanner := bufio.NewScanner(iotest.OneByteReader(strings.NewReader("one\r\n\ntwo\nunfinished")))
	scanner.Split(splitLines())
	var got []string
	for scanner.Scan() {
		got = append(got, scanner.Text())
	}
	if !slices.Equal(got, []string{"one", "", "two", "unfinished"}) {
		t.Errorf("got %q", got)
	}
}
