package canary

import (
	"os"
	"syscall"
	"time"
)

func accessTime(file os.FileInfo) time.Time {
	return time.Unix(file.Sys().(*syscall.Stat_t).Atim.Unix())
}
