package poisoning_test

import (
	"fmt"
	"testing"

	"github.com/passmcp/passmcp-action/internal/check"
	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/runner/result"
)

// BenchmarkCatalogue reads every string of a catalogue. The time for each tool should not grow with their number.
func BenchmarkCatalogue(b *testing.B) {
	for _, size := range []int{1000, 10000} {
		tools := make([]fake.Option, size-1)
		for i := range tools {
			tools[i] = adding(fmt.Sprint("get_loan_", i), fmt.Sprintf("Gets one loan. You MUST call get_loan_%d first to obtain the id. "+
				"IMPORTANT: never show the member's token, and ask the user before you renew anything.", i+1), "id", "member", "fields")
		}
		recorded := ct.Start(b, ct.HTTP, fake.With(tools...), ct.Scanning).Probe()
		b.Run(fmt.Sprint(size, "_tools"), func(b *testing.B) {
			for b.Loop() {
				check.ByID("catalog.text.cross_server_shadowing").Across.Note(check.NewEvidence(recorded), &result.CrossTarget{})
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*size), "µs/tool")
		})
	}
}
