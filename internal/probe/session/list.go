package session

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/message"
	"github.com/passmcp/passmcp-action/internal/record"
)

// PageError says that a page of a list came without its items.
type PageError struct {
	List mcp.List
	// Page counts from 1.
	Page   int
	Answer Reply
}

func (e *PageError) Error() string {
	if e.Answer.HasResult() {
		return e.List.Method + " answered without an array of " + e.List.Member
	}
	return fmt.Sprintf("page %d of %s could not be read: %s got %s", e.Page, e.List.Method, record.Reference(e.Answer.Seq), e.Answer.OutcomeInWords())
}

// List reads a list to its end, declared or not. With an error it returns the items so far.
func (c *Client) List(list mcp.List, label record.Label) ([]gjson.Result, error) {
	var (
		items  []gjson.Result
		params message.Object
		s, ctx = c.Server, c.Server.ctx
		limits = s.Settings.Limits
		seen   = map[string]bool{}
	)
	if c.IgnoresUnknown.Load() && !c.Peer().Declares(list.Capability) {
		ctx = s.Within(ShortLimit)
	}
	for page := 1; ; page++ {
		answer := c.SendContext(ctx, message.Request{Label: label, Method: list.Method, Params: params})
		result := answer.FullResult()
		entries := result.Get(list.Member)
		if params["cursor"] == "" && !listsMore(entries, items) {
			answer.SetAside = record.PastLastPage
			return items, nil
		}
		if !answer.HasResult() || !entries.IsArray() {
			return items, &PageError{list, page, answer}
		}
		items = append(items, entries.Array()...)
		cursor := result.Get("nextCursor")
		switch {
		case list == mcp.Tools && len(items) > limits.Tools:
			return items, s.Exceed("max-tools", "the server lists more than %d tools", limits.Tools)
		case mcp.HasUnusableCursor(result):
			return items, fmt.Errorf("%s is cut off: the nextCursor of %s is not a string", list.Method, record.Reference(answer.Seq))
		case cursor.Type != gjson.String || cursor.Str == "" && seen[""]:
			return items, nil
		case seen[cursor.Str]:
			return items, fmt.Errorf("%s never ends: %s repeats a cursor", list.Method, record.Reference(answer.Seq))
		case page == limits.Pages:
			return items, s.Exceed("max-pages", list.Method+" has more than %d pages", limits.Pages)
		}
		seen[cursor.Str], params = true, message.Object{"cursor": cursor.Str}
	}
}

// listsMore tells what an empty cursor stood for. It is a cursor like any other, yet many servers end a list with one.
func listsMore(page gjson.Result, listed []gjson.Result) bool {
	first := page.Get("0")
	return page.IsArray() && first.Exists() && !slices.ContainsFunc(listed, func(item gjson.Result) bool { return item.Raw == first.Raw })
}
