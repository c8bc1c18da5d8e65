package record

// Labels of the execution and performance phases.
const (
	CallTool Label = "call-tool"
	// MissingArgument repeats a call that worked, less one required argument.
	MissingArgument Label = "missing-argument"
	// Sample is one of a series of timed calls.
	Sample Label = "sample"
	// Burst is one of a set of calls sent at once.
	Burst Label = "burst"
)

// Facts of the execution phase.
const (
	CallPlanFact   Fact[CallPlan]   = "call_plan"
	ToolResultFact Fact[ToolResult] = "tool_result"
	// OmittedFact names the argument that a MissingArgument call left out.
	OmittedFact Fact[string] = "omitted"
)

// CallPlan says which tools may be called.
type CallPlan struct {
	Called []string `json:"called"`
	// NotCalled maps each other tool to the reason.
	NotCalled map[string]string `json:"not_called,omitempty"`
}

// ToolResult is what checks may know of a successful call to a tool that has an output schema.
type ToolResult struct {
	Structured bool `json:"structured"`
	// Mismatch says where structuredContent fails the schema. It quotes no value of the result.
	Mismatch string `json:"mismatch,omitempty"`
	// Unchecked is why the schema could not be applied.
	Unchecked string `json:"unchecked,omitempty"`
}
