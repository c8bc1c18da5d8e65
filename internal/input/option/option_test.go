package option

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/spf13/pflag"
)

func TestALongHelpHasHeadingsAndTheCommonFlagsFirst(t *testing.T) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	for i := range manyFlags {
		New(Set{flags, Limits}, fmt.Sprint("limit-", i), i, "a limit")
	}
	New(Set{flags, Reports}, "verbose,v", false, "say more", Common)
	New(Set{flags, Targets}, "only", []string(nil), "these `tools`", Commas, Key)
	flags.Bool("help", false, "help")
	want := `(?s)^Common flags:\n  -v, --verbose   say more\n\nTargets:\n  --only tools   these tools\n\nLimits:.*--limit-3 int +a limit \(default 3\).*Other flags:\n  --help   help$`
	if got := Help(flags); !regexp.MustCompile(want).MatchString(got) {
		t.Errorf("got:\n%s", got)
	}
	if keys := With(flags, Key); len(keys) != 1 || keys[0].Name != "only" {
		t.Errorf("the keys are %v", keys)
	}
}

func TestAListIsSplitAtCommasOnlyIfItSaysSo(t *testing.T) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	split, whole := New(Set{Flags: flags}, "split", []string(nil), "", Commas), New(Set{Flags: flags}, "whole", []string(nil), "")
	if err := flags.Parse([]string{"--split=a,b", "--whole=a,b"}); err != nil || len(*split) != 2 || len(*whole) != 1 {
		t.Errorf("got %q and %q, %v", *split, *whole, err)
	}
}
