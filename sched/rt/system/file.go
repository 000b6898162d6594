package system

import (
	"io"
	"os"
	"slices"
	"sync"

	"pepcheck/sched/rt/errno"
)

// files holds the open files by handle. No handle is used twice, so a call that
// is still queued for the blocking pool cannot reach a file opened after its own
// was closed.
var files = struct {
	sync.RWMutex
	open map[int64]*os.File
	next int64
}{open: map[int64]*os.File{0: os.Stdin, 1: os.Stdout, 2: os.Stderr}, next: 3}

// use calls f with an open file.
func use(handle int64, f func(*os.File) int64) int64 {
	files.RLock()
	file := files.open[handle]
	files.RUnlock()
	if file == nil {
		return errno.BadHandle
	}
	return f(file)
}

// The flags of FileOpen.
const (
	reads = 1 << iota
	writes
	appends
	truncates
	creates
	exclusive

	modeShift = 8 // to a new file's mode plus one, or else 0
)

// FileOpen opens a file, and returns its handle.
func FileOpen(path []byte, flags int32) int64 {
	mode := [...]int{reads: os.O_RDONLY, writes: os.O_WRONLY, reads | writes: os.O_RDWR}[flags&(reads|writes)]
	for flag, bits := range map[int32]int{appends: os.O_APPEND, truncates: os.O_TRUNC, creates: os.O_CREATE, exclusive: os.O_EXCL} {
		if flags&flag != 0 {
			mode |= bits
		}
	}
	permissions := int64(0o666)
	if flags>>modeShift != 0 {
		permissions = int64(flags>>modeShift) - 1
	}
	file, err := os.OpenFile(string(path), mode, fileMode(permissions))
	if err != nil {
		return errno.Of(err)
	}
	return Adopt(file)
}

// Adopt gives an open file a handle.
func Adopt(file *os.File) int64 {
	files.Lock()
	defer files.Unlock()
	handle := files.next
	files.open[handle], files.next = file, handle+1
	return handle
}

// maxGrowth bounds the memory that a read reserves for bytes that may not come.
const maxGrowth = 1 << 20

// Append has read fill the room after the buffer, with at most limit bytes, and
// returns the count or the error. Read must leave the rest of the room zero.
func Append(buffer *[]byte, limit uint64, read func([]byte) (int, error)) int64 {
	size := len(*buffer)
	room := int(min(limit, uint64(max(cap(*buffer)-size, maxGrowth))))
	*buffer = slices.Grow(*buffer, room)
	n, err := read((*buffer)[size : size+room])
	if err != nil && err != io.EOF {
		return errno.Of(err)
	}
	*buffer = (*buffer)[:size+n]
	return int64(n)
}

// FileRead appends at most limit bytes to the buffer, and returns how many.
func FileRead(handle int64, buffer *[]byte, limit uint64) int64 {
	return use(handle, func(file *os.File) int64 { return Append(buffer, limit, file.Read) })
}

// FileWrite writes all of text.
func FileWrite(handle int64, text []byte) int64 {
	return use(handle, func(file *os.File) int64 { return errno.Count(file.Write(text)) })
}

// FileSync returns once what was written is on the disk.
func FileSync(handle int64) int64 {
	return use(handle, func(file *os.File) int64 { return errno.Of(file.Sync()) })
}

// FileSeek moves a file's position, and returns the new one.
func FileSeek(handle, offset int64, origin int32) int64 {
	return use(handle, func(file *os.File) int64 {
		position, err := file.Seek(offset, int(origin))
		return errno.Count(int(position), err)
	})
}

// FileResize cuts a file short, or fills it out with zeros.
func FileResize(handle int64, size uint64) int64 {
	return use(handle, func(file *os.File) int64 { return errno.Of(file.Truncate(int64(size))) })
}

// FileClose closes a file.
func FileClose(handle int64) int64 {
	return use(handle, func(file *os.File) int64 {
		files.Lock()
		delete(files.open, handle)
		files.Unlock()
		return errno.Of(file.Close())
	})
}

// FileRename moves a file, in place of any other at the new path.
func FileRename(from, to []byte) int64 {
	if isFolder(to) && FileExists(from) && !isFolder(from) {
		return errno.IsFolder // which Go would report as an existing file
	}
	return errno.Of(os.Rename(string(from), string(to)))
}

// FileRemove removes a file, but never a folder.
func FileRemove(path []byte) int64 {
	if isFolder(path) {
		return errno.IsFolder
	}
	return errno.Of(os.Remove(string(path)))
}

func isFolder(path []byte) bool {
	info, err := os.Lstat(string(path))
	return err == nil && info.IsDir()
}

// FileExists reports whether anything is at path.
func FileExists(path []byte) bool {
	_, err := os.Stat(string(path))
	return err == nil
}
