// Package compiler runs the front end's phases in order: it takes a Pepper
// program from its source to a checked Unit, and from there to IR.
//
// Every function returns all the diagnostics that it found, warnings included.
// Its other result is nil exactly when one of them is an error.
package compiler

import (
	"sync"

	"pepcheck/compiler/load"
	"pepcheck/compiler/lockorder"
	"pepcheck/compiler/lower"
	"pepcheck/compiler/safety"
	"pepcheck/compiler/std"
	"pepcheck/compiler/types"
	"pepcheck/internal/crash"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// Options are the settings of one compilation. The zero value is the default.
type Options struct {
	Include []string          // folders to search for modules, as with -I
	Defines map[string]string // build options, as with -D
	Test    bool              // define TEST and keep the [Test] functions
	Runtime string            // the folder of the official library; "" to look for it
}

// A Unit is a program that has passed every check.
type Unit struct {
	Files []*source.File // the user's files, entry file first
	Tests []Test         // in source order; empty without Options.Test

	// Suspects are the lock acquisitions that may take part in a deadlock, also
	// those whose warnings are silenced.
	Suspects []source.Span

	AsksChecker bool          // the build option PEPCHECK has a say in the program
	Runtime     *load.Runtime // the installed library, if a module came from there

	program *types.Program
	loose   func() *types.Program
	loosing sync.Mutex // held while that is lowered
}

// A Test is a [Test] function.
type Test struct {
	Name        string
	Span        source.Span
	ShouldPanic bool
	PanicText   string // what the panic's message must contain

	index int // in types.Program.Tests
}

// Check loads the program whose entry file is at path, and checks it. The file
// needs no main function, so it may be part of a library.
func Check(path string, options Options) (*Unit, []source.Diagnostic) {
	return check(path, options.config())
}

// CheckSource is Check for an entry file that is held in memory.
func CheckSource(path, text string, options Options) (*Unit, []source.Diagnostic) {
	config := options.config()
	config.Sources = map[string]string{path: text}
	return check(path, config)
}

func (o Options) config() load.Config {
	return load.Config{Include: o.Include, Defines: o.Defines, Test: o.Test, Runtime: o.Runtime, Library: std.Files}
}

func check(path string, config load.Config) (*Unit, []source.Diagnostic) {
	loaded, diagnostics := load.Load(path, config)
	return checkLoaded(loaded, diagnostics, types.Check)
}

// A typeCheck is types.Check or outline.
type typeCheck func(*load.Program) (*types.Program, []source.Diagnostic)

// outline is the quicker typeCheck, whose result cannot be lowered.
func outline(loaded *load.Program) (*types.Program, []source.Diagnostic) {
	return types.Outline(loaded, lockorder.Reads)
}

func checkLoaded(loaded *load.Program, diagnostics []source.Diagnostic, checkTypes typeCheck) (*Unit, []source.Diagnostic) {
	if loaded == nil {
		return nil, diagnostics
	}
	program, more := checkTypes(loaded)
	diagnostics = append(diagnostics, more...)
	var locks lockorder.Result
	if program != nil {
		var analysis sync.WaitGroup // both phases only read the program
		if !source.HasErrors(diagnostics) {
			analysis.Go(func() {
				defer crash.Guard()
				locks = lockorder.Analyze(program)
			})
		}
		diagnostics = append(diagnostics, safety.Check(program)...)
		analysis.Wait()
	}
	if source.HasErrors(diagnostics) {
		return nil, diagnostics
	}
	diagnostics = append(diagnostics, locks.Warnings...)
	unit := &Unit{Files: program.Files, Suspects: locks.Suspects, AsksChecker: loaded.AsksChecker, Runtime: loaded.Runtime, program: program}
	unit.loose = sync.OnceValue(func() *types.Program { return types.CheckLoose(loaded) })
	for i, test := range program.Tests {
		unit.Tests = append(unit.Tests, Test{test.Func.Name, test.Func.Span, test.ShouldPanic, test.PanicText, i})
	}
	return unit, diagnostics
}

// Main lowers the program that runs the unit's main function.
func (u *Unit) Main() (*ir.Program, []source.Diagnostic) {
	if u.program.Main == nil {
		at := source.Span{File: u.Files[0]}
		return nil, []source.Diagnostic{{Severity: source.Error, Code: "type", Span: at, Message: "the program has no 'main' function"}}
	}
	return u.lower(func(p *types.Program) *ir.Program { return lower.Program(p, p.Main) }), nil
}

// lower lowers an entry point, and lets the result do the same for its loose build.
func (u *Unit) lower(entry func(*types.Program) *ir.Program) *ir.Program {
	program := entry(u.program)
	program.Loose = func() *ir.Program {
		u.loosing.Lock()
		defer u.loosing.Unlock()
		if loose := u.loose(); loose != nil {
			return entry(loose)
		}
		return nil
	}
	return program
}

// Test lowers the program that runs one of u.Tests. Unless the test should panic,
// it then exits with status 0.
func (u *Unit) Test(test Test) (*ir.Program, []source.Diagnostic) {
	return u.lower(func(p *types.Program) *ir.Program { return lower.Test(p, p.Tests[test.index]) }), nil
}

// Compile is Check and then Main.
func Compile(path string, options Options) (*ir.Program, []source.Diagnostic) {
	return lowerMain(Check(path, options))
}

// CompileSource is CheckSource and then Main.
func CompileSource(path, text string, options Options) (*ir.Program, []source.Diagnostic) {
	return lowerMain(CheckSource(path, text, options))
}

func lowerMain(unit *Unit, diagnostics []source.Diagnostic) (*ir.Program, []source.Diagnostic) {
	if unit == nil {
		return nil, diagnostics
	}
	program, more := unit.Main()
	return program, append(diagnostics, more...)
}
