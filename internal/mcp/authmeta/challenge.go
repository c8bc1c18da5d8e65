package authmeta

import (
	"slices"
	"strings"
)

// Challenge is one challenge of a WWW-Authenticate header. Its scheme and the names of its parameters are in lower case.
type Challenge struct {
	Scheme string
	Params map[string]string
}

// Challenges are those of one response.
type Challenges []Challenge

// Has reports whether a scheme, in lower case, is offered.
func (c Challenges) Has(scheme string) bool {
	return slices.ContainsFunc(c, func(one Challenge) bool { return one.Scheme == scheme })
}

// AsksForToken reports whether an access token would meet a challenge.
func (c Challenges) AsksForToken() bool { return c.Has("bearer") || c.Has("dpop") }

// Param returns a parameter of the first challenge for an access token that has it.
func (c Challenges) Param(name string) string {
	for _, one := range c {
		if value := one.Params[name]; value != "" && (Challenges{one}).AsksForToken() {
			return value
		}
	}
	return ""
}

// ParseChallenges reads a WWW-Authenticate header (RFC 9110 §11.6.1). Like clients, it bears with missing commas and
// with URLs that are not quoted.
func ParseChallenges(header string) Challenges {
	var all Challenges
	for {
		if header = strings.TrimLeft(header, " \t,"); header == "" {
			return all
		}
		var word, value string
		word, header = cutAt(header, " \t,=")
		rest, isParam := strings.CutPrefix(strings.TrimLeft(header, " \t"), "=")
		if !isParam {
			all = append(all, Challenge{strings.ToLower(word), map[string]string{}})
			continue
		}
		if value, header = cutValue(strings.TrimLeft(rest, " \t")); len(all) > 0 {
			all[len(all)-1].Params[strings.ToLower(word)] = value
		}
	}
}

func cutAt(text, stops string) (before, rest string) {
	if i := strings.IndexAny(text, stops); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

func cutValue(text string) (value, rest string) {
	if !strings.HasPrefix(text, `"`) {
		return cutAt(text, " \t,")
	}
	var unquoted strings.Builder
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return unquoted.String(), text[i+1:]
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		unquoted.WriteByte(text[i])
	}
	return unquoted.String(), ""
}
