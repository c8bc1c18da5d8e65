package drift

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/passmcp/passmcp-action/internal/mcp/schema"
	"github.com/passmcp/passmcp-action/internal/text/escape"
	"github.com/passmcp/passmcp-action/internal/text/excerpt"
)

const (
	// shortText is the length up to which a text is shown whole.
	shortText  = 160
	maxShown   = 400
	contextLen = 40
	maxEdits   = 10
)

// edit is one place where two definitions differ. A side on which nothing is there is nil.
type edit struct {
	path     []string
	was, now any
}

// null stands for JSON's null in an edit, where nil means absent.
type null struct{}

func (null) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

func editsBetween(path []string, was, now any) []edit {
	if isListOfObjects(was) && isListOfObjects(now) {
		// If only their order differs, the lists are shown whole.
		if edits := editsBetween(path, byLabel(asList(was)), byLabel(asList(now))); len(edits) > 0 {
			return edits
		}
	}
	before, after := asObject(was), asObject(now)
	if before == nil || after == nil {
		if reflect.DeepEqual(was, now) {
			return nil
		}
		return []edit{{slices.Clone(path), was, now}}
	}
	var edits []edit
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		edits = append(edits, editsBetween(append(path, excerpt.Of(name, 80)), member(before, name), member(after, name))...)
	}
	return edits
}

func member(object map[string]any, name string) any {
	if value, ok := object[name]; !ok || value != nil {
		return value
	}
	return null{}
}

func isListOfObjects(value any) bool {
	list := asList(value)
	return len(list) > 0 && !slices.ContainsFunc(list, func(item any) bool { return asObject(item) == nil })
}

func (e edit) place() string {
	if len(e.path) == 0 {
		return "the text"
	}
	return strings.Join(e.path, ".")
}

// sides returns what to show of each side, which for a long text is the part that differs. An absent side is empty.
func (e edit) sides() (was, now string) {
	before, wasText := e.was.(string)
	after, isText := e.now.(string)
	if wasText && isText {
		before, after = differingParts(unpadded(before), unpadded(after))
		return quoted(before), quoted(after)
	}
	show := func(value any) string {
		if text, ok := value.(string); ok {
			return quoted(unpadded(text))
		} else if value == nil {
			return ""
		}
		return excerpt.Of(schema.Encode(value), maxShown)
	}
	if before, after := asList(e.was), asList(e.now); len(before)+len(after) > 2*maxEdits {
		return "…" + show(without(before, after, schema.Encode)), "…" + show(without(after, before, schema.Encode))
	}
	return show(e.was), show(e.now)
}

// quoted shows hidden characters as escapes.
func quoted(text string) string {
	return escape.Visible(fmt.Sprintf("%q", excerpt.Of(text, maxShown)))
}

var padding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\s\pZ]{20,}`) })

// unpadded keeps blanks from pushing what follows them out of sight.
func unpadded(text string) string {
	return padding().ReplaceAllStringFunc(text, func(blanks string) string { return fmt.Sprintf(" [%d blanks] ", utf8.RuneCountInString(blanks)) })
}

// without returns the items of a list that the other lacks.
func without[T any](list, other []T, key func(T) string) []T {
	known := make(map[string]bool, len(other))
	for _, item := range other {
		known[key(item)] = true
	}
	return slices.DeleteFunc(append([]T{}, list...), func(item T) bool { return known[key(item)] })
}

// differingParts cuts two long texts down to the stretch in which they differ, and that to the sentences that do.
func differingParts(was, now string) (string, string) {
	if max(len(was), len(now)) <= shortText {
		return was, now
	}
	start, end, shorter := 0, 0, min(len(was), len(now))
	for start < shorter && was[start] == now[start] {
		start++
	}
	for end < shorter-start && was[len(was)-1-end] == now[len(now)-1-end] {
		end++
	}
	was, now = stretch(was, start, len(was)-end), stretch(now, start, len(now)-end)
	if max(len(was), len(now)) <= maxShown {
		return was, now
	}
	before, after := sentences(was), sentences(now)
	gone, come := without(before, after, strings.TrimSpace), without(after, before, strings.TrimSpace)
	if len(gone)+len(come) == 0 {
		return was, now
	}
	return strings.Join(gone, "… "), strings.Join(come, "… ")
}

// stretch returns a part of a text with a little of what surrounds it.
func stretch(text string, from, to int) string {
	from, to = max(from-contextLen, 0), min(to+contextLen, len(text))
	for from > 0 && !utf8.RuneStart(text[from]) {
		from--
	}
	for to < len(text) && !utf8.RuneStart(text[to]) {
		to++
	}
	part := text[from:to]
	if from > 0 {
		part = "…" + part
	}
	if to < len(text) {
		part += "…"
	}
	return part
}

func sentences(text string) (all []string) {
	for line := range strings.Lines(text) {
		all = append(all, strings.SplitAfter(line, ". ")...)
	}
	return all
}

func (e edit) String() string {
	switch was, now := e.sides(); {
	case was == "":
		return fmt.Sprintf("%s is new: %s", e.place(), now)
	case now == "":
		return fmt.Sprintf("%s is gone, and was %s", e.place(), was)
	default:
		return fmt.Sprintf("%s was %s and is now %s", e.place(), was, now)
	}
}

func diffLines(edits []edit) (lines []string) {
	for _, e := range edits[:min(len(edits), maxEdits)] {
		was, now := e.sides()
		lines = append(lines, "@ "+e.place())
		if was != "" {
			lines = append(lines, "- "+was)
		}
		if now != "" {
			lines = append(lines, "+ "+now)
		}
	}
	if more := len(edits) - maxEdits; more > 0 {
		lines = append(lines, fmt.Sprintf("@ %d more places", more))
	}
	return lines
}
