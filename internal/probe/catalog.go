package probe

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

// probeCatalog reads every list to its end. A list that is cut off blocks the run, since the rest goes unchecked.
func (r *run) probeCatalog() error {
	var (
		mu       sync.Mutex
		probes   []func()
		problems = make([]error, len(r.sessions)*len(mcp.Lists))
	)
	for _, c := range r.sessions {
		for _, list := range mcp.Lists {
			slot := len(probes)
			probes = append(probes, func() {
				items, err := c.readList(list, record.LabelOf(list))
				mu.Lock()
				defer mu.Unlock()
				c.listed[list], problems[slot] = items, err
			})
		}
	}
	together(probes...)
	for _, err := range problems {
		if err != nil {
			return err
		}
	}
	var err error
	together(r.sessions[0].relistTools, func() { err = r.probeSkills() })
	return err
}

// maxRelistedBytes keeps a second reading of the tools from using up the target's limit.
const maxRelistedBytes = 4 << 20

func (c *client) relistTools() {
	bytes := 0
	for _, tool := range c.listed[mcp.Tools] {
		bytes += len(tool.Raw)
	}
	if len(c.listed[mcp.Tools]) > 1 && bytes <= maxRelistedBytes {
		c.send(request{label: record.RelistTools, method: mcp.Tools.Method})
	}
}

// readList also asks for a list that is not declared, since clients that ignore capabilities would see it.
func (c *client) readList(list mcp.List, label record.Label) ([]gjson.Result, error) {
	var (
		items  []gjson.Result
		params object
		limits = c.run.settings.Limits
		seen   = map[string]bool{}
	)
	ctx := c.run.ctx
	if c.ignoresUnknown.Load() && !c.declares(list.Capability) {
		ctx = c.run.within(ignoredLimit)
	}
	for page := 1; ; page++ {
		answer := c.send(request{label: label, method: list.Method, params: params, ctx: ctx})
		if params["cursor"] == "" && !listsMore(answer.result().Get(list.Member), items) {
			answer.Label = record.EmptyCursor
			return items, nil
		}
		if !answer.HasResult() || !answer.result().Get(list.Member).IsArray() {
			return items, c.whyCutOff(list, page, answer)
		}
		items = append(items, answer.result().Get(list.Member).Array()...)
		cursor := answer.result().Get("nextCursor")
		switch {
		case list == mcp.Tools && len(items) > limits.Tools:
			return items, c.run.exceed("max-tools", "the server lists more than %d tools", limits.Tools)
		case mcp.HasUnusableCursor(answer.result()):
			return items, fmt.Errorf("%s is cut off: the nextCursor of req#%d is not a string", list.Method, answer.Seq)
		case cursor.Type != gjson.String || cursor.Str == "" && seen[""]:
			return items, nil
		case seen[cursor.Str]:
			return items, fmt.Errorf("%s never ends: req#%d repeats a cursor", list.Method, answer.Seq)
		case page == limits.Pages:
			return items, c.run.exceed("max-pages", list.Method+" has more than %d pages", limits.Pages)
		}
		seen[cursor.Str], params = true, object{"cursor": cursor.Str}
	}
}

// listsMore tells what an empty cursor stood for. It is a cursor like any other, yet many servers end a list with one.
func listsMore(page gjson.Result, listed []gjson.Result) bool {
	first := page.Get("0")
	return page.IsArray() && first.Exists() && !slices.ContainsFunc(listed, func(item gjson.Result) bool { return item.Raw == first.Raw })
}

// whyCutOff is nil where a page without items leaves nothing unchecked, because the server has no such list.
func (c *client) whyCutOff(list mcp.List, page int, answer reply) error {
	switch r := c.run; {
	case answer.Status == http.StatusUnauthorized && r.settings.Mode == settings.Scan && r.target.Credentials.IsZero():
		return skipError(needsCredentials)
	case page == 1 && !c.declares(list.Capability):
		return nil
	case isDenial(answer):
		return r.whyDenied(answer)
	case page == 1 && list != mcp.Tools && answer.HasCode(mcp.MethodNotFound):
		return nil
	case answer.HasResult():
		if page == 1 && answer.result().Get(list.Member).Raw == "null" {
			return nil
		}
		return errors.New(list.Method + " answered without an array of " + list.Member)
	}
	return fmt.Errorf("page %d of %s could not be read: req#%d got %s", page, list.Method, answer.Seq, answer.Outcome())
}

// exceed stops the whole target at a limit.
func (r *run) exceed(flag, format string, limit int) error {
	err := &wire.LimitError{Flag: flag, What: fmt.Sprintf(format, limit)}
	r.halt(err)
	return err
}
