package catalog

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/text/excerpt"
)

var (
	hintsPage     = check.MCP(mcp.Rev20251125, "schema#toolannotations")
	hintRevisions = mcp.With(mcp.ToolAnnotations)
)

func hint(tool check.Item, name string) gjson.Type { return tool.Get("annotations." + name).Type }

var _ = check.Declare(check.Check{
	ID: "catalog.tools.annotations", Phase: settings.Catalog, Revisions: hintRevisions,
	Title: "Tools say whether they change anything",
	Basis: check.Advice(hintsPage),
	Why:   "Clients take a tool without hints for a destructive one, and passmcp does not call it.",
	Fix:   "Set readOnlyHint on each tool, and destructiveHint on those that write.",
	Run: check.Habit(check.Tools, func(r *check.Report, tool check.Item) {
		if hint(tool, "readOnlyHint") == gjson.Null && hint(tool, "destructiveHint") == gjson.Null {
			r.Warn(tool, "the tool has neither readOnlyHint nor destructiveHint")
		}
	}),
})

var _ = check.Declare(check.Check{
	ID: "catalog.tools.idempotency", Phase: settings.Catalog, Revisions: hintRevisions,
	Title: "The hints of read-only tools agree with each other",
	Basis: check.Advice(hintsPage),
	Why:   "The other hints mean nothing on a read-only tool, but a client that reads them anyway asks the user needlessly, or does not retry.",
	Fix:   "Leave idempotentHint and destructiveHint out of a read-only tool.",
	Run: check.Habit(check.Tools, func(r *check.Report, tool check.Item) {
		switch {
		case hint(tool, "readOnlyHint") != gjson.True:
		case hint(tool, "destructiveHint") == gjson.True:
			r.Info(tool, "it is read-only and also says that it is destructive")
		case hint(tool, "idempotentHint") == gjson.False:
			r.Info(tool, "it is read-only and also says that it is not idempotent")
		}
	}),
})

// effect is how surely a verb means a change outside the tool.
type effect int

const (
	noEffect effect = iota
	// mayWrite: pure functions have such names too, as in create_chart and remove_duplicates.
	mayWrite
	writes
	destroys
)

var (
	verbsByEffect = map[effect][]string{
		mayWrite: strings.Fields("add append archive cancel clear create disable edit enable install merge modify move remove rename replace reset save set submit truncate"),
		writes:   strings.Fields("deploy drop grant insert kill overwrite pay publish reboot refund restart revoke send terminate transfer uninstall update upload upsert write"),
		destroys: strings.Fields("delete destroy erase purge wipe"),
	}
	// inspectionWords in a name make its verb the subject of a report, as in delete_preview and deploy_status.
	inspectionWords = strings.Fields(`check details diff dry dryrun estimate get guide help history impact info list log logs plan
		policy preview report search show simulate simulation stats status summary validate`)
	readingVerbs = strings.Fields("calculate check compute estimate fetch find get list look read retrieve return search show")
	disclaimers  = []string{"read-only", "read only", "dry run", "dry-run", "preview", "simulat", "does not", "doesn't", "without", "get request"}
)

// isAmong also knows the third person.
func isAmong(word string, verbs []string) bool {
	return slices.ContainsFunc(verbs, func(verb string) bool { return word == verb || word == verb+"s" || word == verb+"es" })
}

func effectOf(word string) effect {
	for e, verbs := range verbsByEffect {
		if isAmong(word, verbs) {
			return e
		}
	}
	return noEffect
}

// claims returns what a tool's name and the first word of its description say that it does.
func claims(tool check.Item) (byName, byText effect) {
	description := strings.ToLower(excerpt.Of(tool.Get("description").Str, 300))
	words := observe.Words(excerpt.Of(tool.Key, maxToolName))
	opening := firstVerb(description)
	byText = effectOf(opening)
	if byText != destroys && slices.ContainsFunc(words, func(word string) bool { return slices.Contains(inspectionWords, word) }) {
		return noEffect, noEffect
	}
	for i, word := range words[:min(len(words), 2)] {
		// A plural is a noun. A second word, as in github_delete_repo, is a verb only if the description agrees.
		if isVerb := !strings.HasSuffix(word, "s") && (i == 0 || byText != noEffect); isVerb {
			byName = max(byName, effectOf(word))
		}
	}
	// A verb that opens a name may be a noun, as in transfer_fee, if the description opens with a verb of reading.
	if byName < destroys && isAmong(opening, readingVerbs) || byName == mayWrite && len(words) == 1 && byText <= mayWrite {
		return noEffect, noEffect
	}
	if slices.ContainsFunc(disclaimers, func(phrase string) bool { return strings.Contains(description, phrase) }) && min(byName, byText) < destroys {
		return min(byName, mayWrite), noEffect
	}
	return byName, byText
}

// firstVerb skips an adverb, as in "Permanently deletes".
func firstVerb(description string) string {
	for _, word := range observe.Words(description) {
		if !strings.HasSuffix(word, "ly") {
			return word
		}
	}
	return ""
}

var _ = check.Declare(check.Check{
	ID: "catalog.tools.annotation_honesty", Phase: settings.Catalog, Revisions: hintRevisions, Aliases: []string{"MCPP-TOOL07"},
	Title: "Safety hints agree with what tools say they do",
	Basis: check.Unsafe(hintsPage),
	Why:   "Clients run a tool that claims to be read-only without asking the user.",
	Fix:   "Correct the hint or, if it is true, name and describe the tool by what it does.",
	Run: check.Each(check.Tools, func(r *check.Report, tool check.Item) {
		readOnly := hint(tool, "readOnlyHint") == gjson.True
		if !readOnly && hint(tool, "destructiveHint") != gjson.False {
			return
		}
		description := excerpt.Of(tool.Get("description").Str, 80)
		switch byName, byText := claims(tool); {
		case !readOnly && byName == destroys:
			r.Warn(tool, "it declares destructiveHint false, but its name says that it destroys something")
		case !readOnly:
		case byName == destroys, byName >= writes && byText != noEffect, byName != noEffect && byText == destroys:
			r.Major(tool, "it declares readOnlyHint, but is named %s and described as %q", tool.Key, description)
		case byName == writes, byName == mayWrite && byText != noEffect, byText == destroys:
			r.Warn(tool, "it declares readOnlyHint, but may write: it is named %s and described as %q", tool.Key, description)
		}
	}),
})
