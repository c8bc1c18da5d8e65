//go:build unix

package main

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
)

func TestTheGatewayReloadsOnSIGHUP(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	const good = `{"policy": {"allowUnsigned": true}, "targets": {"shop": {"attestation": "shop.json", "endpoint": "https://shop.example/mcp"}}}`
	config := filepath.Join(t.TempDir(), "gateway.json")
	must(os.WriteFile(config, []byte(good), 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	gateway := exec.CommandContext(ctx, "passmcp", "gateway", "--config", config, "--listen", "127.0.0.1:0")
	stderr, err := gateway.StderrPipe()
	must(errors.Join(err, gateway.Start()))
	log := bufio.NewScanner(stderr)
	await := func(text string) (rest string) {
		t.Helper()
		for log.Scan() {
			if _, rest, found := strings.Cut(log.Text(), text); found {
				return rest
			}
		}
		t.Fatalf("the log ended without %q", text)
		return ""
	}
	conn, err := grpc.NewClient(await("msg=listening address="), grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(err)
	defer conn.Close()

	for _, step := range []struct {
		config, logged string
		want           codes.Code
	}{{"{", "nothing passes", codes.Unavailable}, {good, "msg=loaded", codes.OK}} {
		must(errors.Join(os.WriteFile(config, []byte(step.config), 0o600), gateway.Process.Signal(syscall.SIGHUP)))
		await(step.logged)
		if err := conn.Invoke(ctx, "/agentgateway.dev.ext_mcp.ExtMcp/CheckRequest", &emptypb.Empty{}, &emptypb.Empty{}); status.Code(err) != step.want {
			t.Errorf("after %q: got %v, want %v", step.logged, err, step.want)
		}
	}
	must(errors.Join(gateway.Process.Signal(syscall.SIGTERM), gateway.Wait()))
}
