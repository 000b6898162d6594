package load

import (
	"fmt"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// EntryPoints returns the names of a file's main function and of its [Test] functions.
// It only parses that file, so it finds them in a program that does not compile, and
// whatever conditions they are under.
func EntryPoints(path string) (mains, tests []syntax.Ident, err error) {
	text, err := new(loader).read(place{path: path})
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read '%s': %w", path, err)
	}
	tree, _ := syntax.Parse(&source.File{Path: path, Text: text})
	for _, d := range tree.Decls {
		if _, isFunc := d.(*syntax.Func); !isFunc {
			continue
		}
		if head := d.Head(); head.Attrs.Has("Test") {
			tests = append(tests, head.Name)
		} else if head.Name.Text == "main" {
			mains = append(mains, head.Name)
		}
	}
	return mains, tests, nil
}
