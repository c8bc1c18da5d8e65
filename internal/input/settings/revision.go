package settings

import "slices"

// The MCP revisions. They are dates, so they compare as strings.
const (
	Rev20241105 = "2024-11-05"
	Rev20250326 = "2025-03-26"
	Rev20250618 = "2025-06-18"
	Rev20251125 = "2025-11-25"
	Rev20260728 = "2026-07-28"
)

// Revisions lists every revision that passmcp speaks, oldest first.
var Revisions = []string{Rev20241105, Rev20250326, Rev20250618, Rev20251125, Rev20260728}

// IsStateless reports whether a revision carries its version in each request, with no handshake.
func IsStateless(revision string) bool { return revision >= Rev20260728 }

// IsHandshake reports whether revision is a known one that starts with initialize.
func IsHandshake(revision string) bool {
	return slices.Contains(Revisions, revision) && !IsStateless(revision)
}
