package runner

import (
	"context"
	"fmt"
	"io"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/plan"
	"github.com/passmcp/passmcp-action/internal/report/folder"
	"github.com/passmcp/passmcp-action/internal/report/render"
	"github.com/passmcp/passmcp-action/runner/result"
)

func serve(t *testing.T, server *fakeserver.Server) string {
	t.Helper()
	listening := httptest.NewServer(server.Handler())
	t.Cleanup(listening.Close)
	return listening.URL + fakeserver.StreamablePath
}

func TestACancelledRunReportsEveryTargetAsIncomplete(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	endpoint := serve(t, fakeserver.New(fakeserver.On("prompts/list", func(call *fakeserver.Call, next func() fakeserver.Reply) fakeserver.Reply {
		cancel()
		return fakeserver.Hang(call, next)
	})))
	dir := t.TempDir()
	p, err := NewPlan("check", endpoint+"?a", endpoint+"?b", "--parallel", "1", "--report-dir", dir)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Run(ctx, p); err != nil {
		t.Fatal(err)
	}
	stored, err := folder.Read(dir)
	if err != nil || stored.Gate.ExitCode != result.ExitIncomplete || len(stored.Targets) != 2 {
		t.Fatalf("got %+v, %v", stored, err)
	}
	for _, row := range stored.Targets {
		if row.Complete || row.Score != nil || !strings.Contains(row.Report.Blocked, "cancelled") || row.Report.Counts.Fail > 0 {
			t.Errorf("%s: complete %v, blocked %q, counts %+v", row.Name, row.Complete, row.Report.Blocked, row.Report.Counts)
		}
	}
}

func TestALargeFleetKeepsItsOrderAndItsPassesOnDisk(t *testing.T) {
	endpoint, dir := serve(t, fakeserver.AcmeCRM()), t.TempDir()
	var endpoints []string
	for i := range render.LargeFleet {
		endpoints = append(endpoints, fmt.Sprint(endpoint, "?n=", i))
	}
	p, err := plan.Parse(settings.Check, append([]string{"--report-dir", dir, "--phases", "net,protocol"}, endpoints...), plan.System{Getenv: func(string) string { return "" }, Stdout: io.Discard})
	if err != nil {
		t.Fatal(err)
	}
	summary, err := Run(t.Context(), plan.Seal(p))
	if err != nil {
		t.Fatal(err)
	}
	stored, err := folder.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	passed := func(f result.Finding) bool { return f.Status == result.Pass }
	for i, row := range summary.Targets {
		if row.Endpoint != endpoints[i] || row.Passed || slices.ContainsFunc(row.Report.Findings(), passed) || !slices.ContainsFunc(stored.Targets[i].Report.Findings(), passed) {
			t.Errorf("target %d is %s, passed %v, with %d findings in memory", i, row.Endpoint, row.Passed, len(row.Report.Findings()))
		}
	}
	for _, format := range render.RootFiles() {
		if !format.DefectsSuffice {
			t.Errorf("%s needs findings that a large fleet does not keep", format.File)
		}
	}
}

func TestABusyHostHoldsUpNoOther(t *testing.T) {
	p := &plan.Plan{Parallel: 3, ParallelPerHost: 2}
	for _, host := range []string{"busy", "busy", "busy", "busy", "busy", "quiet"} {
		p.Targets = append(p.Targets, &target.Target{URL: &url.URL{Host: host + ".example"}})
	}
	var (
		mu             sync.Mutex
		busy, mostBusy int
		calls          int
		quietRan       = make(chan struct{})
	)
	count := func(change int) {
		mu.Lock()
		defer mu.Unlock()
		busy += change
		mostBusy, calls = max(mostBusy, busy), calls+max(change, 0)
	}
	err := inParallel(t.Context(), p, func(_ context.Context, i int) error {
		if i == 5 {
			close(quietRan)
			return nil
		}
		count(1)
		defer count(-1)
		<-quietRan
		return nil
	})
	if err != nil || mostBusy > 2 || calls != 5 {
		t.Errorf("%d calls, %d at once on one host: %v", calls, mostBusy, err)
	}
}
