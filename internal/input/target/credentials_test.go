package target

import (
	"strings"
	"testing"
)

func TestAForgedCredentialHasTheFormAndNoneOfTheValues(t *testing.T) {
	forged := Credentials{
		Basic:   Value{Text: "reader:real"},
		Headers: []Value{{Name: "X-API-Key", Text: "real"}, {Name: "X-Auth", Text: "Key real"}, {Name: "X-Tenant", Text: "real"}},
	}.Forged("fake")
	if forged.Basic.Text != "passmcp:fake" || len(forged.Headers) != 2 || forged.Headers[0].Text != "fake" || forged.Headers[1].Text != "Key fake" {
		t.Errorf("%+v", forged)
	}
}

func TestBindTidiesTokensAndRefusesWhatCannotBeSent(t *testing.T) {
	for given, want := range map[string]string{" Bearer abc\n": "abc", "a b": "holds a space", "a\nb": "holds a space", "": "unset or empty"} {
		bound := &Target{Credentials: Credentials{Foreign: ForeignTokens{Expired: FromVariable("", "OLD")}}}
		if err := bound.Bind(func(string) string { return given }); err != nil && !strings.Contains(err.Error(), want) || err == nil && bound.Credentials.Foreign.Expired.Text != want {
			t.Errorf("%q gave %+v, %v", given, bound.Credentials.Foreign.Expired, err)
		}
	}
}
