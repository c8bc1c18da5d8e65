package schema

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Resolution says where a $ref leads.
type Resolution int

// The resolutions.
const (
	NoRef Resolution = iota
	Local
	// Dangling: into this schema, at nothing.
	Dangling
	// External: to another document.
	External
)

// index finds the nodes that name themselves.
type index struct {
	resources, anchors map[string]*Node
}

func (t *Tree) index() index {
	found := index{map[string]*Node{}, map[string]*Node{}}
	for _, n := range t.Nodes {
		if document, anchor, _ := strings.Cut(n.Text("$id"), "#"); document != "" {
			found.resources[lastSegment(document)] = n
		} else if anchor != "" {
			found.anchors[anchor] = n
		}
		for _, keyword := range []string{"$anchor", "$dynamicAnchor"} {
			if anchor := n.Text(keyword); anchor != "" {
				found.anchors[anchor] = n
			}
		}
	}
	return found
}

// lastSegment is what an embedded $id and a reference to it have in common, whichever is relative.
func lastSegment(uri string) string { return uri[strings.LastIndex(uri, "/")+1:] }

func (t *Tree) resolveRefs() {
	named := t.index()
	// A reference may lead under an unknown keyword, such as OpenAPI's components, and so add nodes.
	for i := 0; i < len(t.Nodes); i++ { //nolint:intrange // the list grows
		if ref, ok := t.Nodes[i].Keywords["$ref"].(string); ok {
			t.Nodes[i].Ref, t.Nodes[i].Target = t.resolve(t.Nodes[i], ref, named)
		}
	}
}

func (t *Tree) resolve(from *Node, ref string, named index) (Resolution, *Node) {
	document, fragment, _ := strings.Cut(ref, "#")
	if unescaped, err := url.PathUnescape(fragment); err == nil {
		fragment = unescaped
	}
	bases := []*Node{from.resource(), t.Root}
	if document != "" {
		if bases = []*Node{named.resources[lastSegment(document)]}; bases[0] == nil {
			return External, nil
		}
	}
	if anchored := named.anchors[fragment]; anchored != nil {
		return Local, anchored
	}
	for _, base := range bases {
		switch value := follow(base.Value, fragment).(type) {
		case map[string]any:
			return Local, t.add(base, strings.ReplaceAll(strings.TrimPrefix(fragment, "/"), "/", "."), "", value)
		case bool:
			return Local, nil
		}
	}
	return Dangling, nil
}

// resource returns the nearest node with an $id, which a fragment is relative to.
func (n *Node) resource() *Node {
	for n.Parent != nil && (n.Text("$id") == "" || n.Text("$id")[0] == '#') {
		n = n.Parent
	}
	return n
}

// follow returns what a JSON pointer leads to, or nil.
func follow(value any, pointer string) any {
	steps := strings.Split(pointer, "/")
	if steps[0] != "" {
		return nil
	}
	for _, step := range steps[1:] {
		switch holder := value.(type) {
		case map[string]any:
			value = holder[strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(holder) {
				return nil
			}
			value = holder[i]
		default:
			return nil
		}
	}
	return value
}

// Expansion is how a schema grows when its references are followed.
type Expansion struct {
	// Size counts the subschemas, up to MaxSize.
	Size int
	// Cycle is a node that is reached from itself, or nil.
	Cycle *Node
}

// MaxSize is where counting stops.
const MaxSize = 1_000_000_000

// Inlined measures the schema as a client does that replaces each reference by its target.
func (t *Tree) Inlined() Expansion { return expand([]*Node{t.Root}, (*Node).applied) }

// inPlace are the keywords whose subschemas apply to the same value as their parent.
var inPlace = []string{"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies"}

// PerValue measures the most subschemas that a validator applies to one value. A cycle in them never ends.
func (t *Tree) PerValue() Expansion {
	used := slices.DeleteFunc(slices.Clone(t.Nodes), func(n *Node) bool { return !n.Used })
	return expand(used, func(n *Node) []*Node {
		return slices.DeleteFunc(n.applied(), func(next *Node) bool { return next != n.Target && !slices.Contains(inPlace, next.Keyword) })
	})
}

func expand(starts []*Node, next func(*Node) []*Node) Expansion {
	var (
		found Expansion
		// sizes holds 0 for a node that is being measured.
		sizes   = map[*Node]int{}
		measure func(*Node) int
	)
	measure = func(n *Node) int {
		if size, seen := sizes[n]; seen {
			if size == 0 && found.Cycle == nil {
				found.Cycle = n
			}
			return size
		}
		sizes[n] = 0
		size := 1
		for _, child := range next(n) {
			size = min(size+measure(child), MaxSize)
		}
		sizes[n] = size
		return size
	}
	for _, start := range starts {
		found.Size = max(found.Size, measure(start))
	}
	return found
}
