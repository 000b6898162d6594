package mangle

import "strings"

// libraryRoot comes before the path of each of the library's files in a built
// program. It is absolute because Go 1.27 joins a relative path in a //line directive
// to the folder of the build. On Windows that happens to this one too.
const libraryRoot = "/<pepper>/"

// LibraryPath returns what a line table calls the library's file "std/NAME.pep".
func LibraryPath(path string) string { return libraryRoot + path }

// SourcePath returns the path that a file of a line table stands for, and whether
// that is one of the library's. The user's files have absolute paths.
func SourcePath(file string) (path string, library bool) {
	if _, path, found := strings.Cut(file, libraryRoot); found {
		return path, true
	}
	return file, strings.HasPrefix(file, "std/")
}

// IsPiece reports whether a symbol of package main is a piece of a long function.
// On a stack it comes just before its caller: that function, or a larger piece of it.
func IsPiece(symbol string) bool {
	name, ours := strings.CutPrefix(symbol, "main.")
	return ours && strings.Contains(name, ".func")
}
