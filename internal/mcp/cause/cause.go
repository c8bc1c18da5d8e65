// Package cause reads a server's own words for why it could not do something. A server that lacks a key, or whose
// upstream is away, is in a test set-up and has no defect.
package cause

import (
	"regexp"
	"strings"
	"sync"
)

var (
	variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b`) })
	// errorCode finds the names that look like variables and are a runtime's codes.
	errorCode = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(ERR|ERROR|E[A-Z]{2}|MODULE|UND|SQLITE)_|_(ERROR|NOT_FOUND)$`)
	})
	lacking = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(required|requires|missing|unset|not (been )?(set|provided|configured|specified)|must (be (set|provided|specified)|set|provide)|` +
			`please (set|provide|export)|set the|unbound variable|needs?|no [\w ]{0,30}(provided|found|given))\b`)
	})
	setting = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(env(ironment)?[ -]var(iable)?s?|api[ -]?key|(access|auth|api) token|credentials)\b`)
	})
	line     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\n]+(\n\s+[^\n]+)?`) })
	upstream = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(ECONN(REFUSED|RESET)|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|E(NET|HOST)UNREACH|getaddrinfo|fetch failed|no such host|` +
			`connection (refused|reset|timed out)|(could not|cannot|unable to|failed to) (connect|resolve host|reach)|network is unreachable|` +
			`name resolution|name or service not known|all connection attempts failed|bad credentials|invalid api[ -]?key)\b`)
	})
)

var (
	aside = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^.{0,40}?\b(warn(ing)?|info|debug|notice)\b[\]:" ].*$`)
	})
	bug = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^.*(\b(Type|Attribute|Reference|Syntax|Name|Import|ModuleNotFound|Index|Range)Error\b|panic: runtime error|Cannot find (module|package)).*$`)
	})
)

// libraries find the variable in what os.environ, pydantic-settings and Zod print over several lines.
var libraries = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?s)environ\b.*KeyError: '(\w+)'`),
		regexp.MustCompile(`validation errors? for \w*(?:Settings|Config)\n(\w+)\n\s+Field required`),
		regexp.MustCompile(`(?s)path"?: \[\s*["']([A-Z][A-Z0-9]*_[A-Z0-9_]+)["']\s*\],\s*"?message"?: ["'][^\n]*(?:Required|received undefined)`),
	}
})

// Decisive returns the part of a log that may say why it ended: no warning or note, and nothing from before a
// programming error.
func Decisive(log string) string {
	if found := bug().FindAllStringIndex(log, -1); found != nil {
		log = log[found[len(found)-1][0]:]
	}
	return aside().ReplaceAllString(log, "")
}

// MissingSetting reports whether a text says that a variable or a key is lacking, and names the variable if it can.
func MissingSetting(text string) (name string, found bool) {
	text = Decisive(text)
	for _, library := range libraries() {
		if match := library.FindStringSubmatch(text); match != nil {
			return strings.ToUpper(match[1]), true
		}
	}
	for _, sentence := range line().FindAllString(text, 200) {
		if !lacking().MatchString(sentence) {
			continue
		}
		for _, candidate := range variable().FindAllString(sentence, -1) {
			if !errorCode().MatchString(candidate) {
				return candidate, true
			}
		}
		found = found || setting().MatchString(sentence)
	}
	return "", found
}

// IsSetUp reports whether a text says that a setting is lacking, or that what the server depends on is away or rejects it.
func IsSetUp(text string) bool {
	_, lacks := MissingSetting(text)
	return lacks || upstream().MatchString(Decisive(text))
}
