package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/passmcp/passmcp-action/internal/version"
)

var _ = register(func() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "passmcp", version.String()) },
	}
})
