package target

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/textfile"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/text/excerpt"
	"github.com/passmcp/passmcp-action/runner/result"
)

// Saved is a catalogue from a file, which stands in for the server that listed it.
type Saved struct {
	// Result is a JSON object that has at least one list.
	Result gjson.Result
	// Revision is the one to judge it by.
	Revision string
}

const savedShapes = `expected {"tools": [...]}, a JSON-RPC reply that holds it, or an array of tools`

// ParseSaved reads a saved list: a result, a whole JSON-RPC reply, or a bare array of tools.
func ParseSaved(file, text string, defaults settings.Settings) (*Target, error) {
	if strings.TrimSpace(text) == "" {
		return nil, fmt.Errorf("%s: the file is empty; %s", file, savedShapes)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		return nil, textfile.Errorf(file, textfile.LineAt(text, int(syntax.Offset)-1), "not valid JSON: %w", syntax)
	}
	saved, err := savedResult(gjson.Parse(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	revision := mcp.Newest(mcp.Handshake)
	if saved.Get("resultType").Exists() {
		revision = mcp.Newest(mcp.Stateless)
	}
	return &Target{Saved: &Saved{saved, revision}, Settings: defaults, Source: result.Source{File: file, Line: 1}}, nil
}

func savedResult(document gjson.Result) (gjson.Result, error) {
	switch {
	case document.IsArray():
		document = gjson.Parse(`{"tools":` + document.Raw + `}`)
	case document.Get("result").IsObject():
		document = document.Get("result")
	case mcp.IsResponse(document):
		return document, fmt.Errorf("the reply is an error (%s); expected a list", excerpt.Of(document.Get("error.message").String(), 120))
	}
	lists := slices.DeleteFunc(slices.Clone(mcp.Lists), func(list mcp.List) bool { return !document.Get(list.Member).Exists() })
	if len(lists) == 0 {
		return document, errors.New("there is no list in it; " + savedShapes)
	}
	for _, list := range lists {
		items := document.Get(list.Member)
		if !items.IsArray() {
			return document, fmt.Errorf("%q is not an array; %s", list.Member, savedShapes)
		}
		if i := slices.IndexFunc(items.Array(), func(item gjson.Result) bool { return item.Get(list.Key).Type != gjson.String }); i >= 0 {
			return document, fmt.Errorf("item %d of %q is not an object with a %q; %s", i+1, list.Member, list.Key, savedShapes)
		}
	}
	return document, nil
}

// NameSaved names each saved list after its file, with the folders where two files have one name.
func NameSaved(targets []*Target) {
	stem := func(path string) string {
		return cmp.Or(Slug(strings.TrimSuffix(path, filepath.Ext(path))), "catalogue")
	}
	taken := map[string]bool{}
	nameUniquely(targets, taken, func(t *Target) string { return stem(filepath.Base(t.Source.File)) })
	nameUniquely(targets, taken, func(t *Target) string { return stem(t.Source.File) })
	nameUniquely(targets, taken, (*Target).hashedName)
}
