package mcp

import (
	"regexp"
	"sync"

	"github.com/tidwall/gjson"
)

// The transports.
const (
	Streamable = "streamable-http"
	SSE        = "http+sse"
	Stdio      = "stdio"
)

// MetaPrefix starts the keys that the specification keeps for itself in _meta.
const MetaPrefix = "io.modelcontextprotocol/"

// IsResponse reports whether message is a JSON-RPC response, however faulty its other members.
func IsResponse(message gjson.Result) bool {
	return message.IsObject() && !message.Get("method").Exists() &&
		(message.Get("result").Exists() || message.Get("error.code").Exists() ||
			message.Get("error").Exists() && message.Get("jsonrpc").Exists())
}

// IsFinalStatus reports whether a task with this status has ended.
func IsFinalStatus(status string) bool {
	return status == "completed" || status == "failed" || status == "cancelled"
}

var metaKeySyntax = sync.OnceValue(func() *regexp.Regexp {
	const label = `[A-Za-z]([A-Za-z0-9-]*[A-Za-z0-9])?`
	return regexp.MustCompile(`^(` + label + `(\.` + label + `)*/)?([A-Za-z0-9]([\w.-]*[A-Za-z0-9])?)?$`)
})

// IsMetaKey reports whether key is a name, with or without a prefix such as "com.example/".
func IsMetaKey(key string) bool { return metaKeySyntax().MatchString(key) }

// CapabilityFor maps each request that a server may make of a client to the capability that allows it.
var CapabilityFor = map[string]string{"elicitation/create": "elicitation", "sampling/createMessage": "sampling", "roots/list": "roots"}

// Acknowledged is the method of the first message of a subscription.
const Acknowledged = "notifications/subscriptions/acknowledged"
