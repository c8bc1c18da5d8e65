package execution_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
)

func TestOnlyToolsThatWereCalledAreNamedAsCalled(t *testing.T) {
	all := []string{"find_book", "lend_1", "lend_2", "lend_3"}
	for throttled, want := range map[string][]string{"none": all, "lend_2": all[:2]} {
		t.Run(throttled, func(t *testing.T) {
			t.Parallel()
			options := []fake.Option{fake.When(func(call *fake.Call) bool { return call.Params.Get("name").Str == throttled },
				fake.Always(fake.Reply{Status: http.StatusTooManyRequests}))}
			for _, name := range all[1:] {
				options = append(options, ct.OtherTool(`{"name": "`+name+`"}`))
			}
			report := ct.Start(t, ct.HTTP, fake.With(options...), func(r *ct.Rig) { r.Target.Settings.Calls.AllowMutations = true }).Report()
			if got := report.Execution; !slices.Equal(got.Called, want) || len(got.NotCalled) != len(all)-len(want) {
				t.Errorf("got %+v; want %v called, and a reason for each other", got, want)
			}
			if got := ct.Worst(report, "execution.policy").Detail; !strings.Contains(got, fmt.Sprintf("4 listed, %d called", len(want))) {
				t.Errorf("the summary is %q", got)
			}
		})
	}
}
