package observe

import (
	"errors"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/record"
)

const schemaAddress = "passmcp:schema"

// ToolResult holds a successful result to the tool's output schema.
func ToolResult(outputSchema, result gjson.Result) record.ToolResult {
	structured := result.Get("structuredContent")
	if !structured.Exists() {
		return record.ToolResult{}
	}
	observed := record.ToolResult{Structured: true}
	schema, err := compileSchema(outputSchema.Raw)
	if err != nil {
		observed.Unchecked = "its output schema does not compile"
		return observed
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(structured.Raw))
	if err == nil {
		err = schema.Validate(value)
	}
	if mismatch, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		for len(mismatch.Causes) > 0 {
			mismatch = mismatch.Causes[0]
		}
		// The place is given in the schema, since the keys of a result may be data too.
		_, pointer, _ := strings.Cut(mismatch.SchemaURL, "#")
		observed.Mismatch = pointer + "/" + strings.Join(mismatch.ErrorKind.KeywordPath(), "/")
	}
	return observed
}

func compileSchema(raw string) (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(raw))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // a $ref may lead neither to the network nor to a file
	if err := compiler.AddResource(schemaAddress, document); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaAddress)
}
