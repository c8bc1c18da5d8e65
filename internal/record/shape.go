package record

// ShapeFact lists where a message departs from the schema of its revision. A message that fits has none.
var ShapeFact = declare[[]ShapeFault]("shape")

// MetaKeyFact gives the place of a _meta object that has a malformed key.
var MetaKeyFact = declare[string]("meta_key")

// Missing is what a ShapeFault has seen where a required member is absent.
const Missing = "missing"

// ShapeFault is one member of a message that is not as the schema says. It quotes nothing that the server wrote.
type ShapeFault struct {
	// Path is made of the schema's own names, with * for any other, as in "result.tools[].name".
	Path string `json:"path" mask:"own"`
	// Item is the position in the first array on the path.
	Item int `json:"item,omitempty"`
	// Seen names a kind of value, as in "a number".
	Seen     string `json:"seen" mask:"own"`
	Expected string `json:"expected" mask:"own"`
}
