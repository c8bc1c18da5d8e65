// Command noptrace runs a program where ptrace is refused, as a strict container's seccomp profile refuses it.
package main

import (
	"log"
	"os"
	"runtime"
	"syscall"
	"unsafe"
)

func main() {
	const setNoNewPrivs, filterMode, refuse, allow = 38, 2, 0x00050000 | uint32(syscall.EPERM), 0x7fff0000
	code := []syscall.SockFilter{
		{Code: syscall.BPF_LD | syscall.BPF_W | syscall.BPF_ABS},
		{Code: syscall.BPF_JMP | syscall.BPF_JEQ, K: syscall.SYS_PTRACE, Jf: 1},
		{Code: syscall.BPF_RET, K: refuse},
		{Code: syscall.BPF_RET, K: allow},
	}
	program := &syscall.SockFprog{Len: uint16(len(code)), Filter: &code[0]} //nolint:gosec // four instructions
	runtime.LockOSThread()
	_, _, errno := syscall.Syscall6(syscall.SYS_PRCTL, setNoNewPrivs, 1, 0, 0, 0, 0)
	if errno == 0 {
		_, _, errno = syscall.Syscall(syscall.SYS_PRCTL, syscall.PR_SET_SECCOMP, filterMode, uintptr(unsafe.Pointer(program))) //nolint:gosec // the kernel copies it
	}
	if errno != 0 {
		log.Fatal(errno)
	}
	log.Fatal(syscall.Exec(os.Args[1], os.Args[1:], os.Environ())) //nolint:gosec // the test's own command
}
