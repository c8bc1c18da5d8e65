package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/report/folder"
	"github.com/passmcp/passmcp-action/internal/text/redact"
	"github.com/passmcp/passmcp-action/runner/result"
)

var _ = declareTargetFile(TargetFile{Name: folder.HAR, Write: writeHAR})

type harObject = map[string]any

type harPair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// writeHAR writes the exchanges as HAR 1.2, for a browser's network panel. One over stdio is shown as a POST.
func writeHAR(w io.Writer, report *result.Report, r *record.Record) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	// An entry at a time, so that a large record is not held twice.
	before := fmt.Sprintf(`{"log":{"version":"1.2","creator":{"name":"passmcp","version":%q},"entries":[`, report.Passmcp.Version)
	for _, e := range r.Events {
		if e.Kind != record.Exchange {
			continue
		}
		_, err := io.WriteString(w, before)
		if err = cmp.Or(err, encoder.Encode(harEntry(e))); err != nil {
			return err
		}
		before = ","
	}
	_, err := io.WriteString(w, strings.TrimPrefix(before, ",")+"]}}\n")
	return err
}

func harEntry(e *record.Event) harObject {
	ms := func(d time.Duration) float64 { return float64(max(d, 0).Microseconds()) / 1000 }
	t := e.Timings
	firstByte := cmp.Or(t.TTFB, t.Total)
	return harObject{
		"startedDateTime": e.Time.UTC().Format("2006-01-02T15:04:05.000Z"), "time": ms(t.Total),
		"comment": fmt.Sprintf("%s %s: %s", record.Reference(e.Seq), e.Phase, e.Label),
		"request": harRequest(e), "response": harResponse(e), "cache": harObject{},
		"timings": harObject{
			"dns": ms(t.DNS), "connect": ms(t.Connect + t.TLS), "ssl": ms(t.TLS), "send": 0,
			"wait": ms(firstByte - t.DNS - t.Connect - t.TLS), "receive": ms(t.Total - firstByte),
		},
	}
}

func harRequest(e *record.Event) harObject {
	address := strings.ReplaceAll(cmp.Or(e.URL, "stdio://server/"+url.PathEscape(e.RPC.Method)), redact.Mask, url.QueryEscape(redact.Mask))
	request := harObject{
		"method": cmp.Or(e.Method, http.MethodPost), "url": address, "httpVersion": "", "cookies": []harPair{},
		"headers": harHeaders(e.RequestHeaders), "queryString": []harPair{}, "headersSize": -1, "bodySize": e.RequestBytes,
	}
	if e.RequestBytes > 0 {
		request["postData"] = harObject{"mimeType": cmp.Or(e.RequestHeaders.Get("Content-Type"), "application/json"), "text": harText(e.Request)}
	}
	return request
}

func harResponse(e *record.Event) harObject {
	var text strings.Builder
	content := harObject{"size": e.ResponseBytes, "mimeType": cmp.Or(e.ResponseHeaders.Get("Content-Type"), "application/json")}
	for _, body := range e.Received {
		if e.MediaType() == "text/event-stream" {
			fmt.Fprintf(&text, "data: %s\n\n", harText(body))
		} else {
			text.WriteString(harText(body))
		}
		if body.Withheld != nil {
			content["comment"] = "content withheld; its SHA-256 is " + body.Withheld.SHA256
		}
	}
	content["text"] = text.String()
	status := e.Status
	if e.Method == "" && e.Failure == nil {
		status = http.StatusOK
	}
	response := harObject{
		"status": status, "statusText": http.StatusText(status), "httpVersion": "", "cookies": []harPair{}, "headers": harHeaders(e.ResponseHeaders),
		"content": content, "redirectURL": e.ResponseHeaders.Get("Location"), "headersSize": -1, "bodySize": e.ResponseBytes,
	}
	if e.Failure != nil {
		response["comment"] = e.Failure.Message
	}
	return response
}

func harText(body record.Body) string { return string(body.JSON) + body.Text }

func harHeaders(headers record.Headers) []harPair {
	pairs := make([]harPair, 0, len(headers))
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		pairs = append(pairs, harPair{name, headers[name]})
	}
	return pairs
}
