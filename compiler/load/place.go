package load

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unsafe"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A place is a file or folder, on disk or in the standard library. A path on
// disk is built from what the user typed, so it stays relative if that was.
type place struct {
	path      string
	library   bool
	installed bool // in the part of the library that comes from the user's toolchain
}

func (p place) String() string {
	if p.library {
		return "std/" + p.path
	}
	return p.path
}

func (p place) join(name string) place {
	if p.library {
		p.path = path.Join(p.path, name)
		return p
	}
	if filepath.IsAbs(name) {
		return place{path: name}
	}
	return place{path: filepath.Join(p.path, name)}
}

func (p place) parent() place { return p.join("..") }

// identity is equal for all the spellings of one place.
func (p place) identity() place {
	if !p.library {
		p.path = Identity(p.path)
	}
	return p
}

// Identity is equal for all the spellings of one path on disk.
func Identity(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return path
}

// nearest returns the first of a folder on disk and its parents that fits.
func nearest(folder place, fits func(place) bool) (place, bool) {
	absolute, err := filepath.Abs(folder.path)
	for !fits(folder) {
		parent := filepath.Dir(absolute)
		if err != nil || parent == absolute {
			return place{}, false
		}
		folder, absolute = folder.parent(), parent
	}
	return folder, true
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (l *loader) libraryOf(p place) fs.FS {
	if p.installed {
		return l.installation.files
	}
	return l.config.Library
}

// isFile leaves out pipes and devices, which could block a read for ever.
func (l *loader) isFile(p place) bool {
	if p.library {
		info, err := fs.Stat(l.libraryOf(p), p.path)
		return err == nil && !info.IsDir()
	}
	if _, ok := l.config.Sources[p.path]; ok {
		return true
	}
	info, err := os.Stat(p.path)
	return err == nil && info.Mode().IsRegular()
}

// sourcesIn lists the Pepper files of a folder, by name.
func (l *loader) sourcesIn(folder place) (files []place) {
	var entries []fs.DirEntry
	var err error
	if folder.library {
		entries, err = fs.ReadDir(l.libraryOf(folder), folder.path)
	} else {
		entries, err = os.ReadDir(folder.path)
	}
	if err != nil {
		l.errorf(codeImport, source.Span{}, "cannot list '%s': %v", folder, cause(err))
	}
	for _, entry := range entries {
		name := entry.Name()
		if at := folder.join(name); strings.HasSuffix(name, extension) && name[0] != '.' && l.isFile(at) {
			files = append(files, at)
		}
	}
	return files
}

// read returns a file's text. The byte order mark is removed, so that it does
// not count in the columns of the first line.
func (l *loader) read(p place) (string, error) {
	if p.library {
		data, err := fs.ReadFile(l.libraryOf(p), p.path)
		return unsafe.String(unsafe.SliceData(data), len(data)), cause(err) // nothing else has data
	}
	text, ok := l.config.Sources[p.path]
	if !ok {
		var err error
		if text, err = readLimited(p.path); err != nil {
			return "", cause(err)
		}
	}
	return strings.TrimPrefix(text, syntax.ByteOrderMark), nil
}

func readLimited(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	if info, err := f.Stat(); err == nil {
		text.Grow(int(min(info.Size(), syntax.MaxFileSize)))
	}
	_, err = io.Copy(&text, io.LimitReader(f, syntax.MaxFileSize+1))
	if err == nil && text.Len() > syntax.MaxFileSize {
		err = fmt.Errorf("it is larger than the limit of %d MiB", syntax.MaxFileSize>>20)
	}
	return text.String(), errors.Join(cause(err), f.Close())
}

// cause drops the operation and path from an error, which our messages give already.
func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
