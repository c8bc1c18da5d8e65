package probe

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/process"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

// inheritedVariables are all that a stdio server gets of our environment. None holds a secret.
var inheritedVariables = []string{
	"PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "TEMP", "TMP", "LANG", "LC_ALL", "TZ",
	"SystemRoot", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "HOMEDRIVE", "HOMEPATH",
}

// startProcess starts the stdio server once more. The client has no transport if it could not be started.
func (r *run) startProcess() (*client, error) {
	c := r.newClient(record.Anonymous, mcp.Stdio)
	command, variables := process.Command{Args: r.target.Command, Dir: r.target.Dir}, r.childVariables()
	r.watch.add(c.number).equip(&command, variables)
	launch := record.Launch{
		Environment:  slices.Sorted(maps.Keys(variables)),
		ClientConfig: strings.HasPrefix(strings.ToLower(filepath.Ext(r.target.Source.File)), ".json"),
	}
	for _, name := range launch.Environment {
		command.Env = append(command.Env, name+"="+variables[name])
	}
	event := r.add(&record.Event{Kind: record.Note, Label: record.Label(record.LaunchFact), Connection: c.number})
	stdio, err := wire.StartStdio(r.ctx, command, r.budget, c.unsolicited)
	if err != nil {
		launch.Error = err.Error()
	} else {
		c.update(func() { c.transport = stdio })
		r.watch.started(stdio.Process.Untraced)
		if r.askedForContent.Load() && !r.settings.CaptureBodies {
			stdio.WithholdStderr()
		}
	}
	record.LaunchFact.Set(&event.Facts, launch)
	if c.number == 1 && err == nil {
		record.BuildFact.Set(&event.Facts, process.ReadBuild(r.target.Command, r.target.Dir))
	}
	return c, err
}

func (r *run) childVariables() map[string]string {
	variables := map[string]string{}
	for _, name := range inheritedVariables {
		if value, ok := os.LookupEnv(name); ok {
			variables[name] = value
		}
	}
	for _, variable := range r.target.Env {
		variables[variable.Name] = variable.Text
	}
	return variables
}

// takeSpare returns the started process that nothing uses yet, or nil.
func (r *run) takeSpare() *client {
	r.mu.Lock()
	defer r.mu.Unlock()
	spare := r.spare
	r.spare = nil
	return spare
}
