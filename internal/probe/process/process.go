// Package process starts a server as a child process, and ends it with everything that it started.
package process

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

// Process is a child in a process group of its own.
type Process struct {
	Stdin, Stdout, Stderr *os.File
	// Untraced is why the process is not traced although that was asked for.
	Untraced error

	leader *os.Process
	// tree is nil for an untraced process.
	tree *trace.Tree
	// stopGuard ends the guard that kills an untraced process if we die.
	stopGuard func()
	// status is set before exited is closed.
	status string
	exited chan struct{}
}

// Start starts a program with pipes for its standard streams.
func Start(command Command) (*Process, error) {
	// Our own pipes, not exec's, so that Wait returns when the child exits even if its children keep them open.
	childIn, stdin, errIn := os.Pipe()
	stdout, childOut, errOut := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	defer closeAll(childIn, childOut, childErr)
	p := &Process{Stdin: stdin, Stdout: stdout, Stderr: stderr, exited: make(chan struct{})}
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		err = p.start(command.Trace, func() *exec.Cmd {
			cmd := exec.Command(command.Args[0], command.Args[1:]...) //nolint:gosec,noctx // the user's own command; Stop ends it
			cmd.Dir, cmd.Env = command.Dir, append([]string{}, command.Env...)
			cmd.Stdin, cmd.Stdout, cmd.Stderr = childIn, childOut, childErr
			ownGroup(cmd)
			return cmd
		})
	}
	if err != nil {
		p.Release()
		return nil, err
	}
	return p, nil
}

// start falls back to no tracing, so that only the command's own faults are errors.
func (p *Process) start(options *trace.Options, newCommand func() *exec.Cmd) error {
	if options != nil {
		cmd := newCommand()
		if p.tree, p.Untraced = trace.Start(cmd, *options); p.Untraced == nil {
			p.leader = cmd.Process
			go p.await(p.tree.Wait)
			return nil
		}
	}
	return p.startUntraced(newCommand())
}

func (p *Process) startUntraced(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	p.leader, p.stopGuard = cmd.Process, killWithUs(cmd.Process)
	go p.await(func() string {
		_ = cmd.Wait() // the status is read from ProcessState
		return cmd.ProcessState.String()
	})
	return nil
}

func (p *Process) await(wait func() (status string)) {
	p.status = wait()
	close(p.exited)
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// Release closes the pipes, once their readers have ended.
func (p *Process) Release() { closeAll(p.Stdin, p.Stdout, p.Stderr) }

func (p *Process) exitsWithin(ctx context.Context, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	select {
	case <-p.exited:
	case <-ctx.Done():
	}
	return p.hasExited()
}

func (p *Process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// WhyClosed explains a closed pipe.
func (p *Process) WhyClosed() error {
	if p.exitsWithin(context.Background(), settleGrace) {
		return fmt.Errorf("the server exited: %s", p.status)
	}
	return errors.New("the server closed its standard streams")
}

// Stop ends the process as the specification says: close its input, wait, terminate, kill.
func (p *Process) Stop(ctx context.Context) record.Exit {
	exit := record.Exit{Early: p.hasExited()}
	_ = p.Stdin.Close()
	p.waitWhileBusy(exitGrace, func(limit time.Duration) bool { return p.exitsWithin(ctx, limit) || ctx.Err() != nil })
	if !p.hasExited() {
		exit.Signalled = ctx.Err() == nil
		terminateGroup(p.leader)
		p.exitsWithin(context.WithoutCancel(ctx), termGrace)
	} else if exit.Leftovers = !p.waitWhileBusy(termGrace, func(limit time.Duration) bool { return !p.othersOutlive(ctx, limit) }); exit.Leftovers {
		exit.LeftoverNames = p.runningNames()
	}
	exit.Halted = ctx.Err() != nil
	p.kill()
	<-p.exited
	exit.Status = p.status
	// An untraced child that left the group may still hold the pipes.
	deadline := time.Now().Add(settleGrace)
	if errors.Join(p.Stdout.SetReadDeadline(deadline), p.Stderr.SetReadDeadline(deadline)) != nil {
		time.AfterFunc(settleGrace, p.Release)
	}
	return exit
}

// waitWhileBusy waits for the group to do something. Past the grace it goes on waiting while the group is at work, since a
// loaded machine is no fault of the server's. One that spins uses up its allowance of processor time.
func (p *Process) waitWhileBusy(grace time.Duration, doneWithin func(time.Duration) bool) bool {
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

func (p *Process) kill() {
	if p.tree != nil {
		p.tree.Kill()
		return
	}
	killGroup(p.leader)
	p.stopGuard()
}

func (p *Process) othersAlive() bool {
	if p.tree != nil {
		return len(p.tree.Running()) > 0
	}
	return groupAlive(p.leader)
}

func (p *Process) othersOutlive(ctx context.Context, limit time.Duration) bool {
	for deadline := time.Now().Add(limit); p.othersAlive(); {
		if time.Now().After(deadline) {
			return true
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(10 * time.Millisecond):
		}
	}
	return false
}

func (p *Process) runningNames() []string {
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
