package lower

import (
	"pepcheck/compiler/internal/tree"
	"pepcheck/compiler/types"
)

// A fact is true if it is set, or if any fact that implies it is. Both may
// happen in either order, so one visit of the program reaches the fixpoint.
type fact struct {
	holds   bool
	implied []*fact
}

func (f *fact) set() {
	if !f.holds {
		f.holds = true
		for _, next := range f.implied {
			next.set()
		}
	}
}

func (f *fact) implies(next *fact) {
	if f.holds {
		next.set()
	} else {
		f.implied = append(f.implied, next)
	}
}

type typeFacts struct {
	counted fact // it is counted, or has something counted inside
	box     fact // the same, for the object that makes a trait value of a [Value]
	weak    bool // a weak reference may point to it
	copied  bool
}

type funcFacts struct {
	makesKernelObject fact // a library function does, itself or through others

	// About its closure:
	counted fact
	shared  bool // it is made as a `shared` function
	once    bool // it is written as the body of a thread or fiber, or in __once, and owns its captures
}

// A survey is what must be known about the whole program before any of it is
// lowered. It may include code that lowering later finds to be dead.
type survey struct {
	program   *types.Program
	typeFacts map[*types.Type]*typeFacts
	funcFacts map[*types.Func]*funcFacts
	used      map[*types.Global]bool
	named     map[*types.Field]bool // of the erasable fields

	// exact is set if the user's code reads counts, which borrowing would change.
	exact bool

	// weakHolders are the copied structs with a weak reference that may have to
	// follow its target into the copy.
	weakHolders []*types.Type

	pending []func()
}

func newSurvey(program *types.Program, entry *types.Func) *survey {
	s := &survey{
		program:   program,
		typeFacts: map[*types.Type]*typeFacts{},
		funcFacts: map[*types.Func]*funcFacts{},
		used:      map[*types.Global]bool{},
		named:     map[*types.Field]bool{},
	}
	for _, g := range program.Globals {
		if _, constant := g.Init.(*types.Const); !g.Library && !constant {
			s.useGlobal(g)
		}
	}
	s.useFunc(entry)
	if hook := program.PanicHook; hook != nil {
		s.useFunc(hook.Run)
		for _, test := range hook.Overflows {
			s.useFunc(test)
		}
	}
	for i := 0; i < len(s.pending); i++ {
		s.pending[i]()
	}
	return s
}

// counted reports whether a value of type t holds references that need counting.
func (s *survey) counted(t *types.Type) bool { return s.reachesCounted(t) && !ownsValue(t) }

// reachesCounted is counted, but also true of a kernel object whose value is.
func (s *survey) reachesCounted(t *types.Type) bool {
	return t.Kind > types.F64 && s.useType(t).counted.holds
}

func (s *survey) useGlobal(g *types.Global) {
	if !s.used[g] {
		s.used[g] = true
		s.useType(g.Type)
		s.pending = append(s.pending, func() { s.visit(g.Init, &funcFacts{}, g.Library) })
	}
}

func (s *survey) useFunc(fn *types.Func) *funcFacts {
	facts := s.funcFacts[fn]
	if facts == nil {
		facts = &funcFacts{}
		s.funcFacts[fn] = facts
		for _, p := range fn.Params {
			s.useType(p.Type)
		}
		s.useType(fn.Result)
		s.pending = append(s.pending, func() { s.visit(fn.Body, facts, fn.Library) })
	}
	return facts
}

func (s *survey) useType(t *types.Type) *typeFacts {
	facts := s.typeFacts[t]
	if facts != nil {
		return facts
	}
	facts = &typeFacts{}
	s.typeFacts[t] = facts
	facts.counted.implies(&facts.box)
	for _, field := range allFields(t) {
		s.useType(field.Type).counted.implies(&facts.counted)
	}
	for _, implementer := range t.Implementers {
		s.useType(implementer).box.implies(&facts.counted)
	}
	switch {
	case t.Destructor != nil:
		facts.counted.set()
		s.useFunc(t.Destructor)
	case isBuiltin(t, "__weak"):
		s.observe(t.Args[0], true)
	case t.Kind == types.Builtin && len(t.Args) > 0:
		s.useType(t.Args[0]).counted.implies(&facts.counted)
	}
	return facts
}

// observe gives t a count because the program looks at it.
func (s *survey) observe(t *types.Type, weak bool) {
	facts := s.useType(t)
	facts.weak = facts.weak || weak
	facts.box.set()
	if t.IsReference() {
		facts.counted.set()
	}
	for _, implementer := range t.Implementers {
		s.observe(implementer, weak)
	}
}

func (s *survey) useCopy(t *types.Type) {
	facts := s.useType(t)
	if facts.copied || t.ThreadSafe() || t.Uncopyable != "" {
		return
	}
	facts.copied = true
	switch {
	case t.CopyHook != nil:
		s.useFunc(t.CopyHook)
		return
	case isBuiltin(t, "__buffer"):
		s.useCopy(t.Args[0])
	}
	for _, field := range allFields(t) {
		if followsCopy(field.Type) {
			s.weakHolders = append(s.weakHolders, t)
		}
		s.useCopy(field.Type)
	}
	for _, implementer := range t.Implementers {
		s.useCopy(implementer)
	}
}

func (s *survey) visit(body tree.Node, caller *funcFacts, library bool) {
	useCallee := func(fn *types.Func) {
		if callee := s.useFunc(fn); library {
			callee.makesKernelObject.implies(&caller.makesKernelObject)
		}
	}
	tree.Walk(body, func(n tree.Node) {
		if e, ok := n.(types.Expr); ok && e.Type().Kind > types.F64 {
			s.useType(e.Type())
		}
		switch n := n.(type) {
		case *types.GlobalRef:
			s.useGlobal(n.Global)
		case *types.FieldRef:
			if n.Field.Erasable() {
				s.named[n.Field] = true
			}
		case *types.New:
			useCallee(n.Constructor)
		case *types.Call:
			if n.Func.Intrinsic {
				s.useIntrinsic(n, caller, library)
			} else {
				useCallee(n.Func)
			}
		case *types.Dispatch:
			for _, impl := range n.Method.Impls {
				s.useFunc(impl)
			}
		case *types.Closure:
			s.useClosure(n)
		case *types.Convert:
			if n.T.Kind == types.Function {
				s.useType(n.X.Type()).counted.implies(&s.useType(n.T).counted)
			}
		}
	})
}

func (s *survey) useClosure(c *types.Closure) {
	facts := s.useFunc(c.Func)
	facts.shared = facts.shared || c.T.Shared
	if facts.once {
		return
	}
	for _, capture := range c.Func.Captures {
		s.useType(capture.Type).counted.implies(&facts.counted)
	}
	facts.counted.implies(&s.useType(c.T).counted)
}

func (s *survey) useIntrinsic(call *types.Call, caller *funcFacts, library bool) {
	switch call.Func.Name {
	case "copy":
		s.useCopy(call.T)
	case "__refcount":
		s.exact = s.exact || !library
		s.observe(call.Args[0].Type(), false)
	case "__atomic_new", "__lock_new", "__condition_new", "__cell_new":
		caller.makesKernelObject.set()
	case "__spawn", "__fiber_new", "__once":
		if call.Func.Name != "__once" {
			caller.makesKernelObject.set()
		}
		if body, ok := call.Args[0].(*types.Closure); ok && body.Func.Kind == types.Lambda {
			s.useFunc(body.Func).once = true
		}
	}
}
