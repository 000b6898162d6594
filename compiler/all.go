package compiler

import (
	"slices"

	"pepcheck/compiler/load"
	"pepcheck/internal/source"
)

// CheckAll checks each file as an entry file, and returns the diagnostics, each once.
// A file with tests is checked as a test build too, and test code only as that.
func CheckAll(paths []string, options Options) []source.Diagnostic {
	plain, test := &batch{options: options}, &batch{options: options}
	test.options.Test = true
	found := make([][]source.Diagnostic, len(paths))
	for i, path := range paths {
		if options.Test || load.IsTestCode(path) {
			if entry := test.add(path, &found[i]); entry != nil && entry.DeclaresMain() && !options.Test {
				plain.add(path, &found[i])
			}
		} else if entry := plain.add(path, &found[i]); entry != nil && entry.HasTests {
			test.add(path, &found[i])
		}
	}
	plain.finish()
	test.finish()
	return Distinct(slices.Concat(found...))
}

// A batch checks files with the same options.
//
// The check of a file without a main function takes every function that it loads
// as an entry, or in a test build every test, so it finds all that the checks of those
// files would. They are left out, or a module of n files would be checked n times.
type batch struct {
	options Options
	covered map[string]*load.File // by load.Identity
	waiting []func()
}

// add has the diagnostics of a file appended to found. It returns the file, if that loads.
func (b *batch) add(path string, found *[]source.Diagnostic) *load.File {
	id := load.Identity(path)
	if f := b.covered[id]; f != nil {
		return f
	}
	loaded, diagnostics := load.Load(path, b.options.config())
	check := func() {
		_, diagnostics := checkLoaded(loaded, diagnostics, outline)
		*found = append(*found, diagnostics...)
	}
	if loaded == nil {
		check()
		return nil
	}
	entry := loaded.Entry
	if entry.DeclaresMain() {
		check()
		return entry
	}
	b.waiting = append(b.waiting, func() { // unless another turns out to load it
		if b.covered[id] == nil {
			check()
		}
	})
	if b.covered == nil {
		b.covered = map[string]*load.File{}
	}
	for _, f := range loaded.Files {
		if f != entry && !f.Module.Library && !f.DeclaresMain() {
			b.covered[load.Identity(f.Syntax.Source.Path)] = f
		}
	}
	return entry
}

func (b *batch) finish() {
	for i, check := range b.waiting {
		check()
		b.waiting[i] = nil
	}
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
