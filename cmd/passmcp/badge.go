package main

import (
	"github.com/spf13/cobra"

	"github.com/passmcp/passmcp-action/internal/report/folder"
	"github.com/passmcp/passmcp-action/internal/report/render"
)

var _ = register(func() *cobra.Command {
	cmd := &cobra.Command{Use: "badge REPORT", Short: "Print the worst target's score as JSON for a shields.io endpoint badge", Args: cobra.ExactArgs(1)}
	label := cmd.Flags().String("label", "passmcp", "the badge's left `text`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		summary, err := folder.ReadJudged(args[0])
		if err != nil {
			return err
		}
		return render.Badge(cmd.OutOrStdout(), summary, *label)
	}
	return cmd
})
