package checktest

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/passmcp/passmcp-action/internal/evidence/replay"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/runner/attestation"
	"github.com/passmcp/passmcp-action/runner/result"
)

// replaysAlike demands that the bytes of telemetry.ndjson give the live report again, and that its statement is valid
// and has its score. It catches a check that depends on the clock or on the order of a map, or changes its evidence.
func replaysAlike(t *testing.T, r *record.Record, live *result.Report) {
	t.Helper()
	replayed, err := replay.Bytes(bytes.Clone(r.NDJSON))
	if err != nil {
		t.Fatalf("the record does not replay: %v", err)
	}
	if !reflect.DeepEqual(replayed.Report, live) {
		t.Errorf("the replay differs from the live run%s", firstDifference(live.Findings(), replayed.Report.Findings()))
	}
	if live.Target.Transport == record.File {
		return // a statement vouches for a server, so the verifier refuses one about a saved list
	}
	encoded, err := json.Marshal(attestation.FromReport(live))
	if err != nil {
		t.Fatal(err)
	}
	statement, err := attestation.Parse(encoded)
	if err != nil {
		t.Fatalf("the statement is not valid: %v", err)
	}
	if score := statement.Predicate.Score; live.Complete && (score.Total != live.Score.Total || score.Grade != live.Score.Grade) {
		t.Errorf("the statement's score is %v, and the report's %v", score.Total, live.Score.Total)
	}
}

func firstDifference(live, replayed []result.Finding) string {
	for i := range min(len(live), len(replayed)) {
		if !reflect.DeepEqual(live[i], replayed[i]) {
			return "\nlive:     " + describe(live[i]) + "\nreplayed: " + describe(replayed[i])
		}
	}
	return ""
}
