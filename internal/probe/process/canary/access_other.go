//go:build !linux && !darwin && !windows

package canary

import (
	"os"
	"time"
)

func accessTime(os.FileInfo) time.Time { return time.Time{} }
