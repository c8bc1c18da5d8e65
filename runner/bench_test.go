package runner

import (
	"net/http/httptest"
	"testing"

	"github.com/passmcp/passmcp-action/internal/fakeserver"
)

// BenchmarkOneTarget is for profiles. The figures in the manual come from testdata/e2e/bench.
func BenchmarkOneTarget(b *testing.B) {
	server := httptest.NewServer(fakeserver.AcmeCRM().Handler())
	defer server.Close()
	dir := b.TempDir()
	b.ReportAllocs()
	for b.Loop() {
		p, err := NewPlan("check", server.URL+fakeserver.StreamablePath, "--report-dir", dir)
		if err == nil {
			_, err = Run(b.Context(), p)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
