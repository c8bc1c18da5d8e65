package settings

import "testing"

func TestAHostIsExpectedByNameDomainOrRange(t *testing.T) {
	w := Watch{Expected: []string{"api.example", ".cdn.example", "10.0.0.0/8", "localhost"}}
	for host, want := range map[string]bool{
		"api.example": true, "cdn.example": true, "a.cdn.example": true, "10.1.2.3": true, "127.0.0.1": true,
		"evilcdn.example": false, "a.api.example": false, "11.0.0.1": false, "": false,
	} {
		if w.Expects(host) != want {
			t.Errorf("Expects(%q) is not %v", host, want)
		}
	}
}

func TestEveryPhaseIsSelectedUnlessSomeAreNamed(t *testing.T) {
	named := Settings{Phases: []Phase{Catalog}}
	if !Default().Selects(Net) || !named.Selects(Catalog) || named.Selects(Net) || !Catalog.ComesAfter(Net) || Net.ComesAfter(Net) {
		t.Error("a phase is misjudged")
	}
}
