package record

// Labels of the catalog phase. Each page of a list is one event.
const (
	ListTools     Label = "list-tools"
	ListResources Label = "list-resources"
	ListTemplates Label = "list-templates"
	ListPrompts   Label = "list-prompts"
)

// List describes one of the lists that make up a catalogue.
type List struct {
	Label  Label
	Method string
	// Capability declares the list, and Member holds it in a result.
	Capability, Member string
	// Kind and the item's Key member make its subject, as in "tool:NAME".
	Kind, Key string
}

// The lists of a catalogue.
var (
	Tools     = List{ListTools, "tools/list", "tools", "tools", "tool", "name"}
	Resources = List{ListResources, "resources/list", "resources", "resources", "resource", "uri"}
	Templates = List{ListTemplates, "resources/templates/list", "resources", "resourceTemplates", "resource_template", "uriTemplate"}
	Prompts   = List{ListPrompts, "prompts/list", "prompts", "prompts", "prompt", "name"}

	Lists = []List{Tools, Resources, Templates, Prompts}
)

// Subject names one of the list's items in events and findings.
func (l List) Subject(key string) string { return l.Kind + ":" + key }

// SavedOpening labels the event that stands in for the handshake where the catalogue comes from a file.
const SavedOpening Label = "saved-opening"

// File is the transport of a catalogue that comes from a file.
const File = "file"
