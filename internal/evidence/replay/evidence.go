package replay

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/judge/rubric"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/version"
	"github.com/passmcp/passmcp-action/runner/attestation"
)

// Evidence finds the statement's own record at a place, and replays it. It is an error, which names what differs,
// if the statement does not follow from that record.
func Evidence(s *attestation.Statement, place string) (*Replayed, error) {
	content, err := recordOf(s, place)
	if err != nil {
		return nil, err
	}
	replayed, err := Bytes(content)
	if err != nil {
		return nil, fmt.Errorf("the statement's record: %w", err)
	}
	found := differences(s, attestation.FromReport(replayed.Report))
	if len(found) == 0 {
		return replayed, nil
	}
	if judge := s.Predicate.Instrument.Version; judge != version.String() {
		found = append(found, fmt.Sprintf("passmcp %s made the statement and this is %s, whose checks may differ; verify with that version", judge, version.String()))
	}
	return nil, errors.New("the statement does not follow from its record:\n" + strings.Join(found, "\n"))
}

func recordOf(s *attestation.Statement, place string) ([]byte, error) {
	want := s.Predicate.Evidence.RecordSHA256
	if want == "" {
		return nil, errors.New("the statement names no record, so no evidence can bear it out")
	}
	names, err := Find(place)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		content, err := os.ReadFile(name) //nolint:gosec // the user names the folder
		if err != nil {
			return nil, err
		}
		if got := (&record.Record{NDJSON: content}).SHA256(); got == want {
			return content, nil
		} else if len(names) == 1 {
			return nil, fmt.Errorf("the digest of %s is %s, and the statement names %.64s; it was changed or is another run's", name, got, want)
		}
	}
	return nil, fmt.Errorf("none of the %d records in %s has the digest %.64s that the statement names", len(names), place, want)
}

// differences leaves out only what depends on the build that judged: its version and its links.
func differences(stated, remade *attestation.Statement) []string {
	var found []string
	a, b := stated.Predicate, remade.Predicate
	for _, field := range []struct {
		name           string
		stated, remade any
	}{
		{"target", a.Target, b.Target}, {"specRevision", a.JudgedAgainst.SpecRevision, b.JudgedAgainst.SpecRevision},
		{"ranAt", a.RanAt.UTC(), b.RanAt}, {"took", a.Took, b.Took}, {"traceId", a.TraceID, b.TraceID},
		{"mode", a.Mode, b.Mode}, {"leftOut", strings.Join(a.LeftOut, ", "), strings.Join(b.LeftOut, ", ")}, {"origin", a.Origin, b.Origin},
		{"catalogSha256", a.Evidence.CatalogSHA256, b.Evidence.CatalogSHA256}, {"blocked", a.Blocked, b.Blocked},
		{"rubric", a.JudgedAgainst.Rubric, b.JudgedAgainst.Rubric}, {"score", scoreText(a.Score), scoreText(b.Score)},
	} {
		if !reflect.DeepEqual(field.stated, field.remade) {
			found = append(found, fmt.Sprintf("%s: stated %+v, and the record gives %+v", field.name, field.stated, field.remade))
		}
	}
	was, now := verdictTexts(stated), verdictTexts(remade)
	ids := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(now))
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		if was[id] != now[id] {
			found = append(found, fmt.Sprintf("%s: stated %s, and the record gives %s", id, cmp.Or(was[id], "no verdict"), cmp.Or(now[id], "no verdict")))
		}
	}
	return found
}

func scoreText(score *attestation.Score) string {
	if score == nil {
		return "none"
	}
	return fmt.Sprintf("%.6g (%s)", score.Total, score.Grade)
}

func verdictTexts(s *attestation.Statement) map[string]string {
	texts := map[string]string{}
	for _, f := range s.Findings() {
		texts[f.ID] = fmt.Sprintf("%s in %s %v", rubric.Level(f), f.Phase, f.Evidence)
		if f.Withheld {
			texts[f.ID] += " on withheld content"
		}
	}
	return texts
}
