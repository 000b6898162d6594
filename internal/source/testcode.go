package source

import (
	"path/filepath"
	"slices"
	"strings"
)

// IsTestPath reports whether the file at a path is for tests alone: a *_test.pep file, or one under
// tests/. A project that itself lies under tests/ has its own code in src/, which is not.
func IsTestPath(path string) bool {
	if strings.HasSuffix(path, "_test.pep") {
		return true
	}
	for _, folder := range slices.Backward(strings.Split(filepath.ToSlash(filepath.Dir(path)), "/")) {
		if folder == "tests" || folder == "src" {
			return folder == "tests"
		}
	}
	return false
}
