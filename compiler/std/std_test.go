package std

import (
	"io/fs"
	"testing"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// A program loads only the modules that it imports, so each file is parsed here.
func TestEveryFileParses(t *testing.T) {
	paths, err := fs.Glob(Files, "*/*.pep")
	if err != nil || len(paths) == 0 {
		t.Fatalf("listing the library: %d files, error %v", len(paths), err)
	}
	for _, path := range paths {
		text, err := Files.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		file, diagnostics := syntax.Parse(&source.File{Path: path, Text: string(text), Library: true})
		if !source.HasErrors(diagnostics) {
			diagnostics = append(diagnostics, file.ParseDeferred()...)
		}
		for _, diagnostic := range diagnostics {
			t.Errorf("%s: %s", diagnostic.Span.Position(), diagnostic.Message)
		}
	}
}
