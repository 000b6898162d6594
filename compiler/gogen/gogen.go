// Package gogen translates IR into one Go file, which imports only Go's library
// and the runtime, sched/rt.
//
// The output is meant to be read and stepped through. Functions, types, fields
// and variables keep their names (see package mangle), temporaries are named _1,
// _2 and so on and mostly folded into expressions, and a //line directive ties
// each line to its Pepper source.
//
// Except for a debugger, small functions are first inlined, and each function goes
// through package simplify and is cut into pieces if it is very long (piece.go). For a
// debugger, the user's functions instead keep their variables readable (frame.go).
//
// Functions take up to three parameters before their own:
//
//	_t      the running thread, if it may be needed
//	_at     in the library, the call from the user's code that is under way
//	_depth  the call depth, if a recursion can be reached
//
// Nothing from the user's program is written as it stands: names go through
// mangle, strings through strconv.Quote, and paths in directives lose whatever
// could end a comment.
package gogen

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"pepcheck/compiler/gogen/simplify"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
)

// Options are the settings of one translation.
type Options struct {
	// Debug keeps every function and variable of the program, by inlining and simplifying nothing,
	// leaves each Buffer behind a pointer, and has each of the user's lines call rt.Line.
	Debug bool

	// ThreadsOnly leaves out what the library needs only under the deterministic
	// scheduler, such as the network in memory. The program then refuses that scheduler.
	ThreadsOnly bool

	// Dir is the folder that relative source paths start from.
	Dir string

	// Origin goes into the schedules that the built program writes.
	Origin Origin

	// Package, if set, replaces "main". The file then declares Main, not main, so
	// that several programs can be linked into one binary.
	Package string
}

// given returns the results of the intrinsics that the options decide.
func (o Options) given() map[ir.Intrinsic]bool {
	if o.ThreadsOnly {
		return map[ir.Intrinsic]bool{ir.Simulated: false, ir.AnyClock: false}
	}
	return nil
}

// An Origin says how to compile the program again. Its paths are absolute.
type Origin struct {
	Path    string
	Hash    string
	Include []string
	Defines []string
	Test    string
}

// An Output is a Go file, and what its identifiers stand for.
type Output struct {
	Source []byte

	Funcs   map[string]*ir.Func   // by identifier
	Types   map[string]*ir.Type   // by identifier; with Options.Debug, the Go struct starts with the type's fields, in order
	Globals map[string]*ir.Global // by identifier; a thread-local one is a field of threadLocals

	// Locals holds the variables of each of the user's functions, by identifier. It
	// is filled only with Options.Debug.
	Locals map[*ir.Func]map[string]Variable

	// Lines are those that call rt.Line, in the order of the array Breakpoints.
	Lines []Line
}

type generator struct {
	Options
	program  *ir.Program
	bodies   []*ir.Func // by Func.ID: what is translated for each function
	needs    []need     // by Func.ID
	embedded map[field]bool
	output   Output

	scope       *scope
	funcNames   []string
	typeNames   []string
	fieldNames  [][]string
	globalNames []string

	// These collect what the functions refer to, and are written after them.
	sites, labels table
	imports       map[string]bool
	statics       map[staticKey]string
	traits        map[*ir.Type]string
	variables     bytes.Buffer
	directives    map[*source.File]string
	lineIndex     map[Line]int
}

// Generate translates a program, which it leaves unchanged.
func Generate(program *ir.Program, options Options) *Output {
	g := &generator{
		Options: options, program: program, bodies: program.Funcs, imports: map[string]bool{},
		statics: map[staticKey]string{}, traits: map[*ir.Type]string{}, directives: map[*source.File]string{},
		lineIndex: map[Line]int{},
		output: Output{
			Funcs: map[string]*ir.Func{}, Types: map[string]*ir.Type{}, Globals: map[string]*ir.Global{},
			Locals: map[*ir.Func]map[string]Variable{},
		},
	}
	if !options.Debug {
		g.bodies, g.embedded = inline(program, simplify.New(program, options.given())), embeddedBuffers(program)
	}
	g.analyse()
	g.name()

	// The functions come last, because a //line directive holds until the next.
	var functions, file bytes.Buffer
	for id, body := range g.bodies {
		if g.needs[id].reached {
			g.function(&functions, body)
		}
	}
	g.head(&file)
	g.declareTypes(&file)
	g.declareGlobals(&file)
	file.Write(g.variables.Bytes())
	g.sites.declare(&file, "sites", "rt.Site")
	g.labels.declare(&file, "labels", "rt.Label")
	if options.Debug {
		fmt.Fprintf(&file, "\nvar %s [%d]bool\n", Breakpoints, len(g.output.Lines))
		file.WriteString(frameSupport)
	}
	file.Write(functions.Bytes())
	g.output.Source = file.Bytes()
	return &g.output
}

const headTemplate = `// Code generated by pepcheck. DO NOT EDIT.

package %s

import (
	"math"
	"unsafe"

	"%[2]s/sched"
	"%[2]s/sched/prim"
	"%[2]s/sched/rt"
	"%[2]s/sched/rt/header"
%s)

const _, _, _, _ = math.Pi, sched.MaxDepth, prim.PanicStatus, header.Magic

func %s() {
	rt.Main(&rt.Program{
		Path:      %q,
		Hash:      %q,
		Include:   %#v,
		Defines:   %#v,
		Test:      %q,
		ThreadsOnly: %t,
		NewLocals: newThreadLocals,
		Run: func(_t *rt.Thread) int32 {
			%s
			return %s
		},
	})
}
`

func (g *generator) head(w *bytes.Buffer) {
	name, entry, o := "main", "main", g.Origin
	if g.Package != "" {
		name, entry = g.Package, "Main"
	}
	fmt.Fprintf(w, headTemplate, name, sched.Module, g.importLines(), entry, o.Path, o.Hash, o.Include, o.Defines, o.Test, g.ThreadsOnly,
		g.call(g.program.Init, "nil", "1"), g.call(g.program.Main, "nil", "1"))
}

// call returns a call of fn, with those hidden arguments that it takes.
func (g *generator) call(fn *ir.Func, at, depth string, args ...string) string {
	return g.funcNames[fn.ID] + "(" + strings.Join(append(g.hidden(fn, "_t", at, depth), args...), ", ") + ")"
}

// hidden picks the hidden parameters of fn.
func (g *generator) hidden(fn *ir.Func, thread, at, depth string) (list []string) {
	if g.needs[fn.ID].thread {
		list = append(list, thread)
	}
	if fn.Library {
		list = append(list, at)
	}
	if g.needs[fn.ID].depth {
		list = append(list, depth)
	}
	return list
}

func (g *generator) declareGlobals(w *bytes.Buffer) {
	var fields, initial strings.Builder
	for _, global := range g.program.Globals {
		name, goType := g.globalNames[global.ID], g.goType(global.Type)
		if !global.ThreadLocal {
			fmt.Fprintf(w, "\nvar %s %s\n", name, goType)
			continue
		}
		fmt.Fprintf(&fields, "\t%s %s\n", name, goType)
		if global.Initial != nil {
			fmt.Fprintf(&initial, "%s: %s, ", name, g.constant(global.Initial))
		}
	}
	fmt.Fprintf(w, "\ntype threadLocals struct {\n%s}\n", &fields)
	// Go 1.27 describes the type to a debugger only if some variable has it.
	fmt.Fprintf(w, "\nfunc newThreadLocals() unsafe.Pointer { locals := &threadLocals{%s}; return unsafe.Pointer(locals) }\n", &initial)
}

// A table is an array of distinct composite literals.
type table struct {
	index   map[string]int
	entries []string
}

func (t *table) add(literal string) string {
	i, ok := t.index[literal]
	if !ok {
		if t.index == nil {
			t.index = map[string]int{}
		}
		i = len(t.entries)
		t.index[literal], t.entries = i, append(t.entries, literal)
	}
	return strconv.Itoa(i)
}

func (t *table) declare(w *bytes.Buffer, name, goType string) {
	fmt.Fprintf(w, "\nvar %s = [...]%s{\n", name, goType)
	for i, literal := range t.entries {
		fmt.Fprintf(w, "\t%d: %s,\n", i, literal)
	}
	w.WriteString("}\n")
}

func siteLiteral(span source.Span) string {
	p := span.Position()
	return fmt.Sprintf("{%q, %d, %d}", p.Path, p.Line, p.Column)
}

// site returns a *rt.Site for a place in the user's code.
func (g *generator) site(span source.Span) string {
	if !span.IsValid() {
		return "nil"
	}
	return "&sites[" + g.sites.add(siteLiteral(span)) + "]"
}

// label returns a *rt.Label.
func (g *generator) label(name string, span source.Span) string {
	return "&labels[" + g.labels.add(fmt.Sprintf("{%q, rt.Site%s}", name, siteLiteral(span))) + "]"
}
