package option

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"
)

// manyFlags is the number from which a command's flags are listed under headings.
const manyFlags = 25

// Help lists a command's flags. A long list is grouped under headings, with the common flags first.
func Help(flags *pflag.FlagSet) string {
	var out strings.Builder
	section := func(title string, listed []*pflag.Flag) {
		if len(listed) == 0 {
			return
		}
		fmt.Fprintf(&out, "\n%s:\n", title)
		table := tabwriter.NewWriter(&out, 0, 0, 3, ' ', 0)
		for _, flag := range listed {
			_, usage := pflag.UnquoteUsage(flag)
			if fallback := Default(flag); fallback != "" {
				usage += " (default " + fallback + ")"
			}
			fmt.Fprintf(table, "  %s\t%s\n", Synopsis(flag), usage)
		}
		_ = table.Flush() // a strings.Builder takes all
	}
	if all := where(flags, func(*pflag.Flag) bool { return true }); len(all) < manyFlags {
		section("Flags", all)
		return strings.TrimSpace(out.String())
	}
	section("Common flags", With(flags, Common))
	for _, heading := range Headings {
		section(string(heading), slices.DeleteFunc(Under(flags, heading), func(flag *pflag.Flag) bool { return Is(flag, Common) }))
	}
	section("Other flags", Under(flags, ""))
	return strings.TrimSpace(out.String())
}

// Synopsis returns a flag as it is typed, such as "-o, --output format".
func Synopsis(flag *pflag.Flag) string {
	synopsis := "--" + flag.Name
	if flag.Shorthand != "" {
		synopsis = "-" + flag.Shorthand + ", " + synopsis
	}
	if value, _ := pflag.UnquoteUsage(flag); flag.Value.Type() != "bool" {
		synopsis += " " + value
	}
	return synopsis
}
