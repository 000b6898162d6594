package compiler

import (
	"runtime"
	"slices"
	"sync"

	"pepcheck/compiler/load"
	"pepcheck/internal/crash"
	"pepcheck/internal/source"
)

// CheckAll checks each file as an entry file, and returns the diagnostics, each once.
// A file with tests is checked as a test build too, and test code only as that.
func CheckAll(paths []string, options Options) []source.Diagnostic {
	checks := &pool{cores: make(chan struct{}, runtime.GOMAXPROCS(0))}
	plain, test := &batch{options: options, checks: checks}, &batch{options: options, checks: checks}
	test.options.Test = true
	found := make([][]source.Diagnostic, 2*len(paths)) // of each file's two builds
	for i, path := range paths {
		asPlain, asTest := &found[2*i], &found[2*i+1]
		if options.Test || source.IsTestPath(path) {
			if entry := test.add(path, asTest); entry != nil && entry.DeclaresMain() && !options.Test {
				plain.add(path, asPlain)
			}
		} else if entry := plain.add(path, asPlain); entry != nil && entry.HasTests {
			test.add(path, asTest)
		}
	}
	plain.finish()
	test.finish()
	checks.running.Wait()
	return Distinct(slices.Concat(found...))
}

// A pool runs checks side by side. Each has loaded a program of its own, so they share nothing.
type pool struct {
	cores   chan struct{} // holds one value for each check under way
	running sync.WaitGroup
}

// start waits for a free core, so that loaded programs do not pile up.
func (p *pool) start(check func()) {
	p.cores <- struct{}{}
	p.running.Go(func() {
		defer crash.Guard()
		check()
		<-p.cores
	})
}

// A batch checks files with the same options.
//
// The check of a file without a main function takes every function that it loads
// as an entry, or in a test build every test, so it finds all that the checks of those
// files would. They are left out, or a module of n files would be checked n times.
type batch struct {
	options Options
	checks  *pool
	covered map[string]*load.File // by load.Identity
	waiting []func()
}

// add has the diagnostics of a file put in found. It returns the file, if that loads.
func (b *batch) add(path string, found *[]source.Diagnostic) *load.File {
	id := load.Identity(path)
	if f := b.covered[id]; f != nil {
		return f
	}
	loaded, diagnostics := load.Load(path, b.options.config())
	check := func() {
		b.checks.start(func() { _, *found = checkLoaded(loaded, diagnostics, outline) })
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
