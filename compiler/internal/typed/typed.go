// Package typed type-checks programs for the tests of later phases.
package typed

import (
	"testing"

	"pepcheck/compiler/load"
	"pepcheck/compiler/std"
	"pepcheck/compiler/types"
)

// Program checks a file with the given text. Any diagnostic fails the test.
func Program(tb testing.TB, path, text string) *types.Program {
	tb.Helper()
	loaded, diagnostics := load.Load(path, load.Config{Library: std.Files, Sources: map[string]string{path: text}})
	var program *types.Program
	if loaded != nil {
		program, diagnostics = types.Check(loaded)
	}
	for _, d := range diagnostics {
		tb.Errorf("%s: %s", d.Span.Position(), d.Message)
	}
	if program == nil {
		tb.FailNow()
	}
	return program
}
