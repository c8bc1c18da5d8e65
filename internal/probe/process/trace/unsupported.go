//go:build !(linux && (amd64 || arm64))

package trace

import (
	"errors"
	"os/exec"
	"runtime"
)

// Tree is a traced process with its descendants. None exists on this system.
type Tree struct{}

// Start says that this system cannot trace.
func Start(*exec.Cmd, Options) (*Tree, error) {
	return nil, errors.New("tracing needs Linux on amd64 or arm64, and this is " + runtime.GOOS + " on " + runtime.GOARCH)
}

// Wait is never called.
func (*Tree) Wait() string { return "" }

// Running is never called.
func (*Tree) Running() []*Program { return nil }

// Kill is never called.
func (*Tree) Kill() {}
