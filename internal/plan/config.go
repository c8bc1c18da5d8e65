package plan

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/config"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/input/textfile"
	"github.com/passmcp/passmcp-action/internal/text/suggest"
)

// The flags that a config may set. Credentials and places to write to are not among them.
var (
	plainSettings = strings.Fields(`fail-on min-score only-new policy ignore-file baseline clients enable disable spec phases
		skip-phases only deny samples concurrency parallel parallel-per-host rps seed fill-optional timeout target-timeout max-message-bytes
		max-target-bytes max-depth max-pages max-tools max-resources max-prompts only-named-hosts user-agent no-tls-probe
		exposure login sarif-anchor server-alias token-budget no-trace watch-egress expect-egress fault-upstream plant-canaries soak`)
	// wideningSettings let a run reach, change or keep more than it would.
	wideningSettings = strings.Fields(`allow-private allow-mutations allow-destructive allow-load capture-bodies proxy
		ca-bundle targets-file from-client-config`)
	pathSettings = strings.Fields(`policy ignore-file baseline ca-bundle targets-file from-client-config`)
)

func configFlags(b *Builder) func() error {
	named := b.Flags.String("config", "", "read settings, targets and suppressions from this `file`: passmcp.toml or mcp-posture.toml")
	return func() error {
		for _, path := range b.configPaths(*named) {
			file, err := config.Read(path)
			if err != nil {
				return err
			}
			b.configs, b.Inputs = append(b.configs, file), append(b.Inputs, path)
			for _, setting := range file.Settings {
				if err := b.set(file, setting); err != nil {
					return textfile.Errorf(path, setting.Line, "%w", err)
				}
			}
		}
		return nil
	}
}

// configPaths returns the config that is named, and each targets file that is one. With none, a run that is given no
// target looks for passmcp.toml, and a scan for mcp-posture.toml, as that tool does.
func (b *Builder) configPaths(named string) []string {
	var paths []string
	targetsFiles, _ := b.Flags.GetStringArray("targets-file") // a command without the flag has none
	for _, path := range targetsFiles {
		if text, err := textfile.Read(path); err == nil && target.IsTOML(path, text) && path != named {
			paths = append(paths, path)
		}
	}
	noTarget := b.Flags.NArg() == 0 && len(targetsFiles) == 0 && b.Declared == nil && !b.Flags.Changed("from-client-config")
	switch {
	case named != "":
		return append([]string{named}, paths...)
	case noTarget && b.finds(config.OwnName):
		return []string{config.OwnName}
	case len(paths) == 0 && b.Defaults.Mode == settings.Scan && b.finds(config.PostureName):
		return []string{config.PostureName}
	}
	return paths
}

func (b *Builder) finds(path string) bool {
	_, err := os.Stat(path)
	return err == nil && !b.namedFilesOnly
}

// set gives a flag its value from a config, unless the command line has.
func (b *Builder) set(file *config.File, setting config.Setting) error {
	flag, known := b.Flags.Lookup(setting.Flag), slices.Concat(plainSettings, wideningSettings)
	switch {
	case setting.Flag != "" && !slices.Contains(known, setting.Flag) && flag != nil:
		return fmt.Errorf("%s cannot be set in a file; pass --%s", setting.Key, setting.Flag)
	case setting.Flag != "" && !slices.Contains(known, setting.Flag):
		return fmt.Errorf("unknown key %q%s", setting.Key, strings.ReplaceAll(suggest.Hint(setting.Flag, known), "-", "_"))
	case b.UntrustedFiles && slices.Contains(wideningSettings, setting.Flag):
		return fmt.Errorf("%s is refused in a file that the pull request may have written; pass --%s in args", setting.Key, setting.Flag)
	case flag == nil && (b.Defaults.Mode == settings.Merge || b.Defaults.Mode == settings.Lint):
		return nil
	case flag == nil:
		b.warn("%s:%d: %s has no effect here", file.Path, setting.Line, setting.Key)
		return nil
	case flag.Changed && setting.Flag != "targets-file":
		return nil
	}
	for _, value := range setting.Values {
		if slices.Contains(pathSettings, setting.Flag) && value != "auto" {
			value = config.Beside(file.Path, value)
		}
		if err := b.Flags.Set(setting.Flag, value); err != nil {
			return errors.New(setting.Key + " cannot be " + strconv.Quote(value) + "; expected a value of type " + flag.Value.Type())
		}
	}
	return nil
}
