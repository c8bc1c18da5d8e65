//go:build linux && (amd64 || arm64)

package trace

import (
	"errors"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC
	// x32Bit marks the calls of an ABI that shares amd64's architecture number.
	x32Bit = 0x40000000

	// Offsets in struct seccomp_data, on a little-endian machine.
	numberAt, archAt, callSiteAt, argumentsAt = 0, 4, 8, 16
)

// installFilter makes this thread's future children stop at the watched calls. Without CAP_SYS_ADMIN the kernel
// demands that they give up gaining privileges.
func installFilter(everyOpen bool) (unprivileged bool, err error) {
	code := filter(everyOpen)
	program := &unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]} //nolint:gosec // under a hundred instructions
	install := func() error {
		//nolint:gosec // the kernel copies the program during the call
		if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(program))); errno != 0 {
			return errno
		}
		return nil
	}
	if err := install(); !errors.Is(err, unix.EACCES) {
		return false, err
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return true, err
	}
	return true, install()
}

func filter(everyOpen bool) []unix.SockFilter {
	allow := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
	stop := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_TRACE}
	code := []unix.SockFilter{
		load(archAt), skipIf(unix.BPF_JEQ, nativeArch, 1, 0), stop,
		load(numberAt), skipIf(unix.BPF_JSET, x32Bit, 0, 1), stop,
	}
	for number, w := range watched() {
		body := []unix.SockFilter{stop}
		if number == unix.SYS_PTRACE {
			site, known := ownCallSite()
			if !known {
				continue
			}
			body = []unix.SockFilter{load(callSiteAt), skipIf(unix.BPF_JEQ, site, 1, 0), stop, allow}
		} else if w.mask != 0 && (!everyOpen || w.mask != writeFlags) {
			body = []unix.SockFilter{load(argumentsAt + 8*w.argument), skipIf(unix.BPF_JSET, w.mask, 0, 1), stop, allow}
		}
		code = append(append(code, skipIf(unix.BPF_JEQ, number, 0, uint8(len(body)))), body...) //nolint:gosec // 1 or 4
	}
	return append(code, allow)
}

// ownCallSite returns the low half of the address from which this program makes system calls. It tells our own use of
// ptrace, which is under the filter too, from a debugger's. The kernel shows it for the read that asks.
var ownCallSite = sync.OnceValues(func() (uint32, bool) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	raw, _ := os.ReadFile("/proc/thread-self/syscall") // nothing parses as no address
	text := strings.TrimSpace(string(raw))
	address, err := strconv.ParseUint(text[strings.LastIndexByte(text, ' ')+1:], 0, 64)
	return uint32(address), err == nil //nolint:gosec // the low half
})

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func skipIf(test uint16, value uint32, ifTrue, ifFalse uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | test, K: value, Jt: ifTrue, Jf: ifFalse}
}
