package probe

import (
	"errors"
	"net/http"

	"github.com/passmcp/passmcp-action/internal/mcp/authmeta"
	"github.com/passmcp/passmcp-action/internal/probe/oauth"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/probe/session"
	"github.com/passmcp/passmcp-action/internal/record"
)

// clientDocument fetches a client ID metadata document as an authorization server would, or takes it from its file.
func clientDocument(s *session.Server) error {
	var raw []byte
	if saved := s.Target.Saved; saved != nil {
		raw = []byte(saved.Result.Raw)
		if err := s.Budget.AdmitSaved(raw); err != nil {
			return err
		}
		s.Add(&record.Event{
			Kind: record.Note, Label: record.ClientMetadata, Status: http.StatusOK, ResponseBytes: len(raw), Received: []record.Body{observe.Verbatim(raw)},
		})
	} else {
		answer := s.Fetch(s.Within(oauth.MetadataLimit), session.Fetch{Label: record.ClientMetadata, URL: s.Target.URL.String()})
		if raw = answer.Body(); answer.Status == 0 {
			return errors.New("the document could not be fetched: " + answer.Failure.Message)
		}
	}
	// What the document leaks must not travel on in our reports.
	client := authmeta.Parse(raw)
	s.Secrets.Add(client.Text("client_secret"))
	for _, key := range client.Keys() {
		for _, member := range authmeta.PrivateKeyMembers {
			s.Secrets.Add(key.Text(member))
		}
	}
	return nil
}
