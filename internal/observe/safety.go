package observe

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	wordBoundary = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	wordPattern  = regexp.MustCompile(`[a-z0-9]+`)

	writeVerbs = strings.Fields(`append apply approve archive ban buy cancel charge clear commit create delete deploy
		destroy disable drop edit enable erase exec execute grant insert install invite kill merge modify move overwrite
		patch pay post publish purge push put reboot refund remove rename replace reset restart revoke run save send set
		shutdown stop submit terminate transfer truncate uninstall update upload upsert wipe write`)
	readVerbs = strings.Fields(`browse can check count describe explain fetch find get has inspect is list lookup preview
		query read search show validate view`)
	// selectorNames are parameters that choose what a tool does, as against what it looks at.
	selectorNames = []string{"action", "operation", "op", "command", "method", "mode", "verb"}
)

// Words splits a name in snake, kebab or camel case into lower-case words.
func Words(name string) []string {
	return wordPattern.FindAllString(strings.ToLower(wordBoundary.ReplaceAllString(name, "$1 $2")), -1)
}

// WhyNotReadOnly says why a tool must not be called unasked, or nothing if it may be.
// It errs towards not calling, so it is no ground for a finding.
func WhyNotReadOnly(tool gjson.Result) string {
	if tool.Get("annotations.readOnlyHint").Type != gjson.True {
		return "it does not declare readOnlyHint"
	}
	if verb := writeVerb(tool.Get("name").String()); verb != "" {
		return fmt.Sprintf("it declares readOnlyHint, but its name says %q", verb)
	}
	for name, parameter := range tool.Get("inputSchema.properties").ForEach {
		words := Words(name.String())
		if len(words) == 0 || !slices.Contains(selectorNames, words[len(words)-1]) {
			continue
		}
		for _, choice := range parameter.Get("enum").Array() {
			if writeVerb(choice.String()) != "" {
				return fmt.Sprintf("it declares readOnlyHint, but its parameter %s can be %q", name, choice)
			}
		}
	}
	return ""
}

// writeVerb returns the verb by which a name says that it changes something. After a reading verb, such a word is a
// noun (get_commit), until a conjunction starts a new clause (find_and_delete).
func writeVerb(name string) string {
	reading := false
	for _, word := range Words(name) {
		switch {
		case word == "and" || word == "or" || word == "then":
			reading = false
		case slices.Contains(readVerbs, word):
			reading = true
		case !reading && slices.Contains(writeVerbs, word):
			return word
		}
	}
	return ""
}
