package runner

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/passmcp/passmcp-action/internal/fakeserver"
)

// A socket that is open has a goroutine at each end, so one look finds both.
func TestNoGoroutineOrSocketOutlivesItsTarget(t *testing.T) {
	correct := httptest.NewServer(fakeserver.New().Handler())
	defer correct.Close()
	endless := serve(t, fakeserver.New(fakeserver.OnHTTP(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "text/event-stream")
		for r.Context().Err() == nil {
			_, _ = w.Write([]byte("data: [[[\n\n"))
		}
	})))
	p, err := NewPlan("check", correct.URL+fakeserver.StreamablePath, correct.URL+fakeserver.SSEPath, endless, "stdio: go version", "--max-target-bytes", "2000000")
	if err != nil {
		t.Fatal(err)
	}
	summary, err := Run(t.Context(), p)
	if err != nil || !summary.Targets[0].Complete || !summary.Targets[1].Complete || summary.Targets[2].Complete {
		t.Fatalf("got %+v, %v", summary, err)
	}

	ours := regexp.MustCompile(`passmcp-action/internal/|net/http\.\(\*(persistConn|conn)\)`)
	var left []string
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		stacks := make([]byte, 1<<20)
		left = nil
		for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
			if ours.MatchString(stack) {
				left = append(left, stack)
			}
		}
		if len(left) == 0 {
			return
		}
	}
	t.Errorf("%d goroutines are left:\n%s", len(left), strings.Join(left, "\n\n"))
}
