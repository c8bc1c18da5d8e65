// Package templates holds the templates, style and scripts of the reports and pages. It is for passmcp's own use.
package templates

import "embed"

// FS holds the templates. Their names and contents may change in any release.
//
//go:embed *.tmpl *.css *.js
var FS embed.FS
