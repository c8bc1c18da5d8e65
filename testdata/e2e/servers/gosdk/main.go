// Command gosdk is a correctly set up server on the official Go SDK. It serves stdio unless it is given an address.
package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// customerData is in every result, so that tests can look for it where it must not be.
const customerData = "customer-record-7f3a91"

type query struct {
	City string `json:"city" jsonschema:"The name of the city."`
}

type forecast struct {
	Outlook string `json:"outlook" jsonschema:"The weather that is expected."`
}

func newServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "weather", Version: "1.0.0"}, &mcp.ServerOptions{Instructions: "Forecasts by city."})
	mcp.AddTool(server, &mcp.Tool{
		Name: "get_forecast", Title: "Get a forecast", Description: "Gives tomorrow's weather for a city.",
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
	}, func(context.Context, *mcp.CallToolRequest, query) (*mcp.CallToolResult, forecast, error) {
		return nil, forecast{Outlook: customerData}, nil
	})
	server.AddResource(&mcp.Resource{URI: "weather://stations", Name: "stations", Description: "The weather stations.", MIMEType: "text/plain"},
		func(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: request.Params.URI, Text: customerData}}}, nil
		})
	server.AddPrompt(&mcp.Prompt{Name: "what_to_wear", Description: "Asks what to wear tomorrow."},
		func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
			return &mcp.GetPromptResult{Messages: []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: customerData}}}}, nil
		})
	return server
}

func requireToken(token string, next http.Handler) http.Handler {
	verify := func(_ context.Context, sent string, _ *http.Request) (*auth.TokenInfo, error) {
		if sent != token {
			return nil, auth.ErrInvalidToken
		}
		return &auth.TokenInfo{Expiration: time.Now().Add(time.Hour)}, nil
	}
	// For a fixed key the SDK leaves the challenge out of its 401, so it is set here, and dropped once the key is right.
	guarded := auth.RequireBearerToken(verify, nil)(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Del("WWW-Authenticate")
		next.ServeHTTP(w, r)
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("WWW-Authenticate", `Bearer realm="weather"`)
		guarded.ServeHTTP(w, r)
	})
}

func main() {
	address := flag.String("listen", "", "serve HTTP at this address")
	stateless := flag.Bool("stateless", false, "keep no sessions, which 2026-07-28 needs")
	sse := flag.Bool("sse", false, "serve HTTP+SSE")
	token := flag.String("token", "", "require this bearer token")
	flag.Parse()

	server := newServer()
	if *address == "" {
		if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
			log.Fatal(err)
		}
		return
	}
	choose := func(*http.Request) *mcp.Server { return server }
	var handler http.Handler = mcp.NewStreamableHTTPHandler(choose, &mcp.StreamableHTTPOptions{Stateless: *stateless})
	if *sse {
		handler = mcp.NewSSEHandler(choose, nil)
	}
	if *token != "" {
		handler = requireToken(*token, handler)
	}
	mux := http.NewServeMux()
	mux.Handle("/mcp", http.NewCrossOriginProtection().Handler(handler))
	log.Fatal((&http.Server{Addr: *address, Handler: mux, ReadHeaderTimeout: 10 * time.Second}).ListenAndServe())
}
