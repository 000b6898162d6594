// Package lower turns the typed tree of package types into IR.
//
// It runs in three passes over what one entry point reaches. The survey
// (survey.go) decides which types need reference counts. Each function is then
// lowered on demand, along with the functions that the tree only implies: Drop,
// trait dispatch and deep copy. Last, needless temporaries go (tidy.go), and
// what remains is numbered (link.go).
//
// # Counting
//
// Pepper counts like a shared_ptr passed by value. Releasing a Shared object is a
// step for the checker, so lowering leaves out every retain and release that
// cannot change when a destructor runs:
//   - A caller lends its arguments, and retains one only if the callee could
//     overwrite the storage that it came from. A receiver is never retained.
//   - A [Move] parameter is given, not lent, so that no reference to a value
//     stays behind once the callee has handed it to another thread.
//   - A local that is never assigned borrows from what is sure to outlive it.
//   - Results are given.
//
// What must be released is on one stack of cleanups, variables and temporaries
// alike. No expression jumps, so a value on its way to its owner needs no entry.
package lower

import (
	"slices"
	"strings"

	"pepcheck/compiler/types"
	"pepcheck/internal/ir"
)

// Program lowers what entry reaches. The entry has no parameters; its result, if
// it has one, is the exit status. The tree is only read, so calls may overlap.
func Program(program *types.Program, entry *types.Func) *ir.Program {
	return Test(program, types.Test{Func: entry})
}

// Test is Program for a test, which may be one that should panic.
func Test(program *types.Program, test types.Test) *ir.Program {
	entry := test.Func
	l := &lowerer{
		mustPanic:   test.ShouldPanic,
		survey:      newSurvey(program, entry),
		layouts:     map[*types.Type]*layout{},
		boxes:       map[*types.Type]*layout{},
		closures:    map[*types.Func]*layout{},
		funcs:       map[*types.Func]*ir.Func{},
		dispatchers: map[*types.TraitMethod]*ir.Func{},
		copiers:     map[*layout]*ir.Func{},
		globals:     map[*types.Global]*ir.Global{},
	}
	out := &ir.Program{Files: program.Files, Init: l.initialiser(), Main: l.main(entry)}
	if test.ShouldPanic {
		out.ExpectedPanic = &test.PanicText
	}
	for i := 0; i < len(l.queue); i++ {
		l.queue[i]()
	}
	l.numberObjects(out)
	link(out)
	out.Assumptions = l.assumptions()
	return out
}

// assumptions adds to the program's own those of the library functions that were lowered.
func (l *lowerer) assumptions() []string {
	var more []string
	for fn := range l.funcs {
		if what := fn.Attributes["__Assumes"]; what != "" {
			more = append(more, what)
		}
	}
	slices.Sort(more)
	return slices.Concat(l.program.Assumptions, slices.Compact(more))
}

// A lowerer holds the IR's counterpart of each part of the tree.
type lowerer struct {
	*survey
	layouts     map[*types.Type]*layout
	boxes       map[*types.Type]*layout // by the [Value] type inside
	closures    map[*types.Func]*layout
	funcs       map[*types.Func]*ir.Func
	dispatchers map[*types.TraitMethod]*ir.Func
	copiers     map[*layout]*ir.Func
	globals     map[*types.Global]*ir.Global
	relinker    *relinker
	site        *ir.Global // see callSite
	handingOver *ir.Global // see handOver
	mustPanic   bool       // to end in any other way is a failure

	queue []func() // bodies to build; they wait so that recursion needs no care
}

// generate makes a library function that has no source, and queues its body.
func (l *lowerer) generate(name string, params []*ir.Type, result *ir.Type, body func(f *function)) *ir.Func {
	f := l.newFunction(&ir.Func{Name: name, Short: name, Result: result, Library: true})
	for _, t := range params {
		f.fn.Params = append(f.fn.Params, f.temp(t))
	}
	f.later(func() { body(f) })
	return f.fn
}

func (l *lowerer) main(entry *types.Func) *ir.Func {
	if entry.Result.Kind != types.Void {
		return l.function(entry)
	}
	return l.generate("main", nil, ir.Basic(ir.I32), func(f *function) {
		f.at = entry.Span
		f.call(l.function(entry), nil)
		if l.mustPanic {
			f.failWithoutPanic()
			return
		}
		f.emit(&ir.Return{At: f.here(), Value: integer(ir.I32, 0)})
	})
}

func (l *lowerer) initialiser() *ir.Func {
	for _, g := range l.program.Globals {
		if l.used[g] && g.Type.Kind != types.Void {
			l.globals[g] = &ir.Global{ID: len(l.globals), Name: g.Name, Type: l.typeOf(g.Type), Span: g.Span, ThreadLocal: g.ThreadLocal}
		}
	}
	f := l.newFunction(&ir.Func{Name: "module variables", Short: "init"})
	f.later(func() {
		for _, g := range l.program.Globals {
			if l.used[g] {
				f.initialise(g)
			}
		}
	})
	return f.fn
}

func (f *function) initialise(g *types.Global) {
	f.at, f.library, f.name = g.Span, g.Library, g.Name
	init := g.Init
	if init == nil {
		init = &types.Const{Typed: types.Typed{Span: g.Span, T: g.Type}}
	}
	f.study(init)
	value := f.given(init)
	switch global := f.globals[g]; {
	case global == nil:
	case g.ThreadLocal:
		if c, ok := value.(*ir.Const); ok && !isZero(c) {
			global.Initial = c
		}
	default:
		f.store(ir.Place{Global: global}, value)
		if g.Library && ownsValue(g.Type) {
			f.label(ir.Place{Global: global}, g.Type, strings.TrimPrefix(g.Name, "_"), nil)
		}
	}
}
