package probe

import (
	"errors"
	"net/http"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp/authmeta"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/record"
)

// probeClientDocument fetches a client ID metadata document as an authorization server would, or takes it from its file.
func (r *run) probeClientDocument() error {
	var raw []byte
	if saved := r.target.Saved; saved != nil {
		raw = []byte(saved.Result.Raw)
		if err := r.budget.AdmitSaved(raw); err != nil {
			return err
		}
		r.add(&record.Event{
			Kind: record.Note, Label: record.ClientMetadata, Status: http.StatusOK, ResponseBytes: len(raw), Received: []record.Body{observe.Verbatim(raw)},
		})
	} else {
		answer := r.exchange(r.within(metadataLimit), record.ClientMetadata, r.plainGet(r.target.URL.String()), r.http.Fetch)
		if raw = answer.body(); answer.Status == 0 {
			return errors.New("the document could not be fetched: " + answer.Failure.Message)
		}
	}
	// What the document leaks must not travel on in our reports.
	client := authmeta.Parse(raw)
	r.secrets.Add(client.Text("client_secret"))
	for _, key := range client.Keys() {
		for _, member := range authmeta.PrivateKeyMembers {
			r.secrets.Add(key.Text(member))
		}
	}
	return nil
}

// lintClient is all of a run whose target is a client's document.
func (r *run) lintClient() {
	for _, name := range settings.Phases {
		r.phase.Store(name)
		end := record.PhaseEnd{Phase: name, Skipped: settings.NotSelected}
		if name == settings.Discovery {
			end = r.probePhase(phase{name: name, probe: (*run).probeClientDocument})
		}
		note(r, record.PhaseFact, end)
	}
}
