package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/scaffold"
	"github.com/passmcp/passmcp-action/internal/text/escape"
	"github.com/passmcp/passmcp-action/internal/text/hostname"
)

const placeholderAction = "OWNER/passmcp-action@v1"

var _ = register(func() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a targets file and a GitHub workflow for a repository",
		Long:  "Look at a repository's Node, Python or Go manifest, and write " + scaffold.TargetsFile + " and " + scaffold.Workflow + ".\nNothing is overwritten.",
		Args:  cobra.MaximumNArgs(1),
	}
	named := cmd.Flags().String("target", "", "the server, as a `URL` or 'stdio: COMMAND', in place of the guess")
	action := cmd.Flags().String("action", placeholderAction, "the Action's `reference` in the workflow")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !regexp.MustCompile(`^[\w./@-]+$`).MatchString(*action) {
			return fmt.Errorf("--action is %q; write it as %s", *action, placeholderAction)
		}
		repo, err := os.OpenRoot(append(args, ".")[0])
		if err != nil {
			return err
		}
		defer repo.Close()
		out, guess := cmd.OutOrStdout(), scaffold.Look(repo.FS())
		if *named == "" && guess.Target != "" {
			fmt.Fprintf(out, "%s suggests the server %q\n", guess.From, guess.Target)
		}
		if guess.Target = cmp.Or(*named, guess.Target); guess.Target == "" {
			guess.Target = "http://localhost:3000/mcp"
			fmt.Fprintf(out, "no manifest here says how the server starts, so the target is only an example: %s\n", guess.Target)
		}
		server, err := target.Parse(guess.Target, settings.Default())
		if err != nil {
			return errors.New("--target: " + escape.Terminal(err.Error()))
		}
		if err := scaffold.Write(repo, guess, *action, out); err != nil {
			return err
		}
		if !server.IsStdio() && hostname.IsLoopback(server.URL.Hostname()) {
			fmt.Fprintln(out, "next: add server-command to the workflow's inputs, with the command that starts the server")
		}
		if *action == placeholderAction {
			fmt.Fprintln(out, "next: in the workflow, replace", placeholderAction, "with the repository and ref that hold the Action")
		}
		fmt.Fprintln(out, "next: build the server, and try: passmcp check --targets-file", scaffold.TargetsFile)
		return nil
	}
	return cmd
})
