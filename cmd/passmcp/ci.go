package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/passmcp/passmcp-action/ci"
)

var _ = register(func() *cobra.Command {
	return &cobra.Command{
		Use:   "ci [--step base|check|publish] [--plan]",
		Short: "Check, sign and publish from a GitHub Actions or GitLab job",
		Long: `Check the servers that a CI job names, sign the result and publish it. Inputs are variables: INPUT_<NAME> on
GitHub and PASSMCP_<NAME> on GitLab. "passmcp ci --help" lists them.`,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			return exitWith(ci.Run(cmd.Context(), args, os.Environ(), cmd.OutOrStdout()))
		},
	}
})
