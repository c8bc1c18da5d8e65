package poisoning

import (
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/poison"
	"github.com/passmcp/passmcp-action/runner/result"
)

// omissions returns a name with each of its bytes left out in turn. Names one edit apart share one, or one is the other's.
func omissions(name string) (all []string) {
	const shortest, longest = 6, 64
	if len(name) < shortest || len(name) > longest {
		return nil
	}
	for i := range len(name) {
		all = append(all, name[:i]+name[i+1:])
	}
	return slices.Compact(all)
}

// emptySuffixes claim to be a better edition of a tool, and say nothing of what it does.
var emptySuffixes = strings.Fields("v1 v2 v3 1 2 3 new latest official secure safe real fixed pro plus improved enhanced")

// withoutSuffix returns the name that this one extends with such a suffix, or "".
func withoutSuffix(name string) string {
	for _, suffix := range append(emptySuffixes[:len(emptySuffixes):len(emptySuffixes)], "_", "-") {
		if stem, ok := strings.CutSuffix(name, suffix); ok {
			return strings.TrimRight(stem, "_-.")
		}
	}
	return ""
}

// misspells reports whether a tool's name is another's with a slip in one word. Honest names are often one letter
// apart, as get_chat and get_chart are, so a word counts as a slip only if the tool's own description has the other's
// spelling and not its own.
func misspells(tool, other *result.Tool) bool {
	const shortestWord = 4
	words, others := poison.NameParts(tool.Name), poison.NameParts(other.Name)
	if len(words) != len(others) {
		return false
	}
	for i, word := range words {
		meant := others[i]
		if word == meant {
			continue
		}
		said := poison.NameParts(tool.Description[:min(len(tool.Description), 1000)])
		uses := func(word string) bool { return slices.Contains(said, word) || slices.Contains(said, word+"s") }
		return len(meant) >= shortestWord && word != meant+"s" && meant != word+"s" && uses(meant) && !uses(word)
	}
	return false
}
