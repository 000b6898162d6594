//go:build linux || darwin || freebsd

package history

import (
	"errors"
	"os"
	"syscall"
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
	return syscall.Mmap(int(file.Fd()), offset, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
}
