//go:build linux || darwin || freebsd

package history

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"unsafe"
)

// claim empties a file, unless another process is recording to it: that one would
// crash if its pieces were cut off.
func claim(file *os.File) error {
	if info, err := file.Stat(); err != nil {
		return err
	} else if !info.Mode().IsRegular() {
		return errors.New(file.Name() + " is not a regular file")
	}
	if errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return errors.New("another process is recording to " + file.Name())
	}
	return file.Truncate(0)
}

// mapPiece maps part of a file for good, as a task's call may stay open in it.
func mapPiece(file *os.File, offset int64, size int) ([]byte, error) {
	piece, err := syscall.Mmap(int(file.Fd()), offset, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err == nil && runtime.GOOS == "linux" {
		// One call is cheaper than a fault for each page. Before Linux 5.14 it is refused.
		const populateWrite = 23
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, uintptr(unsafe.Pointer(&piece[0])), uintptr(size), populateWrite)
	}
	return piece, err
}
