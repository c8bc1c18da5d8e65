package wire

import (
	"os"
	"strconv"
	"strings"
)

// Resident returns the bytes of memory that the server's process group holds. ok is false without Linux's /proc.
func (s *Stdio) Resident() (bytes int64, ok bool) { return groupResident(s.process.leader.Pid) }

func groupResident(group int) (bytes int64, ok bool) {
	// The fields of /proc/PID/stat are counted from the one after the program's name, which may hold anything.
	const groupField, residentField = 2, 21
	entries, _ := os.ReadDir("/proc") // none means that there is no answer
	for _, entry := range entries {
		if _, err := strconv.Atoi(entry.Name()); err != nil {
			continue
		}
		raw, _ := os.ReadFile("/proc/" + entry.Name() + "/stat") // a process may end meanwhile
		fields := strings.Fields(string(raw)[strings.LastIndexByte(string(raw), ')')+1:])
		if len(fields) <= residentField {
			continue
		}
		ok = true
		if pages, err := strconv.ParseInt(fields[residentField], 10, 64); err == nil && fields[groupField] == strconv.Itoa(group) {
			bytes += pages * int64(os.Getpagesize())
		}
	}
	return bytes, ok
}
