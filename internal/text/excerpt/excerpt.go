// Package excerpt shortens text and lists for messages.
package excerpt

import (
	"fmt"
	"strings"
)

// Of cuts text to at most limit characters, and marks the cut.
func Of(text string, limit int) string {
	count := 0
	for i := range text {
		if count++; count > limit {
			return text[:i] + "…"
		}
	}
	return text
}

// List joins the first few names with commas, and counts the rest, as in "a, b and 3 more".
func List(names []string, limit int) string { return join(names, limit, ", ", " ") }

// Clauses joins the first few clauses with semicolons, and counts the rest, as in "a; b; and 3 more".
func Clauses(clauses []string, limit int) string { return join(clauses, limit, "; ", "; ") }

func join(items []string, limit int, between, beforeCount string) string {
	if more := len(items) - limit; more > 0 {
		return fmt.Sprintf("%s%sand %d more", strings.Join(items[:limit], between), beforeCount, more)
	}
	return strings.Join(items, between)
}
