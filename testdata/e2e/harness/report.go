package harness

import (
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Report is the part of report.json that tests read. It is declared apart, as a user's program would declare it.
type Report struct {
	Complete bool
	Blocked  string
	Server   struct{ Revisions []string }
	Score    struct {
		Total float64
		Grade string
	}
	Phases []struct {
		Name, Status, Skipped string
		Findings              []Finding
	}
}

// Finding is one finding of a Report.
type Finding struct {
	ID, Status, Severity, Subject, Detail string
	Evidence, Aliases                     []string
	Points                                float64
}

// With returns the findings that have one of the statuses.
func (r Report) With(statuses ...string) []Finding {
	var found []Finding
	for _, phase := range r.Phases {
		for _, f := range phase.Findings {
			if slices.Contains(statuses, f.Status) {
				found = append(found, f)
			}
		}
	}
	return found
}

// IDs returns the sorted ids of the checks that have one of the statuses.
func (r Report) IDs(statuses ...string) []string {
	var ids []string
	for _, f := range r.With(statuses...) {
		ids = append(ids, f.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// ValidateJSON holds a document to an official schema, such as "sarif-schema-2.1.0.json".
func ValidateJSON(t testing.TB, schemaName, document string) {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(Schema(t, schemaName))
	if err != nil {
		t.Fatal(err)
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
	if err == nil {
		err = schema.Validate(value)
	}
	if err != nil {
		t.Errorf("not valid by %s: %.3000s", schemaName, err)
	}
}
