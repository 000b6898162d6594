package given

import (
	"fmt"
	"io/fs"
	"os"
)

// The kinds of thing at a path, which the library's io/metadata.pep shares.
const (
	plain = 1 + iota
	folder
	link
	special
)

// KindOf returns the library's number for the type of a file.
func KindOf(mode fs.FileMode) int64 {
	switch mode.Type() {
	case 0:
		return plain
	case fs.ModeDir:
		return folder
	case fs.ModeSymlink:
		return link
	}
	return special
}

// List returns, for each entry of a folder, a digit for its kind, its name and a slash.
func List(path string) (listing []byte, err error) {
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		listing = fmt.Appendf(listing, "%d%s/", KindOf(entry.Type()), entry.Name())
	}
	return listing, err
}
