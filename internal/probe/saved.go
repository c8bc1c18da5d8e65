package probe

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/message"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/probe/session"
	"github.com/passmcp/passmcp-action/internal/record"
)

// savedCatalog makes the events that a server would have left by listing what the file holds. It contacts nothing.
func savedCatalog(s *session.Server) error {
	saved := s.Target.Saved
	if err := s.Budget.AdmitSaved([]byte(saved.Result.Raw)); err != nil {
		return err
	}
	if limit := s.Settings.Limits.Tools; saved.Result.Get("tools.#").Int() > int64(limit) {
		return s.Exceed("max-tools", "the file lists more than %d tools", limit)
	}
	capabilities := message.Object{}
	for _, list := range mcp.Lists {
		if saved.Result.Get(list.Member).Exists() {
			capabilities[list.Capability] = message.Object{}
			addSavedReply(s, saved, record.LabelOf(list), list.Method, savedPage(saved.Result, list))
		}
	}
	opening := message.Object{"capabilities": capabilities}
	if instructions := saved.Result.Get("instructions"); instructions.Exists() {
		opening["instructions"] = json.RawMessage(instructions.Raw)
	}
	answer := addSavedReply(s, saved, record.SavedOpening, "", string(message.JSON(opening)))
	s.Add(record.SessionFact.Note(record.Session{Connection: 1, Revision: saved.Revision, Transport: record.File, Opening: answer.Seq}))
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

func addSavedReply(s *session.Server, saved *target.Saved, label record.Label, method, result string) *record.Event {
	raw := []byte(`{"jsonrpc":"2.0","id":1,"result":` + result + `}`)
	return s.Add(&record.Event{
		Kind: record.Note, Label: label, Connection: 1, Revision: saved.Revision, RPC: record.RPC{Method: method}, ResponseBytes: len(raw),
		Received: []record.Body{observe.Body(observe.Message{Raw: raw, Method: method, ID: []byte("1"), Revision: saved.Revision})},
	})
}
