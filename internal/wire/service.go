package wire

import (
	"context"
	"os"
	"os/exec"
)

// Service is a program that serves HTTP for the length of a run, in a process group of its own.
type Service struct{ process }

// StartService starts a program with no input, and with both of its outputs going to log.
func StartService(command Command, log *os.File) (*Service, error) {
	cmd := exec.Command(command.Args[0], command.Args[1:]...) //nolint:gosec,noctx // the user's own command; Stop ends it
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = command.Dir, command.Env, log, log
	ownGroup(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &Service{process{cmd: cmd, exited: make(chan struct{})}}
	go func() {
		_ = cmd.Wait() // the status is read from ProcessState
		close(s.exited)
	}()
	return s, nil
}

// Failure returns how the program ended, if it has and not with success. One that succeeds may leave a server behind.
func (s *Service) Failure() string {
	if !s.hasExited() || s.cmd.ProcessState.Success() {
		return ""
	}
	return s.cmd.ProcessState.String()
}

// Stop asks the whole group to end, and kills what is left of it.
func (s *Service) Stop() {
	terminateGroup(s.cmd.Process)
	s.groupOutlives(context.Background(), exitGrace)
	killGroup(s.cmd.Process)
	<-s.exited
}
