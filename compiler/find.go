package compiler

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pepcheck/compiler/load"
)

// FindFiles replaces each folder among paths with the Pepper files under it, leaving
// out hidden ones and vendored packages. Any other path is left for Check to judge.
func FindFiles(paths []string) ([]string, error) {
	var files []string
	for _, root := range paths {
		if !isFolder(root) {
			files = append(files, root)
			continue
		}
		under, err := filesUnder(root)
		if err != nil {
			return nil, err
		} else if len(under) == 0 {
			return nil, fmt.Errorf("there is no .pep file under %s", root)
		}
		files = append(files, under...)
	}
	return files, nil
}

// filesUnder follows links to folders, and reads each folder once. Links come last,
// so that a folder which is there in its own right goes by its own name.
func filesUnder(root string) (files []string, err error) {
	seen := map[string]bool{}
	for tops := []string{root}; len(tops) > 0 && err == nil; tops = tops[1:] {
		top := tops[0]
		real, failure := RealPath(top)
		if failure != nil {
			return nil, failure
		}
		err = fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, err error) error {
			switch path, hidden := filepath.Join(top, name), name != "." && strings.HasPrefix(filepath.Base(name), "."); {
			case err != nil:
				return fmt.Errorf("in %s: %w", top, err)
			case entry.IsDir() && (hidden || seen[filepath.Join(real, name)] || name != "." && load.IsVendored(path)):
				return fs.SkipDir
			case entry.IsDir():
				seen[filepath.Join(real, name)] = true
			case hidden:
			case !entry.Type().IsRegular() && isFolder(path):
				tops = append(tops, path)
			case filepath.Ext(name) == ".pep":
				files = append(files, path)
			}
			return nil
		})
	}
	return slices.Clip(files), err
}

// RealPath returns the absolute path of a file, with no link in it.
func RealPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
