package mcp

import (
	"slices"
	"testing"
)

func TestAFeatureLastsFromTheRevisionThatAddsItToTheOneThatDropsIt(t *testing.T) {
	for name, c := range map[string][2][]string{
		"batches":          {With(Batches), {"2025-03-26"}},
		"tasks":            {With(Tasks), {"2025-11-25", "2026-07-28"}},
		"two features":     {With(VersionHeader, Handshake), {"2025-06-18", "2025-11-25"}},
		"first and newest": {{First(OAuth), Newest(Handshake), Newest()}, {"2025-03-26", "2025-11-25", "2026-07-28"}},
	} {
		if !slices.Equal(c[0], c[1]) {
			t.Errorf("%s: got %q, want %q", name, c[0], c[1])
		}
	}
	if Handshake.In("1999-01-01") || Stateless.In("2999-01-01") || Handshake.In("") {
		t.Error("an unknown revision has a feature")
	}
}

func TestEachRevisionIsOfOneGenerationAndDropsOnlyWhatItHad(t *testing.T) {
	if !slices.IsSorted(Revisions) {
		t.Errorf("the revisions are out of order: %q", Revisions)
	}
	for i, row := range history {
		if Handshake.In(row.revision) == Stateless.In(row.revision) {
			t.Errorf("%s is of both generations, or of neither", row.revision)
		}
		for _, dropped := range row.drops {
			if !dropped.In(history[i-1].revision) {
				t.Errorf("%s drops feature %d, which the revision before it lacks", row.revision, dropped)
			}
		}
	}
}
