package target

import "strings"

// IsNamed reports whether the user chose the target's name, as against its following from the endpoint or the file.
func (t *Target) IsNamed() bool {
	return t.Saved == nil && !strings.EqualFold(t.Name, t.shortName()) && !strings.EqualFold(t.Name, t.portName()) && !strings.EqualFold(t.Name, t.hashedName())
}
