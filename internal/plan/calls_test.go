package plan

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/internal/input/settings"
)

func TestToolArguments(t *testing.T) {
	var calls settings.Calls
	if err := addToolArguments(&calls, []string{"geo.find.city=Oslo, NO", "geo.find.zip=01234", "sum.terms= [1, 2]", "sum.note=a.b=c", "sum.empty="}); err != nil {
		t.Fatal(err)
	}
	const want = `{"geo.find":{"city":"Oslo, NO","zip":"01234"},"sum":{"empty":"","note":"a.b=c","terms":[1,2]}}`
	if got, _ := json.Marshal(calls.Arguments); string(got) != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	for _, bad := range []string{"", "sum.a", "a=hunter2", ".a=hunter2", "sum.=hunter2"} {
		if err := addToolArguments(&calls, []string{bad}); err == nil || !strings.Contains(err.Error(), "TOOL.PARAMETER=VALUE") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v", bad, err)
		}
	}
}
