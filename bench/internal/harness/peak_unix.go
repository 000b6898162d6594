//go:build unix

package harness

import (
	"os"
	"runtime"
	"syscall"
)

// peak is at least what this process had resident when it started the other.
func peak(state *os.ProcessState) int64 {
	most := int64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" { // which alone counts bytes
		return most
	}
	return most << 10
}
