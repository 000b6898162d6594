// Package load finds and parses the files of a program.
//
// Starting from the entry file, it follows imports through folders, modules
// and package manifests, adds the standard library, and drops the
// code that [Target], [BuildOption] and [Test] exclude from this build. It
// decides which file each import means, but binds no names: that is left to
// the type checker, which never touches the file system.
package load

import (
	"io/fs"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// Config says how to build a program.
type Config struct {
	Include []string          // -I: folders searched for modules
	Defines map[string]string // -D: build options; "-D NAME" is the value "1"
	Test    bool              // keep [Test] functions, and define TEST
	Runtime string            // --runtime: the official library's folder; "" to look for it

	// Library holds the modelled part of the standard library: the folder "prelude",
	// and one folder with a module.pep for each module.
	Library fs.FS

	// Sources replaces the contents of files, by path. They need not exist on disk.
	Sources map[string]string

	// Appendix, if set, has more imports and declarations for the entry file.
	Appendix *source.File
}

// A Program is every file that the entry file needs.
type Program struct {
	// Files is in initialisation order: the prelude, the rest of the library,
	// then each user file after those it imports, as far as cycles allow.
	Files    []*File
	Entry    *File
	Prelude  *Module // its exported names are visible everywhere; it has no Root
	Fixtures *Module // likewise, in a test build that mentions one of them; else nil
	Test     bool    // this is a test build

	Runtime     *Runtime // nil unless a module came from there
	AsksChecker bool     // the code asks whether CheckerOption is defined, and it is
	Assumptions []string
	Libraries   []string // the C libraries that the manifests name

	loader *loader
}

// A File is a parsed file, without the code that this build excludes. The
// attributes that made the choice remain on the code that was kept.
type File struct {
	Syntax  *syntax.File
	Module  *Module
	Imports []Import // one for each of Syntax.Imports

	HasTests bool // it has a [Test] function, even if this build drops it
}

// An Import is an import or re-export, and the file whose exports it means.
// For a module that is its module.pep.
type Import struct {
	Syntax *syntax.Import
	Target *File
}

// A Module is a set of files that see each other's unexported names: those of
// a folder with a module.pep, or one file outside any such folder.
// In addition, all modelled library files see each other's unexported names.
type Module struct {
	Name    string // the folder's name, or the lone file's without ".pep"
	Root    *File  // module.pep, or the lone file
	Files   []*File
	Library bool
}
