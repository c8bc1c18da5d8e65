package record

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/text/redact"
)

const issued = "issued-in-mid-run-81c4e9f2"

func sealed(t *testing.T) *Record {
	t.Helper()
	var log Log
	log.Add(&Event{
		Kind: Exchange, Phase: settings.Handshake, Label: Initialize, URL: "https://h.example/mcp?token=abc", Status: 200,
		RequestHeaders: Headers{"authorization": "Bearer unknown-to-the-set"}, ResponseHeaders: Headers{"x-echo": issued},
		Received: []Body{{JSON: json.RawMessage("{\n\"jsonrpc\": \"2.0\", \"id\": 1, \"result\": {\"n\": 1.0, \"n\": \"" + issued + "\"}}")}, {Text: "\xff" + issued}},
	})
	log.Add(&Event{Kind: Exchange, Phase: settings.Handshake, Label: Discover, Failure: &Failure{Kind: Halted, Message: issued}})
	for _, phase := range settings.Phases {
		end := PhaseFact.Note(PhaseEnd{Phase: phase})
		end.Phase = phase
		log.Add(end)
	}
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
	if len(r.Labelled(Discover)) != 0 {
		t.Error("a request that our own halt cut off counts as evidence")
	}
}

func TestADamagedRecordIsRefused(t *testing.T) {
	whole := string(sealed(t).NDJSON)
	lines := strings.SplitAfter(whole, "\n")
	for want, text := range map[string]string{
		"line 1":                          "",
		"not the opening event":           lines[1],
		"upgrade passmcp":                 strings.Replace(lines[0], `"version":2`, `"version":99`, 1),
		"line 4: the fact phase: json":    strings.Replace(whole, `{"phase":{"phase":"net"}}`, `{"phase":{"phase":7}}`, 1),
		"each of the nine phases":         strings.Replace(whole, `{"phase":{"phase":"catalog"}}`, `{"phase":{"phase":"[REDACTED]"}}`, 1),
		`line 2: the phase is "greeting"`: strings.Replace(whole, `"phase":"handshake"`, `"phase":"greeting"`, 1),
		"line 2: it names req#40":         strings.Replace(whole, `"status":200`, `"control":40`, 1),
		"the fact use: it names req#0":    strings.Replace(whole, `"status":200`, `"facts":{"use":{}}`, 1),
		"the probe ping: the state is":    strings.Replace(whole, `"events":`, `"probes":[{"label":"ping"}],"events":`, 1),
		"has 1 events":                    lines[0] + lines[1],
		"line 2: event has seq 2":         lines[0] + lines[2] + lines[1],
		"line 3: unexpected end of JSON":  lines[0] + lines[1] + lines[2][:20],
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
