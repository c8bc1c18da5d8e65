package plan

import (
	"slices"

	"github.com/passmcp/passmcp-action/internal/input/option"
	"github.com/passmcp/passmcp-action/internal/input/target"
)

func neighbourFlags(b *Builder) func() error {
	named := option.New(b.under(option.Catalogue), "client-config", []string(nil), "fail text that sets rules for the servers named in this MCP client config `file`; none is started or contacted")
	return func() error {
		found, err := target.ReadClientConfigs(*named, b.Defaults, b.Getenv)
		if err != nil {
			return err
		}
		for _, problem := range found.Problems {
			b.warn("skipped %v", problem)
		}
		for _, t := range found.Targets {
			if t.Name != "" {
				b.Defaults.Posture.Neighbours = append(b.Defaults.Posture.Neighbours, t.Name)
			}
			if !slices.Contains(b.Inputs, t.Source.File) {
				b.Inputs = append(b.Inputs, t.Source.File)
			}
		}
		if len(*named) > 0 {
			b.warn("--client-config gives only the names of its servers; to compare with their tools too, use --from-client-config")
		}
		return nil
	}
}
