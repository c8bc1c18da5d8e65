package view_test

import (
	"slices"
	"testing"

	"github.com/passmcp/passmcp-action/internal/check"
	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	"github.com/passmcp/passmcp-action/internal/check/view"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
)

func TestMain(m *testing.M) { ct.Main(m) }

func TestAToolIsExercisedOnceHoweverManySessionsCallIt(t *testing.T) {
	e := check.NewEvidence(ct.Start(t, ct.DualHTTP, nil).Probe())
	if calls, _ := view.Calls(e); len(calls) != 2 || !slices.Equal(view.Exercised(e), []string{"find_book"}) {
		t.Errorf("%d calls exercised %q", len(calls), view.Exercised(e))
	}
}

func TestAToolThatGivesAnErrorIsCalledButNotExercised(t *testing.T) {
	e := check.NewEvidence(ct.Start(t, ct.HTTP, fake.Returning(fake.ToolError("the shelf is away"))).Probe())
	if calls, _ := view.Calls(e); len(calls) != 1 || len(view.Exercised(e)) != 0 {
		t.Errorf("%d calls exercised %q", len(calls), view.Exercised(e))
	}
}
