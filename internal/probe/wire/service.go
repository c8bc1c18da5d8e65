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
	s := &Service{process{exited: make(chan struct{})}}
	if err := s.startUntraced(cmd); err != nil {
		return nil, err
	}
	return s, nil
}

// Failure returns how the program ended, if it has and not with success. One that succeeds may leave a server behind.
func (s *Service) Failure() string {
	if !s.hasExited() || s.status == "exit status 0" {
		return ""
	}
	return s.status
}

// Stop asks the whole group to end, and kills what is left of it.
func (s *Service) Stop() {
	terminateGroup(s.leader)
	s.othersOutlive(context.Background(), exitGrace)
	s.kill()
	<-s.exited
}
