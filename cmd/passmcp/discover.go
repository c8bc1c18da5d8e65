package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/plan"
	"github.com/passmcp/passmcp-action/internal/probe/discover"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/report/render"
	"github.com/passmcp/passmcp-action/internal/text/escape"
	"github.com/passmcp/passmcp-action/runner/result"
)

var _ = register(func() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "discover [CLIENT-CONFIG | auto]...",
		Short: "Find servers in configs, on named hosts and in a registry",
		Long: `List MCP servers, one a line: endpoint, name and source, with tabs between. With nothing named, the usual client
configs are read. Only what you name is contacted, no credential is sent, and no command is run.

With --validate, the exit code is 2 if a server lists tools without a login, and 3 if one cannot be reached.`,
		Example: `  passmcp discover
  passmcp discover --targets mcp.example.com --from-registry com.example --validate`,
	}
	var search discover.Search
	finder, flags := discover.Finder{Settings: settings.Default()}, cmd.Flags()
	finder.Env.Pacer = &wire.Pacer{}
	flags.StringArrayVar(&search.ClientConfigs, "from-config", nil, "read this MCP client config `file`, or with auto all the usual ones")
	flags.StringArrayVar(&search.GatewayConfigs, "from-gateway", nil, "read the URLs in this gateway config `file`")
	flags.StringArrayVar(&search.Namespaces, "from-registry", nil, "list this `namespace` of the registry, such as io.github.NAME")
	flags.StringVar(&search.Registry, "registry-url", discover.OfficialRegistry, "the registry's `URL`")
	flags.StringSliceVar(&search.Hosts, "targets", nil, "ask these `hosts`, or those in a file, at the usual paths")
	flags.StringSliceVar(&search.Paths, "paths", discover.UsualPaths, "the `paths` to ask each host at")
	validate := flags.Bool("validate", false, "contact each server without credentials, and say how it answers")
	format := flags.StringP("output", "o", "text", "the `format` to print: text or json")
	flags.IntVar(&finder.Parallel, "concurrency", 8, "servers contacted at once")
	flags.Float64Var(&finder.Settings.Pacing.RPS, "rps", finder.Settings.Pacing.RPS, "requests a second to each host off loopback")
	flags.DurationVar(&finder.Settings.Limits.CallTimeout, "timeout", 10*time.Second, "time limit for one call")
	applyNetwork := plan.NetworkFlags(flags, &finder.Settings.Posture, &finder.Env)

	cmd.RunE = func(cmd *cobra.Command, configs []string) error {
		if *format != "text" && *format != "json" {
			return fmt.Errorf("the format %q is not one of text, json", *format)
		}
		if err := applyNetwork(); err != nil {
			return err
		}
		if search.ClientConfigs = append(configs, search.ClientConfigs...); len(slices.Concat(search.ClientConfigs, search.GatewayConfigs, search.Hosts, search.Namespaces)) == 0 {
			search.ClientConfigs = []string{target.Auto}
		}
		servers, problems, err := finder.Find(cmd.Context(), search)
		for _, problem := range problems {
			fmt.Fprintln(cmd.ErrOrStderr(), "passmcp: warning: skipped", escape.Terminal(problem.Error()))
		}
		if err == nil && *validate {
			err = finder.Validate(cmd.Context(), servers)
		}
		if err == nil {
			err = printDiscovered(cmd.OutOrStdout(), *format, servers)
		}
		if err != nil || !*validate {
			return err
		}
		return exitWith(exitCodeOfDiscovered(servers))
	}
	return cmd
})

func printDiscovered(w io.Writer, format string, servers []discover.Server) error {
	if format == "json" {
		return render.JSON(w, map[string]any{"version": 1, "servers": append([]discover.Server{}, servers...)})
	}
	for _, s := range servers {
		fields := []string{s.Endpoint, s.Name, s.Source, s.Status, s.Detail}
		for i := range fields {
			fields[i] = escape.Terminal(fields[i])
		}
		if _, err := fmt.Fprintln(w, strings.TrimRight(strings.Join(fields, "\t"), "\t")); err != nil {
			return err
		}
	}
	return nil
}

// exitCodeOfDiscovered puts an open server first: it is what the search is for, and configs often name dead ones.
func exitCodeOfDiscovered(servers []discover.Server) int {
	has := func(status string) bool {
		return slices.ContainsFunc(servers, func(s discover.Server) bool { return s.Status == status })
	}
	switch {
	case has(discover.Open):
		return result.ExitGateFailed
	case has(discover.Unreachable):
		return result.ExitIncomplete
	}
	return result.ExitPassed
}
