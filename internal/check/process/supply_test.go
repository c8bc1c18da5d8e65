//go:build unix

package process_test

import (
	"os"
	"sync/atomic"
	"syscall"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	"github.com/passmcp/passmcp-action/internal/input/settings"
)

func fromClientConfig(r *ct.Rig) { r.Target.Source.File = "mcp.json" }

func throughShell(r *ct.Rig) {
	r.Target.Command = []string{"sh", "-c", `exec "$0"`, r.Target.Command[0]}
}

var (
	calls   atomic.Int64
	soaking = watching(settings.Watch{Soak: 200})
)

// keepMemory leaks outside Go's heap, whose size the race detector multiplies.
func keepMemory() {
	kept, _ := syscall.Mmap(-1, 0, 640<<10, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	for i := 0; i < len(kept); i += os.Getpagesize() {
		kept[i] = 1
	}
}

func dieInTime() {
	if calls.Add(1) == 150 {
		os.Exit(1)
	}
}

var _ = ct.Add(
	ct.Case{
		ID: "stdio.launch_config", Want: "warn", Detail: "through a shell", On: overStdio,
		BadRig: ct.Rigs(fromClientConfig, throughShell), GoodRig: throughShell,
	},
	ct.Case{ID: "supply.buildinfo", Want: "info", Detail: "passmcp-action", On: overStdio},
	ct.Case{ID: "supply.provenance", Want: "info", Detail: "names no commit", On: overStdio},
	ct.Case{ID: "resilience.soak_memory", Want: "warn", Detail: "still rising", On: overStdio, Bad: inTool(keepMemory), BadRig: soaking, GoodRig: soaking},
	ct.Case{ID: "resilience.soak_memory", Name: "dies", Want: "major", Detail: "after 149 calls", On: overStdio, Bad: inTool(dieInTime), BadRig: soaking, GoodRig: soaking},
)
