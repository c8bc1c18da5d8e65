// Package otlp exports a target's run as an OpenTelemetry trace, in OTLP's JSON over HTTP.
package otlp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/runner/result"
)

const (
	exportTimeout = 10 * time.Second

	kindInternal, kindClient = 1, 3
	statusError              = 2
)

// Exporter sends traces to a collector.
type Exporter struct {
	URL    *url.URL
	Header http.Header
}

type object = map[string]any

// Export sends one trace: a span for the target, one for each phase that ran, and one for each request.
func (e *Exporter) Export(ctx context.Context, report *result.Report, r *record.Record) error {
	resource := object{"attributes": attributes("service.name", "passmcp", "service.version", report.Passmcp.Version)}
	body, err := json.Marshal(object{"resourceSpans": []object{{"resource": resource, "scopeSpans": []object{{"scope": object{"name": "passmcp"}, "spans": spansOf(report, r)}}}}})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = e.Header.Clone()
	request.Header.Set("Content-Type", "application/json")
	// A redirect would take the headers along, and they may hold a key.
	client := &http.Client{Timeout: exportTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("%s gave no answer", e.URL.Host)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered HTTP %d", e.URL.Host, response.StatusCode)
	}
	return nil
}

func spansOf(report *result.Report, r *record.Record) []object {
	var spans []object
	add := func(parent, name string, kind int, start time.Time, took time.Duration, fault string, pairs ...string) string {
		id := fmt.Sprintf("%016x", len(spans)+1)
		span := object{
			"traceId": r.TraceID, "spanId": id, "parentSpanId": parent, "name": name, "kind": kind, "attributes": attributes(pairs...),
			"startTimeUnixNano": strconv.FormatInt(start.UnixNano(), 10), "endTimeUnixNano": strconv.FormatInt(start.Add(took).UnixNano(), 10),
		}
		if fault != "" {
			span["status"] = object{"code": statusError, "message": fault}
		}
		spans = append(spans, span)
		return id
	}
	root := add("", report.Mode+" "+report.Target.Name, kindInternal, r.Started, r.Duration, report.Blocked,
		"passmcp.endpoint", report.Target.Endpoint, "passmcp.grade", report.Score.Grade)
	parents := map[string]string{}
	for i, phase := range record.PhaseFact.All(r) {
		if end := phase.Value; !end.Started.IsZero() {
			parents[string(end.Phase)] = add(root, string(end.Phase), kindInternal, end.Started, end.Duration, end.Blocked, "passmcp.status", string(report.Phases[i].Status))
		}
	}
	for _, e := range r.Events {
		if e.Kind != record.Exchange {
			continue
		}
		fault := ""
		if e.Failure != nil {
			fault = e.Failure.Message
		}
		add(cmp.Or(parents[string(e.Phase)], root), cmp.Or(e.RPC.Method, e.Method, string(e.Label)), kindClient, e.Time, e.Timings.Total, fault,
			"passmcp.request", record.Reference(e.Seq), "passmcp.label", string(e.Label), "passmcp.subject", e.Subject, "passmcp.outcome", e.Outcome(), "url.full", e.URL)
	}
	return spans
}

// attributes takes keys and values in turn, and leaves out those that are empty.
func attributes(pairs ...string) []object {
	all := []object{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			all = append(all, object{"key": pairs[i], "value": object{"stringValue": pairs[i+1]}})
		}
	}
	return all
}
