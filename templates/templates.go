// Package templates holds the templates of the reports. It is for passmcp's own use.
package templates

import "embed"

// FS holds the templates. Their names and contents may change in any release.
//
//go:embed *.tmpl
var FS embed.FS
