package render

import "github.com/passmcp/passmcp-action/runner/result"

func catalogueSections(*result.Report) []section { return nil }
