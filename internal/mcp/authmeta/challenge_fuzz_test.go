package authmeta

import (
	"strings"
	"testing"
)

func FuzzAQuotedValueIsReadBackWhole(f *testing.F) {
	for _, seed := range []string{`https://a.example/x`, `a", scope="b`, `\`, `, Basic realm=x`, `Bearer a="b,,= "`, ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		ParseChallenges(value) // whatever a header holds, parsing ends
		quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value)
		got := ParseChallenges(`Bearer realm="` + quoted + `", scope=read`)
		if len(got) != 1 || got[0].Params["realm"] != value || got[0].Params["scope"] != "read" {
			t.Errorf("%q gives %+v", value, got)
		}
	})
}
