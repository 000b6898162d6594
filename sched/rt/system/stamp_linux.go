package system

import (
	"io/fs"
	"os"
	"strconv"
	"syscall"
)

func accessTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Atim.Nano() }

// withPath calls f with a name of the open file that no renaming changes.
func withPath(file *os.File, f func(string) int64) int64 {
	return withDescriptor(file, func(fd int) int64 { return f("/proc/self/fd/" + strconv.Itoa(fd)) })
}
