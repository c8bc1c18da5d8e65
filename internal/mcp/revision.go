// Package mcp is what the Model Context Protocol says: its revisions, lists, transports and error codes.
package mcp

import "slices"

// The revisions. Name one only to cite its text: ask a Feature what a revision has.
const (
	Rev20241105 = "2024-11-05"
	Rev20250326 = "2025-03-26"
	Rev20250618 = "2025-06-18"
	Rev20251125 = "2025-11-25"
	Rev20260728 = "2026-07-28"
)

// Feature is something that some revisions have and others lack.
type Feature int

// Features of connections and messages.
const (
	// Handshake is initialize with what rests on it: sessions, ping, the GET stream and requests from the server.
	Handshake Feature = iota
	// Stateless is server/discover, and a _meta in each request that says what a handshake did.
	Stateless
	// SSETransport is HTTP+SSE as the standard transport.
	SSETransport
	StreamableHTTP
	Batches
	VersionHeader
	// OriginStatus fixes 403 as the answer to a foreign Origin.
	OriginStatus
	// RoutingHeaders repeat the method, the name and chosen arguments in HTTP headers.
	RoutingHeaders
	MetaKeys
	CacheHints
	Extensions
	// Listen is subscriptions/listen, in place of resources/subscribe.
	Listen
	// InputRequired is a result that asks the client for input.
	InputRequired
	// Tasks are either CoreTasks, which the specification itself defines, or the extension that followed them.
	Tasks
	CoreTasks
	Completions
)

// Features of tools.
const (
	ToolAnnotations Feature = iota + 100
	OutputSchemas
	// DefaultDialect makes JSON Schema 2020-12 the dialect of a schema that names none.
	DefaultDialect
	// FullSchemas allows all of JSON Schema, and any value as structured content.
	FullSchemas
	Icons
)

// Features of authorization.
const (
	OAuth Feature = iota + 200
	// DefaultEndpoints are the paths that clients guess at when a server has no metadata.
	DefaultEndpoints
	ResourceMetadata
	// RequiredPointer obliges a challenge to point to the resource metadata.
	RequiredPointer
	ClientDocuments
	// AdvertisedPKCE obliges clients to refuse a login unless the metadata offers PKCE.
	AdvertisedPKCE
	// IssuerInResponses is RFC 9207's iss.
	IssuerInResponses
)

// history says what each revision changed, oldest first. A new revision is one more row.
var history = []struct {
	revision    string
	adds, drops []Feature
}{
	{Rev20241105, []Feature{Handshake, SSETransport}, nil},
	{
		Rev20250326, []Feature{StreamableHTTP, Batches, Completions, ToolAnnotations, OAuth, DefaultEndpoints},
		[]Feature{SSETransport},
	},
	{
		Rev20250618, []Feature{VersionHeader, MetaKeys, OutputSchemas, ResourceMetadata, RequiredPointer},
		[]Feature{Batches, DefaultEndpoints},
	},
	{
		Rev20251125, []Feature{OriginStatus, Tasks, CoreTasks, DefaultDialect, Icons, ClientDocuments, AdvertisedPKCE},
		[]Feature{RequiredPointer},
	},
	{
		Rev20260728, []Feature{Stateless, RoutingHeaders, CacheHints, Extensions, Listen, InputRequired, FullSchemas, IssuerInResponses},
		[]Feature{Handshake, CoreTasks},
	},
}

// Revisions lists every revision that passmcp speaks, oldest first. They are dates, so they compare as strings.
var Revisions = With()

// In reports whether a revision has the feature. An unknown revision has none.
func (f Feature) In(revision string) bool {
	has := false
	for _, row := range history {
		has = (has || slices.Contains(row.adds, f)) && !slices.Contains(row.drops, f)
		if row.revision == revision {
			return has
		}
	}
	return false
}

// With returns the revisions that have all of the features, oldest first.
func With(features ...Feature) []string {
	var revisions []string
	for _, row := range history {
		if !slices.ContainsFunc(features, func(f Feature) bool { return !f.In(row.revision) }) {
			revisions = append(revisions, row.revision)
		}
	}
	return revisions
}

// First returns the oldest revision that has all of the features.
func First(features ...Feature) string { return With(features...)[0] }

// Newest returns the newest revision that has all of the features.
func Newest(features ...Feature) string { return slices.Max(With(features...)) }
