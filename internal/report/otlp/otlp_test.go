package otlp

import (
	"encoding/base64"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"testing"

	tracev1 "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/passmcp/passmcp-action/internal/check/checktest"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/judge"
)

func TestTheOfficialTypesReadTheTrace(t *testing.T) {
	bodies := make(chan string, 1)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
	}))
	defer collector.Close()
	address, _ := url.Parse(collector.URL)
	evidence := checktest.Start(t, checktest.HTTP, nil).Probe()
	report := judge.Of(evidence)
	if err := (&Exporter{address, http.Header{}}).Export(t.Context(), report, evidence); err != nil {
		t.Fatal(err)
	}

	// OTLP's JSON differs from protobuf's only in writing ids as hex.
	asProtobufJSON := regexp.MustCompile(`Id":"[0-9a-f]+"`).ReplaceAllStringFunc(<-bodies, func(match string) string {
		id, _ := hex.DecodeString(match[5 : len(match)-1])
		return `Id":"` + base64.StdEncoding.EncodeToString(id) + `"`
	})
	var traces tracev1.TracesData
	if err := protojson.Unmarshal([]byte(asProtobufJSON), &traces); err != nil {
		t.Fatal(err)
	}
	spans, known := traces.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans(), map[string]bool{"": true}
	for _, span := range spans {
		if hex.EncodeToString(span.GetTraceId()) != report.TraceID || len(span.GetSpanId()) != 8 || !known[string(span.GetParentSpanId())] || span.GetEndTimeUnixNano() < span.GetStartTimeUnixNano() {
			t.Errorf("bad span %v", span)
		}
		known[string(span.GetSpanId())] = true
	}
	if want := 1 + len(settings.Phases) + report.Telemetry.Requests; len(spans) != want {
		t.Errorf("%d spans, want %d", len(spans), want)
	}
}
