package explain

// SDKFixes is a fix that is spelt differently in each official SDK.
type SDKFixes struct {
	TypeScript string `json:"typescript"`
	Python     string `json:"python"`
	Go         string `json:"go"`

	checks []string
}

var sdkFixes = []SDKFixes{
	{
		checks:     []string{"protocol.origin"},
		TypeScript: "Give the transport `enableDnsRebindingProtection: true` with `allowedOrigins` and `allowedHosts`; in v2, put `localhostOriginValidation` and `localhostHostValidation` in front of the handler.",
		Python:     "Pass `transport_security=TransportSecuritySettings(allowed_origins=[…], allowed_hosts=[…])` to the server.",
		Go:         "Wrap the handler in `http.NewCrossOriginProtection().Handler(…)`.",
	},
	{
		checks:     []string{"protocol.bogus_session", "resilience.session_reinit"},
		TypeScript: "Where your route looks up the transport by `mcp-session-id`, answer 404 for an id that is not in the map; keep 400 for no id.",
		Python:     "Let `StreamableHTTPSessionManager` route the sessions; it answers 404 itself.",
		Go:         "Let `mcp.NewStreamableHTTPHandler` route the sessions; it answers 404 itself.",
	},
	{
		checks:     []string{"protocol.unknown_tool", "protocol.invalid_params", "execution.validation"},
		TypeScript: "Register tools with `McpServer.registerTool` and an `inputSchema`. A handler set with `setRequestHandler` must check the name and arguments itself.",
		Python:     "Declare tools with `@mcp.tool()` and typed parameters. A low-level `call_tool` handler must raise for a name that it does not know.",
		Go:         "Add tools with the generic `mcp.AddTool`, which validates; the method `Server.AddTool` leaves that to you.",
	},
	{
		checks:     []string{"execution.content"},
		TypeScript: "Return `structuredContent` beside `content` from a tool that has an `outputSchema`.",
		Python:     "Annotate the tool's return type and return such a value; the schema is made from it.",
		Go:         "Return the output as the second result of a `mcp.AddTool` handler; the schema is made from its type.",
	},
	{
		checks:     []string{"catalog.tools.descriptions", "catalog.semantic.ambiguity"},
		TypeScript: "Set `description` in `registerTool`, and call `.describe(…)` on each Zod field.",
		Python:     "Give the function a docstring, and each parameter `Annotated[…, Field(description=…)]`.",
		Go:         "Set `Tool.Description`, and give each field a `jsonschema:\"…\"` tag.",
	},
	{
		checks:     []string{"catalog.tools.annotations", "catalog.tools.annotation_honesty"},
		TypeScript: "Set `annotations: { readOnlyHint, destructiveHint }` in `registerTool`.",
		Python:     "Pass `annotations=ToolAnnotations(readOnlyHint=…, destructiveHint=…)` to `@mcp.tool`.",
		Go:         "Set `Annotations: &mcp.ToolAnnotations{ReadOnlyHint: …}` on the tool.",
	},
	{
		checks:     []string{"stdio.stdout_clean"},
		TypeScript: "Log with `console.error`; `console.log` writes to stdout.",
		Python:     "Log with `logging` or `print(…, file=sys.stderr)`.",
		Go:         "Log with `log` or `slog`, which write to stderr; `fmt.Println` does not.",
	},
	{
		checks:     []string{"auth.rejects_garbage", "auth.unauthenticated_tools", "auth.wrong_audience", "discovery.challenge", "discovery.prm"},
		TypeScript: "Guard the route with `requireBearerAuth({ verifier, resourceMetadataUrl })`, check the audience in the verifier, and mount `mcpAuthMetadataRouter`.",
		Python:     "Pass a `TokenVerifier` that checks the audience, and `AuthSettings(issuer_url=…, resource_server_url=…)`.",
		Go:         "Wrap the handler in `auth.RequireBearerToken` with `ResourceMetadataURL`, check the audience in the verifier, and serve `auth.ProtectedResourceMetadataHandler`.",
	},
}
