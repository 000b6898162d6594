package system

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"pepcheck/sched/rt/errno"
	"pepcheck/sched/rt/given"
)

// FileStatus describes an open file, or else a path, and returns its kind.
func FileStatus(handle int64, path []byte, follow bool, answer *[]byte) int64 {
	describe := func(info fs.FileInfo, err error) int64 {
		if err != nil {
			return errno.Of(err)
		}
		*answer = fmt.Appendf(*answer, "%d %d %d %d", info.Size(), modeBits(info.Mode()), info.ModTime().UnixNano(), accessTime(info))
		return given.KindOf(info.Mode())
	}
	switch {
	case handle != -1:
		return use(handle, func(file *os.File) int64 { return describe(file.Stat()) })
	case follow:
		return describe(os.Stat(string(path)))
	}
	return describe(os.Lstat(string(path)))
}

// PathResolve appends the absolute form of a path, with no link in it.
func PathResolve(path []byte, answer *[]byte) int64 {
	if _, err := os.Stat(string(path)); err != nil {
		return errno.Of(err)
	}
	resolved, err := filepath.EvalSymlinks(new(given.Disk).Path(string(path)))
	*answer = append(*answer, resolved...)
	return errno.Of(err)
}

// FolderCreate makes one folder.
func FolderCreate(path []byte, mode int32) int64 {
	return errno.Of(os.Mkdir(string(path), fileMode(int64(mode))))
}

// FolderRemove removes an empty folder, but never a file.
func FolderRemove(path []byte) int64 { return errno.Of(syscall.Rmdir(string(path))) }

// FolderList appends the listing of a folder.
func FolderList(path []byte, answer *[]byte) int64 {
	listing, err := given.List(string(path))
	*answer = append(*answer, listing...)
	return errno.Of(err)
}

// FolderEnter changes the working folder.
func FolderEnter(path []byte) int64 { return errno.Of(os.Chdir(string(path))) }

// LinkCreate makes a symbolic link.
func LinkCreate(target, path []byte) int64 { return errno.Of(os.Symlink(string(target), string(path))) }

// LinkRead appends the target of a symbolic link.
func LinkRead(path []byte, answer *[]byte) int64 {
	target, err := os.Readlink(string(path))
	*answer = append(*answer, target...)
	return errno.Of(err)
}
