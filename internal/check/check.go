// Package check declares and runs checks. A check is a pure function of one target's record; the families are in the
// folders below, and package all links them in.
package check

import (
	"cmp"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/version"
	"github.com/passmcp/passmcp-action/runner/result"
)

// Inventory is the version of the checks as a whole. It changes when a release judges the same record differently.
const Inventory = "1"

// Check is one rule, with everything that reports and docs say about it.
type Check struct {
	// ID is kept for ever, since policies name it.
	ID string
	// Title says what holds when the check passes.
	Title string
	// Phase is where its findings are filed. It decides their score category.
	Phase settings.Phase
	// Passive says that it needs none of its phase's probes, so that it also runs in a scan and after an early stop.
	Passive bool
	// Aliases are mcp-posture's ids for the same defect.
	Aliases []string
	Basis   Basis
	// Revisions are those in which the rule holds; nil means all.
	Revisions []string
	Why, Fix  string
	Run       func(*Report)

	// Family is the folder that declares the check. Declare sets it.
	Family string
}

// catalogue is filled while packages initialise, and only read afterwards.
var catalogue []*Check

// Declare adds a check to the catalogue.
func Declare(c Check) *Check {
	_, file, _, _ := runtime.Caller(1)
	c.Family = path.Base(path.Dir(file))
	if c.Revisions == nil {
		c.Revisions = mcp.Revisions
	}
	at, _ := slices.BinarySearchFunc(catalogue, &c, func(a, b *Check) int {
		return cmp.Or(cmp.Compare(slices.Index(settings.Phases, a.Phase), slices.Index(settings.Phases, b.Phase)), cmp.Compare(a.ID, b.ID))
	})
	catalogue = slices.Insert(catalogue, at, &c)
	return &c
}

// All returns the catalogue, by phase and then by id.
func All() []*Check { return slices.Clone(catalogue) }

// Find returns the checks that an id or alias names.
func Find(name string) []*Check {
	return slices.DeleteFunc(All(), func(c *Check) bool {
		return !slices.ContainsFunc(c.names(), func(known string) bool { return strings.EqualFold(known, name) })
	})
}

// Names returns every id and alias.
func Names() []string {
	var names []string
	for _, c := range catalogue {
		names = append(names, c.names()...)
	}
	return names
}

func (c *Check) names() []string { return append([]string{c.ID}, c.Aliases...) }

// DocURL returns the check's entry in the manual.
func (c *Check) DocURL() string {
	return version.Home + "/blob/main/docs/checks.md#" + strings.ReplaceAll(c.ID, ".", "")
}

// Spec returns the rule that the check rests on.
func (c *Check) Spec() result.Spec {
	return result.Spec{Level: c.Basis.Level, Section: c.Basis.Section, URL: c.Basis.URL, Revisions: c.Revisions}
}
