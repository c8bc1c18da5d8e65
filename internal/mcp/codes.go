package mcp

// The error codes of JSON-RPC and MCP.
const (
	ParseError     = -32700
	InvalidRequest = -32600
	MethodNotFound = -32601
	InvalidParams  = -32602
	InternalError  = -32603

	ResourceNotFound       = -32002
	HeaderMismatch         = -32020
	MissingCapability      = -32021
	UnsupportedVersion     = -32022
	URLElicitationRequired = -32042
	// LastReservedCode ends the range, from HeaderMismatch on, that 2026-07-28 keeps for the specification.
	LastReservedCode = -32099
)
