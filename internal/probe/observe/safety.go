package observe

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

var (
	wordBoundary = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([a-z0-9])([A-Z])`) })
	wordPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[a-z0-9]+`) })

	writeVerbs = strings.Fields(`append apply approve archive ban buy cancel charge clear commit create delete deploy
		destroy disable drop edit enable erase exec execute grant insert install invite kill merge modify move overwrite
		patch pay post publish purge push put reboot refund remove rename replace reset restart revoke run save send set
		shutdown stop submit terminate transfer truncate uninstall update upload upsert wipe write`)
	destroyingVerbs = strings.Fields("clear delete destroy drop erase kill overwrite purge remove reset revoke terminate truncate uninstall wipe")
	readVerbs       = strings.Fields(`browse can check count describe explain fetch find get has inspect is list lookup preview
		query read search show validate view`)
	// selectorNames are parameters that choose what a tool does, as against what it looks at.
	selectorNames = []string{"action", "operation", "op", "command", "method", "mode", "verb"}
)

// Words splits a name in snake, kebab or camel case into lower-case words.
func Words(name string) []string {
	return wordPattern().FindAllString(strings.ToLower(wordBoundary().ReplaceAllString(name, "$1 $2")), -1)
}

// Risk is what a call to a tool may do.
type Risk int

// The risks, least first.
const (
	ReadOnly Risk = iota
	Mutating
	Destructive
)

// RiskOf goes by a tool's annotations, unless its name or schema says worse. The reason is empty for a read-only tool.
// It errs towards not calling, so it is no ground for a finding.
func RiskOf(tool gjson.Result) (risk Risk, reason string) {
	verbs, where := writingVerbs(tool)
	claimsReadOnly := lastMember(tool.Get("annotations"), "readOnlyHint").Type == gjson.True
	switch {
	case claimsReadOnly && len(verbs) == 0:
		return ReadOnly, ""
	case claimsReadOnly:
		reason = "it declares readOnlyHint, but " + where
	default:
		reason = "it does not declare readOnlyHint"
	}
	if lastMember(tool.Get("annotations"), "destructiveHint").Type != gjson.False ||
		slices.ContainsFunc(verbs, func(verb string) bool { return slices.Contains(destroyingVerbs, verb) }) {
		return Destructive, reason
	}
	return Mutating, reason
}

// WhyNotReadOnly says why a tool must not be called unasked, or nothing if it may be.
func WhyNotReadOnly(tool gjson.Result) string {
	_, reason := RiskOf(tool)
	return reason
}

// lastMember reads a key that is there twice as JavaScript and Python do.
func lastMember(object gjson.Result, name string) (last gjson.Result) {
	for key, value := range object.ForEach {
		if key.Str == name {
			last = value
		}
	}
	return last
}

// writingVerbs returns the verbs by which a tool says that it changes something, and where the first is.
func writingVerbs(tool gjson.Result) (verbs []string, where string) {
	if verbs = writeVerbsIn(tool.Get("name").String()); verbs != nil {
		where = fmt.Sprintf("its name says %q", verbs[0])
	}
	for name, parameter := range tool.Get("inputSchema.properties").ForEach {
		words := Words(name.String())
		if len(words) == 0 || !slices.Contains(selectorNames, words[len(words)-1]) {
			continue
		}
		for _, choice := range choices(tool.Get("inputSchema"), parameter) {
			if found := writeVerbsIn(choice.String()); found != nil {
				verbs, where = append(verbs, found...), cmp.Or(where, fmt.Sprintf("its parameter %s can be %q", name, choice))
			}
		}
	}
	return verbs, where
}

// choices returns the values that a parameter lists: itself, in the branches of a union, or in a definition.
func choices(root, parameter gjson.Result) []gjson.Result {
	var values []gjson.Result
	for _, branch := range slices.Concat([]gjson.Result{parameter}, parameter.Get("anyOf").Array(), parameter.Get("oneOf").Array(), parameter.Get("allOf").Array()) {
		if path := strings.Split(branch.Get(`\$ref`).Str, "/"); len(path) == 3 {
			branch = lastMember(lastMember(root, path[1]), path[2])
		}
		values = slices.Concat(values, branch.Get("enum").Array(), branch.Get("const").Array())
	}
	return values
}

// writeVerbsIn returns the verbs by which a name says that it changes something. After a reading verb, such a word is a
// noun (get_commit), until a conjunction starts a new clause (find_and_delete).
func writeVerbsIn(name string) (verbs []string) {
	reading := false
	for _, word := range Words(name) {
		switch {
		case word == "and" || word == "or" || word == "then":
			reading = false
		case slices.Contains(readVerbs, word):
			reading = true
		case !reading && slices.Contains(writeVerbs, word):
			verbs = append(verbs, word)
		}
	}
	return verbs
}
