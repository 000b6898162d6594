//go:build linux || darwin || freebsd

package system

import (
	"os"
	"syscall"

	"pepcheck/sched/rt/errno"
)

// FileLock takes a lock on a whole file, or gives it up.
func FileLock(handle int64, kind int32, waits bool) int64 {
	how := [...]int{syscall.LOCK_UN, syscall.LOCK_SH, syscall.LOCK_EX}[kind]
	if !waits {
		how |= syscall.LOCK_NB
	}
	return use(handle, func(file *os.File) int64 {
		return withDescriptor(file, func(fd int) int64 {
			for {
				if err := syscall.Flock(fd, how); err != syscall.EINTR {
					return errno.Of(err)
				}
			}
		})
	})
}

// withDescriptor keeps the file open while f runs.
func withDescriptor(file *os.File, f func(fd int) int64) int64 {
	result := int64(errno.BadHandle)
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { result = f(int(fd)) }) // fails only if the file is closed
	}
	return result
}
