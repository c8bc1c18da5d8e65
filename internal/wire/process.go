package wire

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	// exitGrace is how long a server gets to leave after its input closes; the official SDK clients allow 2 s.
	exitGrace = 2 * time.Second
	termGrace = time.Second
	// settleGrace covers the moment between a process closing its pipes and being seen to exit.
	settleGrace = 250 * time.Millisecond
)

// Command is a program to start, with its whole environment. No shell is involved.
type Command struct {
	Args []string
	Dir  string
	Env  []string
}

// process is a child in a process group of its own.
type process struct {
	cmd                   *exec.Cmd
	stdin, stdout, stderr *os.File
	exited                chan struct{}
}

func startProcess(command Command) (*process, error) {
	cmd := exec.Command(command.Args[0], command.Args[1:]...) //nolint:gosec,noctx // the user's own command; stop ends it
	cmd.Dir, cmd.Env = command.Dir, append([]string{}, command.Env...)
	ownGroup(cmd)

	// Our own pipes, not exec's, so that Wait returns when the child exits even if its children keep them open.
	childIn, stdin, errIn := os.Pipe()
	stdout, childOut, errOut := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	p := &process{cmd: cmd, stdin: stdin, stdout: stdout, stderr: stderr, exited: make(chan struct{})}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = childIn, childOut, childErr
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		err = cmd.Start()
	}
	closeAll(childIn, childOut, childErr)
	if err != nil {
		p.release()
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // the status is read from ProcessState
		close(p.exited)
	}()
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

func (p *process) release() { closeAll(p.stdin, p.stdout, p.stderr) }

func (p *process) exitsWithin(ctx context.Context, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	select {
	case <-p.exited:
	case <-ctx.Done():
	}
	return p.hasExited()
}

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// whyClosed explains a closed pipe.
func (p *process) whyClosed() error {
	if p.exitsWithin(context.Background(), settleGrace) {
		return fmt.Errorf("the server exited: %s", p.cmd.ProcessState)
	}
	return errors.New("the server closed its standard streams")
}

// stop ends the process as the specification says: close its input, wait, terminate, kill.
func (p *process) stop(ctx context.Context) record.Exit {
	exit := record.Exit{Early: p.hasExited()}
	_ = p.stdin.Close()
	if p.exitsWithin(ctx, exitGrace) {
		exit.Leftovers = p.groupOutlives(ctx, settleGrace)
	} else {
		exit.Signalled = ctx.Err() == nil
		terminateGroup(p.cmd.Process)
		p.exitsWithin(context.WithoutCancel(ctx), termGrace)
	}
	killGroup(p.cmd.Process)
	<-p.exited
	exit.Status = p.cmd.ProcessState.String()
	// A child that left the group may still hold the pipes.
	deadline := time.Now().Add(settleGrace)
	if errors.Join(p.stdout.SetReadDeadline(deadline), p.stderr.SetReadDeadline(deadline)) != nil {
		time.AfterFunc(settleGrace, p.release)
	}
	return exit
}

func (p *process) groupOutlives(ctx context.Context, limit time.Duration) bool {
	for deadline := time.Now().Add(limit); groupAlive(p.cmd.Process); {
		if time.Now().After(deadline) {
			return true
		}
		if Sleep(ctx, 10*time.Millisecond) != nil {
			break
		}
	}
	return false
}
