//go:build linux && (amd64 || arm64)

package trace

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	followAll = unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEEXEC |
		unix.PTRACE_O_TRACESECCOMP | unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_EXITKILL
	// onlyTracees makes wait4 see this thread's tracees, and none of the program's other children.
	onlyTracees = unix.WCLONE | unix.WNOTHREAD
	syscallStop = unix.SIGTRAP | 0x80
	// killLimit bounds the wait for a process that is stuck in the kernel.
	killLimit = 5 * time.Second
)

// Tree is a traced process with its descendants.
type Tree struct {
	options Options
	root    int
	// unprivileged says that a setuid program gains nothing in this tree.
	unprivileged bool
	// peers holds the address of each socket whose traffic is read, by inode.
	peers map[uint64]peer

	// mu guards tasks and killing. Only the tracing thread changes tasks.
	mu      sync.Mutex
	tasks   map[int]*task
	killing bool

	status       string
	exited, gone chan struct{}
}

// process is a group of threads.
type process struct {
	id      int
	program *Program
	// stepped says that it stops at every system call, so that its traffic can be read.
	stepped bool
}

// task is one thread.
type task struct {
	*process
	tid int
	// expectsStop says that the next SIGSTOP is the tracing's own doing.
	expectsStop bool
	// onReturn wants the result of the system call under way, if that succeeds.
	onReturn func(result int)
}

// Start starts cmd, whose standard streams must be files, in place of cmd.Start and cmd.Wait. After an error none of
// the program's code has run, and a new command may be started untraced.
func Start(cmd *exec.Cmd, options Options) (*Tree, error) {
	t := &Tree{options: options, peers: map[uint64]peer{}, tasks: map[int]*task{}, exited: make(chan struct{}), gone: make(chan struct{})}
	started := make(chan error, 1)
	go func() {
		// The thread is never unlocked, so that it ends here, and its filter with it.
		runtime.LockOSThread()
		err := t.launch(cmd)
		if started <- err; err == nil {
			t.follow()
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return t, nil
}

// launch leaves the child running. It inherits the filter from this thread, so no helper program is needed.
func (t *Tree) launch(cmd *exec.Cmd) (err error) {
	if t.unprivileged, err = installFilter(len(t.options.Files) > 0); err != nil {
		return fmt.Errorf("this system does not allow a seccomp filter: %w", err)
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Ptrace, cmd.SysProcAttr.Pdeathsig = true, syscall.SIGKILL
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("this system does not allow ptrace: %w", errors.Unwrap(err))
	}
	t.root = cmd.Process.Pid
	root, err := t.attach()
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // it only reaps
		return err
	}
	t.tasks[t.root] = root
	t.emit(root, Event{Kind: Exec})
	root.resume(0)
	return nil
}

// attach takes over the child, which stops before its first instruction.
func (t *Tree) attach() (*task, error) {
	if _, _, err := wait(t.root); err != nil {
		return nil, fmt.Errorf("wait for the traced process: %w", err)
	}
	if err := unix.PtraceSetOptions(t.root, followAll); err != nil {
		return nil, fmt.Errorf("this system does not allow ptrace to follow children: %w", err)
	}
	root := &task{process: &process{id: t.root}, tid: t.root}
	if _, err := root.syscallInfo(); err != nil {
		return nil, fmt.Errorf("tracing needs Linux 5.3 or later: %w", err)
	}
	if _, parent := root.lineage(); parent != os.Getpid() {
		return nil, errors.New("tracing needs /proc, which does not show the server's process")
	}
	if root.program = root.describe(); t.denies(root) {
		return nil, errors.New(privilegeLost(root.program))
	}
	return root, nil
}

func wait(pid int) (int, unix.WaitStatus, error) {
	for {
		var status unix.WaitStatus
		tid, err := unix.Wait4(pid, &status, onlyTracees, nil)
		if !errors.Is(err, unix.EINTR) {
			return tid, status, err
		}
	}
}

// follow serves every stop until no process is left.
func (t *Tree) follow() {
	defer close(t.gone)
	ended := sync.OnceFunc(func() { close(t.exited) })
	defer ended()
	for {
		tid, status, err := wait(-1)
		switch {
		case err != nil:
			return
		case status.Stopped():
			k := t.task(tid)
			k.resume(t.serve(k, status))
		default:
			t.forget(tid)
			if tid == t.root && t.status == "" {
				t.status = describeEnd(status)
				ended()
			}
		}
	}
}

// describeEnd words a status as os.ProcessState does.
func describeEnd(status unix.WaitStatus) string {
	if status.Signaled() {
		return "signal: " + status.Signal().String()
	}
	return fmt.Sprintf("exit status %d", status.ExitStatus())
}

// task returns a thread that has stopped. A new one may stop before its parent has reported it, so /proc is asked.
func (t *Tree) task(tid int) *task {
	k := t.tasks[tid]
	if k == nil {
		k = &task{tid: tid, expectsStop: true}
		id, parent := k.lineage()
		switch leader, forked := t.tasks[id], t.tasks[parent]; {
		case leader != nil:
			k.process = leader.process
		case forked != nil:
			k.process = &process{id: tid, program: forked.program}
		default:
			k.process = &process{id: tid, program: k.describe()}
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tasks[tid] = k; t.killing {
		_ = unix.Kill(tid, unix.SIGKILL)
	}
	return k
}

func (t *Tree) forget(tid int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.tasks, tid)
}

// serve deals with one stop, and returns the signal to pass on.
func (t *Tree) serve(k *task, status unix.WaitStatus) unix.Signal {
	switch signal, cause := status.StopSignal(), status.TrapCause(); {
	case signal == syscallStop, cause == unix.PTRACE_EVENT_SECCOMP:
		t.serveCall(k)
	case cause == unix.PTRACE_EVENT_EXEC:
		t.serveExec(k)
	case cause > 0:
	case signal == unix.SIGSTOP && k.expectsStop:
		k.expectsStop = false
	case signal == unix.SIGSTOP:
		t.obstruct(k, "a process of the server is stopped by a signal, which tracing would undo")
	default:
		return signal
	}
	return 0
}

func (t *Tree) serveExec(k *task) {
	// A thread that runs exec takes over its leader's id.
	if former, err := unix.PtraceGetEventMsg(k.tid); err == nil && int(former) != k.tid { //nolint:gosec // a thread id
		t.forget(int(former)) //nolint:gosec // a thread id
	}
	fresh := &process{id: k.tid, program: k.describe()}
	t.mu.Lock()
	k.process, k.onReturn = fresh, nil
	t.mu.Unlock()
	if t.denies(k) {
		t.obstruct(k, privilegeLost(k.program))
		return
	}
	t.emit(k, Event{Kind: Exec})
}

func (t *Tree) denies(k *task) bool { return t.unprivileged && k.wantsPrivilege() }

func privilegeLost(p *Program) string {
	return "the server runs " + p.Path + ", which would lose its setuid or file privileges if it were traced"
}

func (t *Tree) emit(k *task, event Event) {
	event.By = k.program
	t.options.OnEvent(event)
}

func (t *Tree) obstruct(k *task, reason string) {
	t.emit(k, Event{Kind: Obstacle, Text: reason})
	t.signalAll()
}

// step makes a process stop at every system call from now on. Its other threads must stop once for that to begin.
func (t *Tree) step(k *task) {
	if k.stepped {
		return
	}
	k.stepped = true
	for _, other := range t.tasks {
		if other.process == k.process && other != k {
			other.expectsStop = true
			_ = unix.Tgkill(k.id, other.tid, unix.SIGSTOP)
		}
	}
}

// resume fails only for a thread that has been killed, which wait4 then reports.
func (k *task) resume(signal unix.Signal) {
	if k.stepped || k.onReturn != nil {
		_ = unix.PtraceSyscall(k.tid, int(signal))
	} else {
		_ = unix.PtraceCont(k.tid, int(signal))
	}
}

// Wait waits for the first process to end, and says how it did.
func (t *Tree) Wait() string {
	<-t.exited
	return t.status
}

// Running returns the program of each live process, also of those that left their group or session.
func (t *Tree) Running() []*Program {
	t.mu.Lock()
	defer t.mu.Unlock()
	var programs []*Program
	for tid, k := range t.tasks {
		if tid == k.id {
			programs = append(programs, k.program)
		}
	}
	return programs
}

// Kill ends every process of the tree, and waits until they are gone.
func (t *Tree) Kill() {
	t.signalAll()
	select {
	case <-t.gone:
	case <-time.After(killLimit):
	}
}

func (t *Tree) signalAll() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.killing = true
	for tid, k := range t.tasks {
		if tid == k.id {
			_ = unix.Kill(tid, unix.SIGKILL)
		}
	}
}
