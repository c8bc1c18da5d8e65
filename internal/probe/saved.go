package probe

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/internal/version"
)

// recordSaved makes the record that a server would have left by listing what the file holds. It contacts nothing.
func recordSaved(t *target.Target) (*record.Record, error) {
	started := time.Now()
	r := &run{target: t, settings: t.Settings, secrets: t.Redactor(), halt: func(error) {}}
	r.budget = &wire.Budget{Limits: r.settings.Limits, Halt: r.halt}
	for _, phase := range settings.Phases {
		r.phase.Store(phase)
		end := record.PhaseEnd{Phase: phase, Skipped: settings.NotSelected}
		if phase == settings.Catalog {
			end = record.PhaseEnd{Phase: phase, Started: started.UTC()}
			if err := r.addSaved(t.Saved); err != nil {
				end.Blocked = err.Error()
			}
		}
		note(r, record.PhaseFact, end)
	}
	return r.log.Seal(record.Header{
		Passmcp: version.String(), TraceID: randomHex(16), Started: started.UTC(), Duration: time.Since(started), Settings: r.settings,
		Target: record.Target{Name: t.Name, Endpoint: t.Endpoint(), AuthMode: t.Credentials.Mode()},
	}, r.secrets)
}

func (r *run) addSaved(saved *target.Saved) error {
	if err := r.budget.AdmitSaved([]byte(saved.Result.Raw)); err != nil {
		return err
	}
	if limit := r.settings.Limits.Tools; saved.Result.Get("tools.#").Int() > int64(limit) {
		return r.exceed("max-tools", "the file lists more than %d tools", limit)
	}
	capabilities := object{}
	for _, list := range mcp.Lists {
		if saved.Result.Get(list.Member).Exists() {
			capabilities[list.Capability] = object{}
			r.addSavedReply(saved, record.LabelOf(list), list.Method, savedPage(saved.Result, list))
		}
	}
	opening := object{"capabilities": capabilities}
	if instructions := saved.Result.Get("instructions"); instructions.Exists() {
		opening["instructions"] = json.RawMessage(instructions.Raw)
	}
	answer := r.addSavedReply(saved, record.SavedOpening, "", string(encode(opening)))
	note(r, record.SessionFact, record.Session{Connection: 1, Revision: saved.Revision, Transport: record.File, Opening: answer.Seq})
	if saved.Result.Get("nextCursor").Str != "" || mcp.HasUnusableCursor(saved.Result) {
		return errors.New("the file is one page of a longer list, as its nextCursor shows; join the pages and leave the cursor out")
	}
	return nil
}

// savedPage returns a result without the other lists, and every other byte as it was.
func savedPage(result gjson.Result, list mcp.List) string {
	var members []string
	for name, value := range result.ForEach {
		if !slices.ContainsFunc(mcp.Lists, func(other mcp.List) bool { return other != list && other.Member == name.Str }) {
			members = append(members, name.Raw+":"+value.Raw)
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (r *run) addSavedReply(saved *target.Saved, label record.Label, method, result string) *record.Event {
	raw := []byte(`{"jsonrpc":"2.0","id":1,"result":` + result + `}`)
	return r.add(&record.Event{
		Kind: record.Note, Label: label, Connection: 1, Revision: saved.Revision, RPC: record.RPC{Method: method}, ResponseBytes: len(raw),
		Received: []record.Body{observe.Body(observe.Message{Raw: raw, Method: method, ID: []byte("1"), Revision: saved.Revision})},
	})
}
