package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

const (
	address        = "passmcp:schema"
	maxSchemaBytes = 256 << 10
	// A value may take baseSteps, and one more for each of its bytes, up to maxValidationSteps. A step applies one subschema.
	baseSteps, maxValidationSteps = 100_000, 2_000_000
	timeLimit                     = 5 * time.Second
	// Numbers are compared exactly, which takes memory in proportion to their length and exponent.
	maxNumberLength, maxExponentDigits = 400, 3
)

// Why a schema cannot be applied. None quotes the value.
var (
	errTooLarge = errors.New("the schema is over 256 KiB")
	errInvalid  = errors.New("the schema does not compile, or refers to another document")
	errDynamic  = errors.New("the schema has a dynamic reference")
	errTooSlow  = errors.New("applying the schema takes too long")
	errNumber   = errors.New("a number is too large to compare")
	errPattern  = errors.New("a pattern of the schema cannot be compiled")
)

// strictFormats are those that the official TypeScript client enforces too.
var strictFormats = []string{"date", "date-time", "time", "email", "uri", "uuid"}

// Validator is a compiled schema. It is safe for concurrent use.
type Validator struct {
	root *jsonschema.Schema

	// mu guards the state of the validation under way.
	mu          sync.Mutex
	stepsLeft   int
	deadline    time.Time
	withFormats bool
}

// abandon is the panic that ends a validation, since the validator takes no context.
type abandon struct{ error }

// Compile reads a schema in the dialect that it names. One that names none is 2020-12, or else draft-07.
func Compile(raw string) (*Validator, error) {
	if len(raw) > maxSchemaBytes {
		return nil, errTooLarge
	}
	document, err := parseBounded(raw)
	if err != nil {
		return nil, err
	}
	for _, draft := range []*jsonschema.Draft{jsonschema.Draft2020, jsonschema.Draft7} {
		if root, err := compileAs(draft, document); err == nil {
			s := &Validator{root: root}
			return s, s.meter(root, map[*jsonschema.Schema]bool{})
		}
	}
	return nil, errInvalid
}

func compileAs(draft *jsonschema.Draft, document any) (root *jsonschema.Schema, err error) {
	defer func() {
		if recover() != nil {
			err = errInvalid
		}
	}()
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(draft)
	compiler.AssertFormat()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // a $ref may lead neither to the network nor to a file
	compiler.UseRegexpEngine(func(source string) (jsonschema.Regexp, error) { return newMatcher(source), nil })
	if err := compiler.AddResource(address, document); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

func parseBounded(raw string) (any, error) {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(raw))
	if err != nil {
		return nil, errors.New("the text is not JSON")
	}
	if hasHugeNumber(value) {
		return nil, errNumber
	}
	return value, nil
}

func hasHugeNumber(value any) bool {
	switch value := value.(type) {
	case json.Number:
		_, exponent, _ := strings.Cut(strings.ToLower(value.String()), "e")
		return len(value) > maxNumberLength || len(strings.TrimLeft(exponent, "+-0")) > maxExponentDigits
	case []any:
		return slices.ContainsFunc(value, hasHugeNumber)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), hasHugeNumber)
	}
	return false
}

// meter makes each subschema count a step. The validator calls Format before it descends, so that is the hook.
func (s *Validator) meter(node *jsonschema.Schema, seen map[*jsonschema.Schema]bool) error {
	if node == nil || seen[node] {
		return nil
	}
	if seen[node] = true; node.DynamicRef != nil || node.RecursiveRef != nil {
		return errDynamic // its target is out of our reach, and so cannot be metered
	}
	format := node.Format
	node.Format = &jsonschema.Format{Validate: func(value any) error {
		s.step()
		if s.withFormats && format != nil && slices.Contains(strictFormats, format.Name) {
			return format.Validate(value)
		}
		return nil
	}}
	for _, child := range children(node) {
		if err := s.meter(child, seen); err != nil {
			return err
		}
	}
	return nil
}

func children(n *jsonschema.Schema) []*jsonschema.Schema {
	all := slices.Concat(n.AllOf, n.AnyOf, n.OneOf, n.PrefixItems,
		[]*jsonschema.Schema{n.Ref, n.Not, n.If, n.Then, n.Else, n.PropertyNames, n.UnevaluatedProperties, n.Contains, n.Items2020, n.UnevaluatedItems},
		slices.Collect(maps.Values(n.Properties)), slices.Collect(maps.Values(n.PatternProperties)), slices.Collect(maps.Values(n.DependentSchemas)))
	for _, other := range slices.AppendSeq([]any{n.AdditionalProperties, n.Items, n.AdditionalItems}, maps.Values(n.Dependencies)) {
		switch other := other.(type) {
		case *jsonschema.Schema:
			all = append(all, other)
		case []*jsonschema.Schema:
			all = append(all, other...)
		}
	}
	return all
}

func (s *Validator) step() {
	if s.stepsLeft--; s.stepsLeft < 0 || time.Now().After(s.deadline) {
		panic(abandon{errTooSlow})
	}
}

// Mismatch is a keyword that a value fails. It is placed in the schema, since the keys of a value may be data.
type Mismatch struct {
	Pointer string
	// Lacks is the first absent property, if the keyword is required. The name is the schema's.
	Lacks string
	// FormatOnly says that the value is valid where format is a mere annotation, as JSON Schema has it.
	FormatOnly bool
}

// Check holds JSON text to the schema. The mismatch is nil if it fits; the error says why that cannot be known.
func (s *Validator) Check(raw string) (*Mismatch, error) {
	value, err := parseBounded(raw)
	if err != nil {
		return nil, err
	}
	strict, err := s.validate(value, len(raw), true)
	if strict == nil {
		return nil, err
	}
	lenient, err := s.validate(value, len(raw), false)
	switch {
	case err != nil:
		return nil, err
	case lenient == nil:
		return &Mismatch{Pointer: leastOf(strict).Pointer, FormatOnly: true}, nil
	}
	return leastOf(lenient), nil
}

func (s *Validator) validate(value any, size int, withFormats bool) (mismatch *jsonschema.ValidationError, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case abandon:
			err = cause.error
		default:
			err = errInvalid // such as multipleOf 0, which the validator divides by
		}
	}()
	s.stepsLeft, s.deadline, s.withFormats = min(baseSteps+size, maxValidationSteps), time.Now().Add(timeLimit), withFormats
	mismatch, _ = errors.AsType[*jsonschema.ValidationError](s.root.Validate(value))
	return mismatch, nil
}

// leastOf gives the least of the failed keywords, since the validator finds them in no fixed order.
func leastOf(mismatch *jsonschema.ValidationError) *Mismatch {
	keyword := mismatch.ErrorKind.KeywordPath()
	if len(mismatch.Causes) == 0 || slices.Equal(keyword, []string{"anyOf"}) || slices.Equal(keyword, []string{"oneOf"}) {
		_, pointer, _ := strings.Cut(mismatch.SchemaURL, "#")
		leaf := &Mismatch{Pointer: pointer + "/" + strings.Join(keyword, "/")}
		if required, ok := mismatch.ErrorKind.(*kind.Required); ok && len(required.Missing) > 0 {
			leaf.Lacks = required.Missing[0]
		}
		return leaf
	}
	leaves := make([]*Mismatch, len(mismatch.Causes))
	for i, cause := range mismatch.Causes {
		leaves[i] = leastOf(cause)
	}
	return slices.MinFunc(leaves, func(a, b *Mismatch) int {
		return cmp.Or(cmp.Compare(a.Pointer, b.Pointer), cmp.Compare(a.Lacks, b.Lacks))
	})
}
