package plan

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/passmcp/passmcp-action/internal/render"
)

func outputFlags(b *Builder) func() error {
	name := b.Flags.StringP("output", "o", "text", "the `format` to print: "+strings.Join(render.Names(), ", "))
	b.Flags.StringVar(&b.ReportDir, "report-dir", "", "write every report and the evidence to this `folder`")
	b.Flags.BoolVarP(&b.Verbose, "verbose", "v", false, "show every finding, also those that passed")
	plain := b.Flags.Bool("no-color", false, "use no colour; NO_COLOR does the same")
	return func() error {
		format, err := render.Named(*name)
		if err != nil {
			return fmt.Errorf("--output: %w", err)
		}
		if b.Stdout != nil {
			b.Outputs = append(b.Outputs, Output{Format: format, Writer: b.Stdout})
		}
		b.Color = !*plain && b.Getenv("NO_COLOR") == "" && b.Getenv("TERM") != "dumb" && IsTerminal(b.Stdout)
		return nil
	}
}

// IsTerminal reports whether a person is watching a stream.
func IsTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) //nolint:gosec // a descriptor fits an int
}
