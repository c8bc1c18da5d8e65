package check

import (
	"cmp"
	"slices"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/record"
	"github.com/passmcp/passmcp-action/runner/result"
)

// That an item is missing means something only in a list that the record holds from its first page to its last. The
// phase's end does not show that: a record that passes a limit later loses pages that were read.

var catalogEnd = Memo(func(e *Evidence) record.PhaseEnd {
	for _, noted := range record.PhaseFact.All(e.Record) {
		if noted.Value.Phase == settings.Catalog {
			return noted.Value
		}
	}
	return record.PhaseEnd{Skipped: settings.NotSelected}
})

// whyCatalogIsCut is empty if the catalogue is whole, and if it was not asked for.
var whyCatalogIsCut = Memo(func(e *Evidence) string {
	why := catalogEnd(e).Blocked
	for _, noted := range record.SessionFact.All(e.Record) {
		if opening := e.Event(noted.Value.Opening); opening.Failed(record.Halted) {
			why = cmp.Or(why, opening.Failure.Message)
		}
	}
	for _, list := range append(slices.Clone(mcp.Lists), mcp.Skills) {
		if page := e.lostPage(list); page != nil {
			why = cmp.Or(why, page.Failure.Message)
		}
	}
	return why
})

// lostPage returns a page that was given up or dropped. A list that is neither declared nor served has none to lose.
func (e *Evidence) lostPage(list mcp.List) *record.Event {
	for _, page := range e.Halted(record.LabelOf(list)) {
		if s, _ := e.SessionOf(page); s.Answer == nil || s.Declares(list.Capability) || page.Status < 300 && page.ResponseBytes > 0 {
			return page
		}
	}
	return nil
}

// CatalogIsWhole reports whether every list was read to its end, and the record holds all of it.
func (e *Evidence) CatalogIsWhole() bool {
	return catalogEnd(e).Skipped == "" && whyCatalogIsCut(e) == ""
}

// ListIsWhole is CatalogIsWhole for one list.
func (e *Evidence) ListIsWhole(list mcp.List) bool {
	if e.CatalogIsWhole() {
		return true
	}
	lastPages := map[int]*record.Event{}
	for _, page := range e.Labelled(record.LabelOf(list)) {
		lastPages[page.Connection] = page
	}
	for _, page := range lastPages {
		if reply := page.Result(); !reply.Get(list.Member).IsArray() || reply.Get("nextCursor").String() != "" {
			return false
		}
	}
	return len(lastPages) > 0 && e.lostPage(list) == nil
}

// listIsCut reports whether the run set out to read a list that the server has, and the record lacks some of it.
func (e *Evidence) listIsCut(list mcp.List) bool {
	sessions, _ := Sessions(e)
	isDeclared := slices.ContainsFunc(sessions, func(s Session) bool { return s.Declares(list.Capability) })
	return whyCatalogIsCut(e) != "" && !e.ListIsWhole(list) && (isDeclared || e.lostPage(list) != nil)
}

// needWholeCatalog keeps a check of the catalogue from vouching for a part of one. What it found there stands.
func (r *Report) needWholeCatalog() {
	if r.check.Phase != settings.Catalog || catalogEnd(r.Evidence).Skipped != "" || whyCatalogIsCut(r.Evidence) == "" {
		return
	}
	if slices.ContainsFunc(r.verdicts, func(v *Verdict) bool { return v.status == result.Pass }) {
		r.LeftUnchecked("the catalogue was not read to its end: %s", whyCatalogIsCut(r.Evidence))
	}
}
