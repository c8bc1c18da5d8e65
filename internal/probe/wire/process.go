package wire

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/passmcp/passmcp-action/internal/mcp/launcher"
	"github.com/passmcp/passmcp-action/internal/probe/process/trace"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/text/excerpt"
)

const (
	// exitGrace is how long a server gets to leave after its input closes; the official SDK clients allow 2 s.
	exitGrace = 2 * time.Second
	// termGrace is also how long its children get to follow it.
	termGrace = time.Second
	// These bound what the record says of processes that stayed.
	maxLeftoverNames, maxLeftoverName = 10, 100
	// settleGrace covers the moment between a process closing its pipes and being seen to exit.
	settleGrace = 250 * time.Millisecond
)

// Command is a program to start, with its whole environment. No shell is involved.
type Command struct {
	Args []string
	Dir  string
	Env  []string
	// Trace, if set, has the process traced where the system allows it.
	Trace *trace.Options
	// OnLine sees each line of stdout before it is delivered, and OnStderr each part of stderr. Both are optional.
	OnLine, OnStderr func([]byte)
}

// process is a child in a process group of its own.
type process struct {
	leader                *os.Process
	stdin, stdout, stderr *os.File
	// tree is nil for an untraced process, and untraced then says why, if tracing was asked for.
	tree     *trace.Tree
	untraced error
	// unleash ends the guard that kills an untraced process if we die.
	unleash func()
	// status is set before exited is closed.
	status string
	exited chan struct{}
}

func startProcess(command Command) (*process, error) {
	// Our own pipes, not exec's, so that Wait returns when the child exits even if its children keep them open.
	childIn, stdin, errIn := os.Pipe()
	stdout, childOut, errOut := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	defer closeAll(childIn, childOut, childErr)
	p := &process{stdin: stdin, stdout: stdout, stderr: stderr, exited: make(chan struct{})}
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		err = p.start(command.Trace, func() *exec.Cmd {
			cmd := exec.Command(command.Args[0], command.Args[1:]...) //nolint:gosec,noctx // the user's own command; stop ends it
			cmd.Dir, cmd.Env = command.Dir, append([]string{}, command.Env...)
			cmd.Stdin, cmd.Stdout, cmd.Stderr = childIn, childOut, childErr
			ownGroup(cmd)
			return cmd
		})
	}
	if err != nil {
		p.release()
		return nil, err
	}
	return p, nil
}

// start falls back to no tracing, so that only the command's own faults are errors.
func (p *process) start(options *trace.Options, newCommand func() *exec.Cmd) error {
	if options != nil {
		cmd := newCommand()
		if p.tree, p.untraced = trace.Start(cmd, *options); p.untraced == nil {
			p.leader = cmd.Process
			go p.await(p.tree.Wait)
			return nil
		}
	}
	return p.startUntraced(newCommand())
}

func (p *process) startUntraced(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	p.leader, p.unleash = cmd.Process, leash(cmd.Process)
	go p.await(func() string {
		_ = cmd.Wait() // the status is read from ProcessState
		return cmd.ProcessState.String()
	})
	return nil
}

func (p *process) await(wait func() (status string)) {
	p.status = wait()
	close(p.exited)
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
		return fmt.Errorf("the server exited: %s", p.status)
	}
	return errors.New("the server closed its standard streams")
}

// stop ends the process as the specification says: close its input, wait, terminate, kill.
func (p *process) stop(ctx context.Context) record.Exit {
	exit := record.Exit{Early: p.hasExited()}
	_ = p.stdin.Close()
	p.patiently(exitGrace, func(limit time.Duration) bool { return p.exitsWithin(ctx, limit) || ctx.Err() != nil })
	if !p.hasExited() {
		exit.Signalled = ctx.Err() == nil
		terminateGroup(p.leader)
		p.exitsWithin(context.WithoutCancel(ctx), termGrace)
	} else if exit.Leftovers = !p.patiently(termGrace, func(limit time.Duration) bool { return !p.othersOutlive(ctx, limit) }); exit.Leftovers {
		exit.LeftoverNames = p.runningNames()
	}
	exit.Halted = ctx.Err() != nil
	p.kill()
	<-p.exited
	exit.Status = p.status
	// An untraced child that left the group may still hold the pipes.
	deadline := time.Now().Add(settleGrace)
	if errors.Join(p.stdout.SetReadDeadline(deadline), p.stderr.SetReadDeadline(deadline)) != nil {
		time.AfterFunc(settleGrace, p.release)
	}
	return exit
}

// patiently waits for the group to do something. Past the grace it goes on waiting while the group is at work, since a
// loaded machine is no fault of the server's. One that spins uses up its allowance of processor time.
func (p *process) patiently(grace time.Duration, doneWithin func(time.Duration) bool) bool {
	const rounds, allowedTicks = 60, 100
	if doneWithin(grace - settleGrace) {
		return true
	}
	first, _ := groupUsage(p.leader.Pid) // with no figures it seems idle
	before := first
	for range rounds {
		if doneWithin(settleGrace) {
			return true
		}
		now, _ := groupUsage(p.leader.Pid)
		if !now.busy && now.ticks == before.ticks || now.ticks-first.ticks > allowedTicks {
			break
		}
		before = now
	}
	return doneWithin(0)
}

func (p *process) kill() {
	if p.tree != nil {
		p.tree.Kill()
		return
	}
	killGroup(p.leader)
	p.unleash()
}

func (p *process) othersAlive() bool {
	if p.tree != nil {
		return len(p.tree.Running()) > 0
	}
	return groupAlive(p.leader)
}

func (p *process) othersOutlive(ctx context.Context, limit time.Duration) bool {
	for deadline := time.Now().Add(limit); p.othersAlive(); {
		if time.Now().After(deadline) {
			return true
		}
		if Sleep(ctx, 10*time.Millisecond) != nil {
			break
		}
	}
	return false
}

func (p *process) runningNames() []string {
	if p.tree == nil {
		return nil
	}
	var names []string
	for _, program := range p.tree.Running() {
		names = append(names, excerpt.Of(launcher.Name(program.Args), maxLeftoverName))
	}
	slices.Sort(names)
	names = slices.Compact(names)
	return names[:min(len(names), maxLeftoverNames)]
}
