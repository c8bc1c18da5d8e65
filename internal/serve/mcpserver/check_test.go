package mcpserver

import (
	"encoding/json"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/passmcp/passmcp-action/internal/check/checktest"
	"github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/runner/attestation"
)

func TestOnlyLoopbackAndNamedHostsAreAllowed(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "127.0.0.2": true, "::1": true, "one.example": true, "corp.example": true, "mcp.corp.example": true,
		"sub.one.example": false, "notcorp.example": false, "localhost.example": false, "10.0.0.1": false,
	} {
		if got := (checker{[]string{"One.example", ".corp.example"}}).allows(host); got != want {
			t.Errorf("%s: got %v", host, got)
		}
	}
}

func TestTheTools(t *testing.T) {
	near, far := mcp.NewInMemoryTransports()
	if _, err := New(nil).Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	acme := httptest.NewServer(fakeserver.AcmeCRM().Handler())
	defer acme.Close()
	statement, _ := json.Marshal(attestation.FromReport(checktest.Start(t, checktest.HTTP, nil).Report()))

	type arguments = map[string]any
	for _, c := range []struct {
		tool    string
		given   arguments
		want    string
		isError bool
	}{
		{"passmcp_check", arguments{"endpoint": acme.URL + "/mcp", "phases": []string{"protocol"}}, `"id":"protocol.unknown_tool"`, false},
		{"passmcp_check", arguments{"endpoint": "stdio: true"}, "is not a target", true},
		{"passmcp_check", arguments{"endpoint": acme.URL, "command": "true"}, "command", true},
		{"passmcp_verify_attestation", arguments{"statement": string(statement), "endpoint": "https://other.example"}, `"covers":false`, false},
		{"passmcp_verify_attestation", arguments{"statement": strings.Replace(string(statement), `"total":100`, `"total":99`, 1)}, `"valid":false`, false},
		{"passmcp_version", arguments{}, `"passmcp":"`, false},
	} {
		got, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: c.given})
		if err != nil {
			t.Fatal(err)
		}
		if text := got.Content[0].(*mcp.TextContent).Text; got.IsError != c.isError || !strings.Contains(text, c.want) {
			t.Errorf("%s: got %.300s, want %s", c.tool, text, c.want)
		}
	}
}
