package compiler

import (
	"slices"

	"pepcheck/compiler/load"
	"pepcheck/internal/source"
)

// CheckAll checks each file as an entry file, and returns the diagnostics, each once.
//
// The check of a file without a main function takes every function that it loads
// as an entry, so it finds all that the checks of those files would. They are left
// out, or a module of n files would be checked n times.
func CheckAll(paths []string, options Options) []source.Diagnostic {
	found := make([][]source.Diagnostic, len(paths))
	covered := map[string]bool{}
	var libraries []int
	for i, path := range paths {
		if covered[load.Identity(path)] {
			continue
		}
		loaded, diagnostics := load.Load(path, options.config())
		if loaded == nil || loaded.Test || loaded.Entry.DeclaresMain() || len(paths) == 1 {
			_, found[i] = checkLoaded(loaded, diagnostics)
			continue
		}
		libraries = append(libraries, i) // checked later, unless another turns out to load it
		for _, f := range loaded.Files {
			if f != loaded.Entry && !f.Module.Library && !f.DeclaresMain() {
				covered[load.Identity(f.Syntax.Source.Path)] = true
			}
		}
	}
	for _, i := range libraries {
		if !covered[load.Identity(paths[i])] {
			_, found[i] = Check(paths[i], options)
		}
	}
	return Distinct(slices.Concat(found...))
}

// Distinct drops repeated diagnostics: a module is compiled with each file that imports it.
func Distinct(diagnostics []source.Diagnostic) []source.Diagnostic {
	type key struct {
		at      source.Position
		message string
	}
	seen := map[key]bool{}
	var kept []source.Diagnostic
	for _, d := range diagnostics {
		k := key{d.Span.Position(), d.Message}
		k.at.Path = load.Identity(k.at.Path)
		if !seen[k] {
			seen[k], kept = true, append(kept, d)
		}
	}
	return kept
}
