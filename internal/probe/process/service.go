package process

import (
	"context"
	"os"
	"os/exec"
)

// Service is a program that serves HTTP for the length of a run, in a process group of its own.
type Service struct{ process *Process }

// StartService starts a program with no input, and with both of its outputs going to log.
func StartService(command Command, log *os.File) (*Service, error) {
	cmd := exec.Command(command.Args[0], command.Args[1:]...) //nolint:gosec,noctx // the user's own command; Stop ends it
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = command.Dir, command.Env, log, log
	ownGroup(cmd)
	s := &Service{&Process{exited: make(chan struct{})}}
	if err := s.process.startUntraced(cmd); err != nil {
		return nil, err
	}
	return s, nil
}

// Failure returns how the program ended, if it has and not with success. One that succeeds may leave a server behind.
func (s *Service) Failure() string {
	if !s.process.hasExited() || s.process.status == "exit status 0" {
		return ""
	}
	return s.process.status
}

// Stop asks the whole group to end, and kills what is left of it.
func (s *Service) Stop() {
	terminateGroup(s.process.leader)
	s.process.othersOutlive(context.Background(), exitGrace)
	s.process.kill()
	<-s.process.exited
}
