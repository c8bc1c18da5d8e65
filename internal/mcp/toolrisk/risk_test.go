package toolrisk

import (
	"fmt"
	"testing"

	"github.com/tidwall/gjson"
)

func TestAToolIsAsRiskyAsTheWorstThatItSays(t *testing.T) {
	const (
		readOnly = `{"readOnlyHint": true}`
		additive = `{"destructiveHint": false}`
	)
	for _, c := range []struct {
		name, annotations, parameter string
		want                         Risk
	}{
		{"get_commit", readOnly, `{}`, ReadOnly},
		{"listRuns", readOnly, `{"enum": ["open", "closed"]}`, ReadOnly},
		{"search", `{"readOnlyHint": true, "destructiveHint": true}`, `{}`, ReadOnly}, // the default of mcp-go
		{"find_and_delete", readOnly, `{}`, Destructive},
		{"saveFile", readOnly, `{}`, Destructive},
		{"config", readOnly, `{"enum": ["get", "set"]}`, Destructive},
		{"config", readOnly, `{"anyOf": [{"const": "get"}, {"const": "set"}]}`, Destructive},
		{"config", readOnly, `{"$ref": "#/$defs/Action"}`, Destructive},
		{"search", `{"readOnlyHint": "true"}`, `{}`, Destructive},
		{"search", `{"readOnlyHint": true, "readOnlyHint": false}`, `{}`, Destructive},
		{"list_todos", readOnly, `{"enum": ["assigned", "merge_train_removed"]}`, ReadOnly},
		{"list_todos", readOnly, `{"enum": ["assigned", "merge_train"]}`, Destructive},
		{"list_todos", readOnly, `{"enum": ["assigned", "clear_completed"]}`, Destructive},
		{"list_todos", readOnly, `{"enum": ["list", "set_archived"]}`, Destructive},
		{"todos", readOnly, `{"enum": ["assigned", "merge_train_removed"]}`, Destructive},
		{"insights", readOnly, `{"enum": ["page", "post_ids"]}`, ReadOnly},
		{"insights", readOnly, `{"enum": ["page", "post"]}`, Destructive},
		{"insights", readOnly, `{"enum": ["page", "delete_ids"]}`, Destructive},
		{"search", `null`, `{}`, Destructive},
		{"create_note", additive, `{}`, Mutating},
		{"create_or_overwrite", additive, `{}`, Destructive},
		{"notes", additive, `{"enum": ["create", "delete"]}`, Destructive},
	} {
		tool := gjson.Parse(fmt.Sprintf(`{"name": %q, "annotations": %s,
			"inputSchema": {"properties": {"action": %s}, "$defs": {"Action": {"enum": ["get", "reset"]}}}}`, c.name, c.annotations, c.parameter))
		if got, reason := Of(tool); got != c.want || (reason == "") != (got == ReadOnly) {
			t.Errorf("%+v: got %d, because %q", c, got, reason)
		}
	}
}
