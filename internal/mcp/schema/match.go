package schema

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2"
)

const (
	matchLimit      = time.Second
	maxPatternBytes = 8 << 10
)

// matcher is an ECMA-262 regular expression, compiled on first use. One that cannot be used abandons only the
// validations that need it.
type matcher struct {
	source   string
	compiled func() *regexp2.Regexp
}

func newMatcher(source string) *matcher {
	return &matcher{source, sync.OnceValue(func() *regexp2.Regexp {
		if len(source) > maxPatternBytes {
			return nil
		}
		compiled, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
		if err != nil {
			return nil
		}
		compiled.MatchTimeout = matchLimit
		return compiled
	})}
}

func (p *matcher) String() string { return p.source }

func (p *matcher) match(text string) (bool, error) {
	if p.compiled() == nil {
		return false, errPattern
	}
	matched, err := p.compiled().MatchString(text)
	if err != nil {
		return false, errTooSlow // regexp2's own error quotes the text
	}
	return matched, nil
}

// MatchString is called by the validator.
func (p *matcher) MatchString(text string) bool {
	matched, err := p.match(text)
	if err != nil {
		panic(abandon{err})
	}
	return matched
}

// outline parses the pattern less its lookarounds, which Go cannot read. What is made from it must be matched again.
func (p *matcher) outline() (*syntax.Regexp, error) {
	var kept strings.Builder
	depth := 0 // of groups within a lookaround
	for _, t := range tokenize(p.source) {
		switch {
		case t.isLookaround(), depth > 0 && t[0] == '(':
			depth++
		case depth > 0 && t == ")":
			depth--
		case depth == 0:
			kept.WriteString(string(t))
		}
	}
	return syntax.Parse(unicodeEscape().ReplaceAllStringFunc(kept.String(), func(escape string) string {
		if escape == `\\` {
			return escape
		}
		return `\x{` + escape[2:] + "}"
	}), syntax.Perl)
}

// unicodeEscape also matches an escaped backslash, so that what follows one is not taken for an escape.
var unicodeEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\\\|\\u[[:xdigit:]]{4}`) })
