package system

import (
	"io/fs"
	"os"
	"time"

	"pepcheck/sched/rt/errno"
)

// What FileStamp sets.
const (
	stampMode = iota
	stampModified
	stampAccessed
)

// specialBits are those of a POSIX mode that Go keeps elsewhere, from 0o1000 up.
var specialBits = [...]fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid}

func fileMode(bits int64) fs.FileMode {
	mode := fs.FileMode(bits).Perm()
	for i, special := range specialBits {
		if bits&(0o1000<<i) != 0 {
			mode |= special
		}
	}
	return mode
}

func modeBits(mode fs.FileMode) int64 {
	bits := int64(mode.Perm())
	for i, special := range specialBits {
		if mode&special != 0 {
			bits |= 0o1000 << i
		}
	}
	return bits
}

// FileStamp sets the mode or a time of an open file, or else of a path.
func FileStamp(handle int64, path []byte, stamp int32, value int64) int64 {
	set := func(path string) int64 {
		switch stamp {
		case stampModified:
			return errno.Of(os.Chtimes(path, time.Time{}, time.Unix(0, value)))
		case stampAccessed:
			return errno.Of(os.Chtimes(path, time.Unix(0, value), time.Time{}))
		}
		return errno.Of(os.Chmod(path, fileMode(value)))
	}
	if handle == -1 {
		return set(string(path))
	}
	return use(handle, func(file *os.File) int64 {
		if stamp == stampMode {
			return errno.Of(file.Chmod(fileMode(value)))
		}
		return withPath(file, set)
	})
}
