// Package errno numbers the errors of I/O for the standard library. The numbers
// are Linux's on every system, and negative, so that one result can hold either
// a count or an error.
package errno

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// The errors that Go code names. The library's io/error.pep has the whole list.
const (
	NotFound     = -2
	Other        = -5
	BadHandle    = -9
	WouldBlock   = -11
	Denied       = -13
	Exists       = -17
	IsFolder     = -21
	NotSupported = -95
)

// numbers is in the order of matching: the last two errors are each a class.
var numbers = [...]struct {
	number int64
	err    error
}{
	{-1, syscall.EPERM}, {-4, syscall.EINTR}, {BadHandle, syscall.EBADF}, {BadHandle, os.ErrClosed},
	{WouldBlock, syscall.EAGAIN}, {-12, syscall.ENOMEM}, {-16, syscall.EBUSY}, {-18, syscall.EXDEV},
	{-20, syscall.ENOTDIR}, {IsFolder, syscall.EISDIR}, {-22, syscall.EINVAL}, {-23, syscall.ENFILE},
	{-24, syscall.EMFILE}, {-27, syscall.EFBIG}, {-28, syscall.ENOSPC}, {-30, syscall.EROFS},
	{-32, syscall.EPIPE}, {-36, syscall.ENAMETOOLONG}, {-39, syscall.ENOTEMPTY}, {-40, syscall.ELOOP},
	{NotSupported, syscall.EOPNOTSUPP}, {-97, syscall.EAFNOSUPPORT}, {-98, syscall.EADDRINUSE},
	{-99, syscall.EADDRNOTAVAIL}, {-101, syscall.ENETUNREACH}, {-103, syscall.ECONNABORTED},
	{-104, syscall.ECONNRESET}, {-107, syscall.ENOTCONN}, {-110, syscall.ETIMEDOUT},
	{-111, syscall.ECONNREFUSED}, {-113, syscall.EHOSTUNREACH},
	{Denied, fs.ErrPermission}, {Exists, fs.ErrExist},
}

// Of returns the number of err, or 0 for nil.
func Of(err error) int64 {
	switch err {
	case nil:
		return 0
	case syscall.EAGAIN: // once for each message of a busy server
		return WouldBlock
	}
	return search(err)
}

func search(err error) int64 {
	// Windows' ENOTDIR is its error for a missing folder.
	if errors.Is(err, fs.ErrNotExist) {
		return NotFound
	}
	for _, known := range numbers {
		if errors.Is(err, known.err) {
			return known.number
		}
	}
	return Other
}

// Count returns n, or the number of err if there is one.
func Count(n int, err error) int64 {
	if err != nil {
		return Of(err)
	}
	return int64(n)
}
