package runner_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/runner"
)

func ExampleRun() {
	server := httptest.NewServer(fakeserver.New().Handler())
	defer server.Close()

	plan, err := runner.NewPlan("check", server.URL+"/mcp", "--fail-on", "major")
	if err != nil {
		log.Print(err)
		return
	}
	summary, err := runner.Run(context.Background(), plan)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(summary.Gate.Passed, summary.Targets[0].Grade)
	// Output: true A
}
