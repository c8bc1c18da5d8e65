package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/dlclark/regexp2"
)

// Patterns returns the regular expressions of the node itself.
func (n *Node) Patterns() []string {
	named, _ := n.Keywords["patternProperties"].(map[string]any)
	return append(n.Strings("pattern"), slices.Sorted(maps.Keys(named))...)
}

// Constructs are the parts of a pattern that some regular expression engines refuse.
type Constructs struct {
	// Property is \p{…}, and Lookaround is (?=, (?!, (?<= or (?<!.
	Property, Lookaround bool
	// NeedlessEscape is one such as \:, and BareBracket a [ inside a class.
	NeedlessEscape, BareBracket bool
	// Foreign is syntax of Python or PCRE that ECMA-262 lacks, as it is written.
	Foreign string
}

// token is one escape, class, group opening or other character of a pattern.
type token string

func (t token) isLookaround() bool {
	return slices.Contains([]token{"(?=", "(?!", "(?<=", "(?<!"}, t)
}

func tokenize(pattern string) []token {
	var tokens []token
	for pattern != "" {
		length := 1
		switch pattern[0] {
		case '\\':
			length = escapeLength(pattern)
		case '[':
			for length < len(pattern) && pattern[length] != ']' {
				length += escapeLength(pattern[length:])
			}
			length = min(length+1, len(pattern))
		case '(':
			if strings.HasPrefix(pattern, "(?") {
				length += strings.IndexAny(pattern[1:min(len(pattern), maxName)], ":=!>)") + 1
			}
		}
		tokens, pattern = append(tokens, token(pattern[:length])), pattern[length:]
	}
	return tokens
}

// maxName bounds the search for the end of a group's or a property's name.
const maxName = 64

// escapeLength is 1 where text starts with no escape.
func escapeLength(text string) int {
	if len(text) < 2 || text[0] != '\\' {
		return 1
	}
	if strings.Contains("pPu", text[1:2]) && strings.HasPrefix(text[2:], "{") {
		return max(strings.IndexByte(text[:min(len(text), maxName)], '}')+1, 2)
	}
	return 2
}

// ConstructsOf finds the constructs of a pattern.
func ConstructsOf(pattern string) Constructs {
	var found Constructs
	for _, t := range tokenize(pattern) {
		switch text := string(t); {
		case t.isLookaround():
			found.Lookaround = true
		case strings.HasPrefix(text, "(?P"), text == "(?>", strings.HasPrefix(text, "(?") && strings.HasSuffix(text, ")"),
			text == `\A`, text == `\Z`, text == `\z`:
			found.Foreign = text
		case text[0] == '[':
			for rest := text[1:]; rest != ""; rest = rest[escapeLength(rest):] {
				found.BareBracket = found.BareBracket || rest[0] == '['
				found.noteEscape(rest[:escapeLength(rest)], "-")
			}
		default:
			found.noteEscape(text, "")
		}
	}
	return found
}

func (c *Constructs) noteEscape(text, alsoSpecial string) {
	if len(text) < 2 || text[0] != '\\' {
		return
	}
	c.Property = c.Property || text[1] == 'p' || text[1] == 'P'
	c.NeedlessEscape = c.NeedlessEscape || strings.Contains(" !\"#%&',-:;<=>@_`~", text[1:2]) && text[1:2] != alsoSpecial
}

// maxAnalysed is the length of the longest pattern that is compiled.
const maxAnalysed = 4096

// Compiles reports whether a pattern has the syntax of ECMA-262. One that is too long to try passes.
func Compiles(pattern string) bool {
	if len(pattern) > maxAnalysed {
		return true
	}
	// regexp2 knows neither the long names of properties nor \u{…}.
	var plain strings.Builder
	for rest := pattern; rest != ""; rest = rest[escapeLength(rest):] {
		switch piece := rest[:escapeLength(rest)]; {
		case len(piece) <= 2:
			plain.WriteString(piece)
		case piece[1] == 'u':
			plain.WriteString(`\uFFFF`)
		default:
			plain.WriteString(`\w`)
		}
	}
	_, err := regexp2.Compile(plain.String(), regexp2.ECMAScript)
	return err == nil
}
