package record

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/internal/text/redact"
)

const issued = "issued-in-mid-run-81c4e9f2"

func sealed(t *testing.T) *Record {
	t.Helper()
	var log Log
	log.Add(&Event{
		Kind: Exchange, Label: Initialize, URL: "https://h.example/mcp?token=abc", Status: 200,
		RequestHeaders: Headers{"authorization": "Bearer unknown-to-the-set"}, ResponseHeaders: Headers{"x-echo": issued},
		Received: []Body{{JSON: json.RawMessage("{\n\"jsonrpc\": \"2.0\", \"id\": 1, \"result\": {\"n\": 1.0, \"n\": \"" + issued + "\"}}")}, {Text: "\xff" + issued}},
	})
	log.Add(&Event{Kind: Exchange, Label: Liveness, Failure: &Failure{Kind: Halted, Message: issued}})
	secrets := &redact.Set{}
	secrets.Add(issued)
	r, err := log.Seal(Header{}, secrets)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestSealingMasksAndKeepsTheRestAsItCame(t *testing.T) {
	r := sealed(t)
	for _, private := range []string{issued, "unknown-to-the-set", "token=abc"} {
		if bytes.Contains(r.NDJSON, []byte(private)) {
			t.Errorf("the record holds %s", private)
		}
	}
	if got := r.Event(1).Result().Raw; got != `{"n":1.0,"n":"[REDACTED]"}` {
		t.Errorf("the result is %s", got)
	}
	if len(r.Labelled(Liveness)) != 0 {
		t.Error("a request that our own halt cut off counts as evidence")
	}
}

func TestADamagedRecordIsRefused(t *testing.T) {
	lines := strings.SplitAfter(string(sealed(t).NDJSON), "\n")
	for want, text := range map[string]string{
		"line 1":                         "",
		"not the opening event":          lines[1],
		"upgrade passmcp":                strings.Replace(lines[0], `"version":1`, `"version":99`, 1),
		"has 1 events":                   lines[0] + lines[1],
		"line 2: event has seq 2":        lines[0] + lines[2] + lines[1],
		"line 3: unexpected end of JSON": lines[0] + lines[1] + lines[2][:20],
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
