//go:build linux && (amd64 || arm64)

package trace

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	maxArgs = 16
	// maxProcFile is enough for the socket table of a busy machine.
	maxProcFile = 16 << 20
)

// syscallInfo is struct ptrace_syscall_info. On the way out of a call, number holds the result.
type syscallInfo struct {
	op     uint8
	_      [3]uint8
	arch   uint32
	_, _   uint64
	number uint64
	args   [6]uint64
	_      uint64
}

func (k *task) syscallInfo() (info syscallInfo, err error) {
	//nolint:gosec // the kernel fills the struct during the call
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(k.tid), unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
	if errno != 0 {
		return info, errno
	}
	return info, nil
}

func (k *task) procPath(name string) string { return "/proc/" + strconv.Itoa(k.tid) + "/" + name }

func (k *task) fdPath(fd int) string { return k.procPath("fd/" + strconv.Itoa(fd)) }

// procFile reads on another thread, since the filter may refuse this one every open.
func (k *task) procFile(name string) string {
	text := make(chan []byte)
	go func() {
		var raw []byte
		if file, err := os.Open(k.procPath(name)); err == nil {
			raw, _ = io.ReadAll(io.LimitReader(file, maxProcFile)) // the thread may be killed meanwhile
			_ = file.Close()
		}
		text <- raw
	}()
	return string(<-text)
}

// lineage returns the ids of the thread's process and of its parent. They are 0 for a thread that is gone.
func (k *task) lineage() (id, parent int) {
	for line := range strings.Lines(k.procFile("status")) {
		switch name, value, _ := strings.Cut(strings.TrimSpace(line), ":\t"); name {
		case "Tgid":
			id, _ = strconv.Atoi(value) // the kernel writes digits
		case "PPid":
			parent, _ = strconv.Atoi(value)
		}
	}
	return id, parent
}

func (k *task) describe() *Program {
	args := strings.SplitN(strings.TrimSuffix(k.procFile("cmdline"), "\x00"), "\x00", maxArgs+1)
	path, err := os.Readlink(k.procPath("exe"))
	if err != nil {
		path = args[0]
	}
	return &Program{Path: path, Args: args[:min(len(args), maxArgs)]}
}

// wantsPrivilege reports whether the program just loaded would have gained a user, a group or capabilities.
func (k *task) wantsPrivilege() bool {
	var program, owner unix.Stat_t
	exe := k.procPath("exe")
	if err := errors.Join(unix.Stat(exe, &program), unix.Stat(k.procPath(""), &owner)); err != nil {
		return errors.Is(err, fs.ErrPermission) // sudo is often installed unreadable
	}
	_, noCapabilities := unix.Getxattr(exe, "security.capability", nil)
	return program.Mode&unix.S_ISUID != 0 && program.Uid != owner.Uid ||
		program.Mode&unix.S_ISGID != 0 && program.Gid != owner.Gid ||
		noCapabilities == nil && owner.Uid != 0
}

// hidden reports whether a look at the process failed, and notes a gap if that is because it forbids looking.
func (c call) hidden(err error) bool {
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.ENOSYS) {
		c.misses("the system does not let us inspect " + c.program.Path)
	}
	return err != nil
}

// memory returns as much of a stretch of the process's memory as is mapped.
func (c call) memory(address uint64, size uint64) []byte {
	if address == 0 || size == 0 {
		return nil
	}
	buffer := make([]byte, size)
	local, remote := []unix.Iovec{{Base: &buffer[0], Len: size}}, []unix.RemoteIovec{{Base: uintptr(address), Len: len(buffer)}}
	n, err := unix.ProcessVMReadv(c.tid, local, remote, 0)
	if c.hidden(err) {
		return nil
	}
	return buffer[:n]
}

// words returns count 64-bit values, with zeros for what is not mapped.
func (c call) words(address, count uint64) []uint64 {
	raw, values := c.memory(address, 8*count), make([]uint64, count)
	for i := range len(raw) / 8 {
		values[i] = binary.NativeEndian.Uint64(raw[8*i:])
	}
	return values
}

func (c call) word(address uint64) uint64 { return c.words(address, 1)[0] }

func (c call) text(address uint64) string {
	text, _, _ := bytes.Cut(c.memory(address, unix.PathMax), []byte{0})
	return string(text)
}

// resolve makes a path absolute, and follows the links among its folders.
func (c call) resolve(directory int, path string) string {
	if path == "" {
		return ""
	}
	if !filepath.IsAbs(path) {
		link := c.procPath("cwd")
		if directory != unix.AT_FDCWD {
			link = c.fdPath(directory)
		}
		base, err := os.Readlink(link)
		if c.hidden(err) {
			return ""
		}
		path = base + "/" + path
	}
	folder, name := filepath.Split(path)
	if actual, err := filepath.EvalSymlinks(folder); err == nil {
		folder = actual
	}
	return filepath.Join(folder, name)
}
