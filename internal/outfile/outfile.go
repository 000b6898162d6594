// Package outfile writes the files that users ask for, and loses none of theirs.
//
// A name on a command line is easily the wrong one: a flag without its value takes
// the next argument. So a file is replaced only if it is empty or of the Kind being
// written, and never if it is an input. Check says so before any work is done, and
// Write looks again.
//
// A file appears whole or not at all. A new one has the mode that the umask allows,
// and one that is replaced keeps its own. A link stays a link, and its target is
// replaced. A pipe, a terminal or the command's own output is written to.
//
// Built programs link this file and recorded.go, which therefore import only a
// little of the standard library.
package outfile

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
)

// A Kind is a format of file.
type Kind struct {
	name       string                 // with its article
	begins     func(head string) bool // given up to headSize bytes, and at least one
	executable bool
	seekable   bool // cannot go to a pipe or a device
}

const headSize = 8 << 10

// A Refusal is why a path must not be written. It is the user's to fix.
type Refusal struct{ Path, Reason string }

func (r *Refusal) Error() string { return "will not write " + r.Path + ": " + r.Reason }

// Check returns a *Refusal if Write would not or could not write path, or if path is
// one of the inputs under any name. It changes nothing. The path "" passes.
func Check(path string, kind Kind, inputs ...string) error {
	if path == "" {
		return nil
	}
	for _, input := range inputs {
		if Same(path, input) {
			return &Refusal{path, "it is an input of this command"}
		}
	}
	old, err := inspect(path, kind)
	if err != nil || isStream(old) {
		return err
	}
	folder := filepath.Dir(resolve(path))
	for !exists(folder) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
	}
	probe, err := createPartial(folder, 0o600)
	if err != nil {
		return &Refusal{path, "no file can be made in " + folder + ": " + cause(err).Error()}
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Same reports whether two paths name one file, which need not exist yet. Any number
// of readers and writers can share a device, so none is the same as anything.
func Same(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	if err1 == nil && err2 == nil {
		return os.SameFile(first, second) && first.Mode()&fs.ModeCharDevice == 0
	}
	a, err1 = filepath.Abs(resolve(a))
	b, err2 = filepath.Abs(resolve(b))
	return err1 == nil && err2 == nil && a == b
}

// Write gives path the content that fill produces, or leaves it as it was. It makes
// the folders that are missing.
func Write(path string, kind Kind, fill func(io.Writer) error) error {
	old, err := inspect(path, kind)
	if err != nil {
		return err
	}
	if isStream(old) {
		err = stream(path, old, fill)
	} else {
		err = replace(resolve(path), old, kind, fill)
	}
	if err != nil {
		return &fs.PathError{Op: "cannot write", Path: path, Err: cause(err)}
	}
	return nil
}

// WriteBytes is Write for content that is at hand.
func WriteBytes(path string, kind Kind, content []byte) error {
	return Write(path, kind, func(w io.Writer) error { _, err := w.Write(content); return err })
}

// inspect returns what is at path, which is nil for nothing, or a *Refusal.
func inspect(path string, kind Kind) (fs.FileInfo, error) {
	old, err := os.Stat(path)
	reason := ""
	switch {
	case errors.Is(err, fs.ErrNotExist) && !os.IsPathSeparator(path[len(path)-1]):
		return nil, nil
	case err != nil:
		reason = cause(err).Error()
	case old.IsDir():
		reason = "it is a folder"
	case isStream(old) && (kind.seekable || old.Mode().Type() == fs.ModeDevice): // the latter is a disk
		reason = "it is not a regular file"
	case isStream(old):
	case old.Mode().Perm()&0o200 == 0:
		reason = "it is write-protected"
	default:
		if head, err := readHead(path); err != nil {
			reason = cause(err).Error()
		} else if head != "" && !kind.begins(head) {
			reason = "it exists and is not " + kind.name + "; remove it or pick another name"
		}
	}
	if reason != "" {
		return nil, &Refusal{path, reason}
	}
	return old, nil
}

func readHead(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	head, err := io.ReadAll(io.LimitReader(file, headSize))
	return string(head), errors.Join(err, file.Close())
}

// isStream reports whether a file is one to write to, as it cannot be replaced.
func isStream(info fs.FileInfo) bool {
	return info != nil && (!info.Mode().IsRegular() || ownOutput(info) != nil)
}

// ownOutput returns standard output or standard error, if info describes it.
func ownOutput(info fs.FileInfo) *os.File {
	for _, file := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := file.Stat(); err == nil && os.SameFile(own, info) {
			return file
		}
	}
	return nil
}

func stream(path string, info fs.FileInfo, fill func(io.Writer) error) error {
	if own := ownOutput(info); own != nil {
		return buffered(own, fill)
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(buffered(file, fill), file.Close())
}

func replace(path string, old fs.FileInfo, kind Kind, fill func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	if kind.executable {
		mode |= mode & 0o444 >> 2 // for whoever may read it
	}
	file, err := createPartial(filepath.Dir(path), mode)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // gone already, unless something failed
	if old != nil {
		_ = file.Chmod(mode) // undoes the umask, where the file system has modes
	}
	if err := errors.Join(buffered(file, fill), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// createPartial is os.CreateTemp with a mode, to which the system applies the umask.
func createPartial(folder string, mode fs.FileMode) (*os.File, error) {
	name := ".partial-" + strconv.FormatUint(rand.Uint64(), 36)
	return os.OpenFile(filepath.Join(folder, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
}

func buffered(file *os.File, fill func(io.Writer) error) error {
	w := bufio.NewWriter(file)
	if err := fill(w); err != nil {
		return err
	}
	return w.Flush()
}

// resolve follows the links in path. The last may lead to no file yet.
func resolve(path string) string {
	const mostLinks = 255
	for range mostLinks {
		folder, name := filepath.Split(path)
		if real, err := filepath.EvalSymlinks(folder + "."); err == nil {
			path = filepath.Join(real, name)
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) { // not joined, as a ".." in it may follow a link
			target = filepath.Dir(path) + string(filepath.Separator) + target
		}
		path = target
	}
	return path
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// cause strips the name of a file from an error, as it may be a partial one's.
func cause(err error) error {
	var named *fs.PathError
	if errors.As(err, &named) {
		return named.Err
	}
	return err
}
