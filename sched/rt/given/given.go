// Package given holds what a deterministic run takes from outside: its
// environment, and the real files that it reads. Both back ends use it.
//
// A Disk only ever reads, and remembers each answer, so that a file that changes
// during a search cannot make one schedule give two results.
package given

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"pepcheck/sched/rt/errno"
)

// ProcessID is the id of every deterministic run.
const ProcessID = 1000

// MaxFile is the size of the largest file that a deterministic run can read.
const MaxFile = 64 << 20

// A Disk is the real file system as it was when first asked. The zero value is
// ready, and is safe for concurrent use.
type Disk struct {
	Reads Reads // of what is given beside the files

	paths    memo[string]
	kinds    memo[int64]
	contents memo[contents]
}

type contents struct {
	bytes []byte
	err   error
}

// Path returns the absolute form of path, with no link among its folders, or ""
// if they do not exist.
func (d *Disk) Path(path string) string { return d.paths.get(path, locate) }

func locate(path string) string {
	folder, name := filepath.Split(path)
	if !filepath.IsAbs(path) {
		current, err := os.Getwd()
		if err != nil {
			return ""
		}
		// Join would drop "link/.." before the link has been followed.
		folder = current + string(filepath.Separator) + folder
	}
	folder, err := filepath.EvalSymlinks(folder)
	if path == "" || err != nil {
		return ""
	}
	return filepath.Join(folder, name)
}

// Kind returns 0 if path is a file that may be read, and otherwise the error
// that reading it gives.
func (d *Disk) Kind(path string) int64 { return d.kinds.get(path, kind) }

func kind(path string) int64 {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return errno.Of(err)
	case info.IsDir():
		return errno.IsFolder
	case !info.Mode().IsRegular():
		return 0 // merely opening a device or a pipe can have an effect
	}
	file, err := os.Open(path)
	if err != nil {
		return errno.Of(err)
	}
	return errno.Of(file.Close())
}

// File returns the contents of a file whose Kind is 0, or for a path that ends in a
// slash, what List does. An error is no result for the program: the run cannot stand
// for a real one, and must stop.
func (d *Disk) File(path string) ([]byte, error) {
	c := d.contents.get(path, func(path string) contents {
		bytes, err := load(path)
		return contents{slices.Clip(bytes), err}
	})
	return c.bytes, c.err
}

func load(path string) ([]byte, error) {
	if path == os.DevNull {
		return nil, nil
	}
	if strings.HasSuffix(path, "/") {
		return List(path)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("the program opens %q, which is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	bytes, err := io.ReadAll(io.LimitReader(file, MaxFile+1))
	if len(bytes) > MaxFile {
		return nil, fmt.Errorf("the program opens %q, which is larger than %d MiB", path, MaxFile>>20)
	}
	return bytes, err
}

// Consulted returns the paths that have been asked about, in order: the files
// that were read, and those of which only the presence or absence mattered.
func (d *Disk) Consulted() (read, tested []string) {
	read = d.contents.keys()
	return read, slices.DeleteFunc(d.kinds.keys(), func(path string) bool {
		_, found := slices.BinarySearch(read, path)
		return found
	})
}

// A memo keeps the first result for each path.
type memo[T any] struct {
	mu    sync.Mutex
	known map[string]T
}

func (m *memo[T]) get(path string, compute func(string) T) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.known[path]
	if !ok {
		if m.known == nil {
			m.known = map[string]T{}
		}
		value = compute(path)
		m.known[path] = value
	}
	return value
}

func (m *memo[T]) keys() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Sorted(maps.Keys(m.known))
}
