package canary

import (
	"os"
	"syscall"
	"time"
)

func accessTime(file os.FileInfo) time.Time {
	return time.Unix(0, file.Sys().(*syscall.Win32FileAttributeData).LastAccessTime.Nanoseconds())
}
