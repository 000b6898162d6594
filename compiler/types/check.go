package types

import (
	"cmp"
	"slices"

	"pepcheck/compiler/load"
	"pepcheck/compiler/syntax"
	"pepcheck/internal/source"
)

// Limits on what generics may grow into. Passing one ends the check.
const (
	maxTypeDepth = 64      // nesting of type arguments
	maxTypeSize  = 4096    // names in one type, written out; also the fields that a [Value] holds inline
	maxNesting   = 1000    // definitions waiting on each other's inferred types
	baseWork     = 4 << 20 // expressions and specialisations, plus workPerByte of source
	workPerByte  = 16
	instanceWork = 40 // what one specialisation or closure counts for
	defaultWork  = 8  // likewise, one use of a default argument
	overloadWork = 4  // likewise, each further overload at one call
	maxErrors    = 100
)

// A checker holds the state of one run.
type checker struct {
	loaded      *load.Program
	out         *Program
	diagnostics []source.Diagnostic
	reported    map[reportKey]bool
	origin      *origin // why the code at hand is being checked
	work        int     // left before the check gives up
	nesting     int
	errors      int
	halted      bool

	// dry is set while a constrained generic is checked once for all. Nothing is
	// added to the program then, and only misuse of a constraint is reported.
	dry bool

	loose bool // the answer to __loose()

	files      []*file
	prelude    *file // a view of the library from no file in particular
	exported   map[string][]*decl
	library    map[string][]*decl
	extensions map[extensionKey][]*extension

	types []*Type

	// The types that have no declaration, by appendKey of their parts.
	tuples, plainFunctions, sharedFunctions map[string]*Type

	basicAnswers [opaque + 1]answers
	memberNamed  map[string]declarers // the names of all members and cases, but for those of the library's unused structs
	labels       map[Expr]*labelling
	moduleBlocks map[*syntax.StaticDecl]map[string]staticValue // the variables of those that have run
	text         *Type                                         // __text
	str          *Type                                         // String
	strConstant  *Type                                         // StringConstant

	linked []string // see libraries

	queue   []*Func // used, but with bodies still to check
	chores  []chore // run before the next body
	laidOut int     // how many of types have their fields
	reached map[string]bool
	waiting map[string][]*Func // functions whose __uses(name) has been false so far

	outline *outline // nil if every body is checked
	watched *Func    // in an outline, the function at hand if it mayBeLike another

	// What has served its purpose, to be used again.
	spareBodies []*body
	spareRef    *funcRef
}

// A chore is a check that was put off because it may need what is being built.
type chore struct {
	origin *origin
	run    func()
}

// Check checks a loaded program. The result is nil if any diagnostic is an error.
func Check(program *load.Program) (*Program, []source.Diagnostic) {
	c := newChecker(program)
	c.checkProgram(program)
	return c.outcome()
}

// CheckLoose is Check with the loose build of the library, for a program that has passed.
func CheckLoose(program *load.Program) *Program {
	c := newChecker(program)
	c.loose = true
	c.checkProgram(program)
	checked, _ := c.outcome()
	return checked
}

func (c *checker) outcome() (*Program, []source.Diagnostic) {
	diagnostics := c.sortedDiagnostics()
	if source.HasErrors(diagnostics) {
		return nil, diagnostics
	}
	return c.out, diagnostics
}

func newChecker(program *load.Program) *checker {
	c := &checker{
		out:          &Program{Files: []*source.File{program.Entry.Syntax.Source}},
		loaded:       program,
		moduleBlocks: map[*syntax.StaticDecl]map[string]staticValue{},
		reported:     map[reportKey]bool{},
		work:         baseWork,
		extensions:   map[extensionKey][]*extension{},
		labels:       map[Expr]*labelling{},
		reached:      map[string]bool{},
		waiting:      map[string][]*Func{},
	}
	for _, f := range program.Files {
		text := f.Syntax.Source
		c.work += workPerByte * len(text.Text)
		if !text.Library && f != program.Entry {
			c.out.Files = append(c.out.Files, text)
		}
	}
	c.index(program)
	return c
}

func (c *checker) checkProgram(program *load.Program) {
	for _, f := range c.files {
		if !f.library {
			c.checkFile(f)
		}
	}
	if !program.Test {
		c.findMain(program.Entry)
	}
	c.drain()
	if c.reached["set_panic_hook"] {
		c.out.PanicHook = &PanicHook{c.libraryFunc("__run_panic_hook"), map[Kind]*Func{}}
		for _, kind := range []Kind{I32, I64, U32, U64} {
			c.out.PanicHook.Overflows[kind] = c.libraryFunc("__overflows", basic[kind])
		}
		c.drain()
	}
	c.completeOutline()
	c.inferMutation()
	c.orderGlobals()
	c.checkConstrainedGenerics()
	c.out.Assumptions = program.Assumptions
}

// drain works until nothing that has been reached is left unchecked.
func (c *checker) drain() {
	for !c.halted {
		switch {
		case len(c.chores) > 0:
			next := c.chores[0]
			c.chores = c.chores[1:]
			c.within(next.origin, next.run)
		case c.laidOut < len(c.types):
			c.laidOut++
			c.finish(c.types[c.laidOut-1])
		case len(c.queue) > 0:
			// Depth first, so that endless specialisation soon meets the depth limit.
			last := len(c.queue) - 1
			f := c.queue[last]
			c.queue = c.queue[:last]
			if !c.leaveOut(f) {
				c.checkBody(f)
			}
			slices.Reverse(c.queue[last:]) // its callees, in source order
		default:
			return
		}
	}
}

func (c *checker) later(run func()) { c.chores = append(c.chores, chore{c.origin, run}) }

func (c *checker) within(o *origin, run func()) {
	saved := c.origin
	c.origin = o
	run()
	c.origin = saved
}

// nested runs a check that the one at hand has to wait for.
func (c *checker) nested(at source.Span, o *origin, run func()) {
	if c.nesting++; c.nesting > maxNesting {
		c.halt(at, "more than %d definitions depend on each other's aliased or inferred types; write the types out", maxNesting)
	} else {
		c.within(o, run)
	}
	c.nesting--
}

// spend reports whether the check may go on after this much more work.
func (c *checker) spend(work int, at source.Span) bool {
	if c.work -= work; c.work < 0 {
		c.halt(at, "the program is too large after specialising its generics and expanding its calls")
	}
	return !c.halted
}

// findMain makes Program.Main of the entry file's main, if it has one.
func (c *checker) findMain(entry *load.File) {
	var mains []*Func
	for _, f := range c.files {
		if f.loaded != entry {
			continue
		}
		for _, tp := range c.functions(c.lookup(f, "main")) {
			if tp.generic() {
				c.errorf(tp.syntax.Name.At, "'main' cannot be generic")
				return
			}
			mains = append(mains, c.signature(tp))
		}
	}
	if len(mains) == 0 {
		return
	}
	if len(mains) > 1 {
		c.errorf(mains[1].Span, "a program has only one 'main'").note(mains[0].Span, "the other is declared here")
		return
	}
	main := mains[0]
	at := main.Span
	if result := c.result(main, at); result.Kind != I32 && result.Kind != Invalid {
		c.errorf(at, "'main' must return 'int', not '%s'", result)
	}
	switch {
	case len(main.Params) == 0:
		c.out.Main = main
	case len(main.Params) == 1 && main.Params[0].Type == c.arrayOf(c.str, at):
		c.out.Main = &Func{Name: "main", Span: at, Result: basic[I32], Library: true}
		c.synthesise(c.out.Main, func(b *body) Expr { return b.emitCall(main, at, b.callLibrary("__arguments", at)) })
	case main.Params[0].Type.Kind != Invalid:
		c.errorf(at, "'main' must take no parameters, or one of type 'String[]'")
	}
}

// orderGlobals lists the variables that were reached, in the order of their files.
func (c *checker) orderGlobals() {
	for _, f := range c.files {
		for _, d := range f.variables {
			if d.global != nil {
				c.out.Globals = append(c.out.Globals, d.global)
			}
		}
	}
}

func (c *checker) sortedDiagnostics() []source.Diagnostic {
	order := map[*source.File]int{}
	for i, f := range c.files {
		order[f.loaded.Syntax.Source] = i
	}
	list := c.diagnostics
	slices.SortStableFunc(list, func(a, b source.Diagnostic) int {
		return cmp.Or(cmp.Compare(order[a.Span.File], order[b.Span.File]), cmp.Compare(a.Span.Start, b.Span.Start))
	})
	return list
}
