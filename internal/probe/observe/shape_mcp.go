package observe

import (
	"slices"
	"sync"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/tidwall/gjson"
)

// messageShapes is what the specification's schemas say of a server's messages, in every revision.
// A test holds it to those schemas.
type messageShapes struct {
	results                                 map[string]shape
	emptyResult, inputRequired, createdTask shape
	// notifications has a member for each method, which stands for its params.
	notifications []member
}

const (
	rev2025Mar = mcp.Rev20250326
	rev2025Jun = mcp.Rev20250618
	rev2025Nov = mcp.Rev20251125
	rev2026Jul = mcp.Rev20260728
)

var mcpShapes = sync.OnceValue(func() *messageShapes {
	resultWith := func(members ...member) shape {
		return objectOf(append([]member{
			needs("resultType", aString).since(rev2026Jul),
			allows("_meta", metaOf(allows("io.modelcontextprotocol/serverInfo", implementationShape()).since(rev2026Jul))),
		}, members...)...)
	}
	cacheable := func(members ...member) shape {
		return resultWith(append(members, needs("ttlMs", aCount).since(rev2026Jul), needs("cacheScope", oneOfWords("public", "private")).since(rev2026Jul))...)
	}
	cursor, content := allows("nextCursor", aString), contentShape()
	page := func(name string, item shape) shape { return cacheable(needs(name, arrayOf(item)), cursor) }
	capabilities, instructions := needs("capabilities", capabilitiesShape()), allows("instructions", aString)
	return &messageShapes{
		emptyResult:   resultWith(),
		inputRequired: resultWith(allows("inputRequests", anyObject), allows("requestState", aString)),
		createdTask:   resultWith(needs("task", objectOf(taskMembers()...))),
		notifications: notificationShapes(),
		results: map[string]shape{
			"initialize":      resultWith(needs("protocolVersion", aString), capabilities, instructions, needs("serverInfo", implementationShape())),
			"server/discover": cacheable(needs("supportedVersions", arrayOf(aString)), capabilities, instructions),
			"tools/list":      page("tools", toolShape()),
			"resources/list":  page("resources", objectOf(resourceMembers()...)),
			"resources/templates/list": page("resourceTemplates",
				objectOf(listedMembers(needs("uriTemplate", aString), allows("mimeType", aString), annotationsMember())...)),
			"prompts/list": page("prompts", objectOf(listedMembers(allows("arguments", arrayOf(objectOf(
				needs("name", aString), allows("title", aString).since(rev2025Jun), allows("description", aString), allows("required", aBoolean),
			))))...)),
			"tools/call": resultWith(needs("content", arrayOf(content)), allows("isError", aBoolean),
				allows("structuredContent", anyObject).since(rev2025Jun).until(rev2025Nov)),
			"resources/read": cacheable(needs("contents", arrayOf(resourceContentsShape()))),
			"prompts/get": resultWith(allows("description", aString),
				needs("messages", arrayOf(objectOf(needs("role", roleShape()), needs("content", content))))),
			"completion/complete": resultWith(needs("completion",
				objectOf(needs("values", arrayOf(aString)), allows("total", anInteger), allows("hasMore", aBoolean)))),
			"subscriptions/listen": objectOf(needs("resultType", aString), needs("_meta", metaOf(
				needs("io.modelcontextprotocol/subscriptionId", anID), allows("io.modelcontextprotocol/serverInfo", implementationShape())))),
			"tasks/get":    resultWith(taskMembers()...),
			"tasks/cancel": resultWith(taskMembers()...),
			"tasks/list":   resultWith(needs("tasks", arrayOf(objectOf(taskMembers()...))), cursor),
		},
	}
})

func notificationShapes() []member {
	meta := allows("_meta", metaOf(allows("io.modelcontextprotocol/subscriptionId", anID).since(rev2026Jul)))
	with := func(members ...member) shape { return objectOf(append(members, meta)...) }
	return []member{
		allows("notifications/tools/list_changed", with()),
		allows("notifications/resources/list_changed", with()),
		allows("notifications/prompts/list_changed", with()),
		needs("notifications/resources/updated", with(needs("uri", aString))),
		needs("notifications/message", with(needs("data", anyValue), allows("logger", aString),
			needs("level", oneOfWords("debug", "info", "notice", "warning", "error", "critical", "alert", "emergency")))),
		needs("notifications/progress", with(needs("progressToken", anID), needs("progress", aNumber), allows("total", aNumber),
			allows("message", aString).since(rev2025Mar))),
		needs("notifications/cancelled", with(allows("reason", aString), needs("requestId", anID).until(rev2025Jun),
			allows("requestId", anID).since(rev2025Nov).until(rev2025Nov), needs("requestId", anID).since(rev2026Jul))),
		needs("notifications/tasks/status", with(taskMembers()...)).since(rev2025Nov).until(rev2025Nov),
		needs("notifications/elicitation/complete", objectOf(needs("elicitationId", aString))).since(rev2025Nov).until(rev2025Nov),
		needs("notifications/subscriptions/acknowledged", with(needs("notifications", objectOf(
			allows("toolsListChanged", aBoolean), allows("resourcesListChanged", aBoolean), allows("promptsListChanged", aBoolean),
			allows("resourceSubscriptions", arrayOf(aString)),
		)))).since(rev2026Jul),
	}
}

func roleShape() shape { return oneOfWords("user", "assistant") }

func metaMember() member { return allows("_meta", metaOf()).since(rev2025Jun) }

func iconsMember() member {
	return allows("icons", arrayOf(objectOf(
		needs("src", aString), allows("mimeType", aString), allows("sizes", arrayOf(aString)), allows("theme", oneOfWords("light", "dark")),
	))).since(rev2025Nov)
}

func annotationsMember() member {
	return allows("annotations", objectOf(
		allows("audience", arrayOf(roleShape())), allows("priority", aFraction), allows("lastModified", aString).since(rev2025Jun),
	))
}

func implementationShape() shape {
	return objectOf(needs("name", aString), needs("version", aString), allows("title", aString).since(rev2025Jun),
		allows("description", aString).since(rev2025Nov), allows("websiteUrl", aString).since(rev2025Nov), iconsMember())
}

func capabilitiesShape() shape {
	changes := allows("listChanged", aBoolean)
	return objectOf(
		allows("tools", objectOf(changes)), allows("prompts", objectOf(changes)), allows("resources", objectOf(changes, allows("subscribe", aBoolean))),
		allows("logging", anyObject), allows("completions", anyObject).since(rev2025Mar),
		allows("experimental", mapOf(anyObject)), allows("extensions", mapOf(anyObject)).since(rev2026Jul),
		allows("tasks", objectOf(allows("list", anyObject), allows("cancel", anyObject),
			allows("requests", objectOf(allows("tools", objectOf(allows("call", anyObject))))))).since(rev2025Nov).until(rev2025Nov),
	)
}

// listedMembers adds what the items of every list have.
func listedMembers(own ...member) []member {
	return append(own, needs("name", aString), allows("title", aString).since(rev2025Jun), allows("description", aString), iconsMember(), metaMember())
}

func resourceMembers() []member {
	return listedMembers(needs("uri", aString), allows("mimeType", aString), allows("size", anInteger), annotationsMember())
}

// toolShape leaves out the tool's two schemas, which the catalogue checks judge in full.
func toolShape() shape {
	return objectOf(listedMembers(
		allows("annotations", objectOf(allows("title", aString), allows("readOnlyHint", aBoolean), allows("destructiveHint", aBoolean),
			allows("idempotentHint", aBoolean), allows("openWorldHint", aBoolean))).since(rev2025Mar),
		allows("execution", objectOf(allows("taskSupport", oneOfWords("forbidden", "optional", "required")))).since(rev2025Nov).until(rev2025Nov),
	)...)
}

func resourceContentsShape() shape {
	with := func(body member) shape {
		return objectOf(body, needs("uri", aString), allows("mimeType", aString), metaMember())
	}
	text, blob := with(needs("text", aString)), with(needs("blob", aBase64))
	return chosenBy(func(_ string, contents gjson.Result) shape {
		if contents.Get("blob").Exists() && contents.Get("text").Type != gjson.String {
			return blob
		}
		return text
	})
}

func contentShape() shape {
	with := func(members ...member) shape { return objectOf(append(members, annotationsMember(), metaMember())...) }
	media := with(needs("data", aBase64), needs("mimeType", aString))
	kinds := []member{
		needs("text", with(needs("text", aString))), needs("image", media), needs("resource", with(needs("resource", resourceContentsShape()))),
		needs("audio", media).since(rev2025Mar), needs("resource_link", objectOf(resourceMembers()...)).since(rev2025Jun),
	}
	return chosenBy(func(revision string, block gjson.Result) shape {
		var names []string
		named := block.Get("type").Str
		if i := slices.IndexFunc(kinds, func(kind member) bool { return kind.name == named && kind.holdsIn(revision) }); i >= 0 {
			return kinds[i].shape
		}
		for _, kind := range kinds {
			if kind.holdsIn(revision) {
				names = append(names, kind.name)
			}
		}
		return objectOf(needs("type", oneOfWords(names...)))
	})
}

func taskMembers() []member {
	lifetime := shape{expected: "an integer or null", fits: func(v gjson.Result) bool { return v.Type == gjson.Null || isWhole(v) }}
	return []member{
		needs("taskId", aString), needs("status", oneOfWords("working", "input_required", "completed", "failed", "cancelled")),
		needs("createdAt", aString), needs("lastUpdatedAt", aString), needs("ttl", lifetime),
		allows("statusMessage", aString), allows("pollInterval", anInteger),
	}
}
