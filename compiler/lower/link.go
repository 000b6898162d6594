package lower

import (
	"slices"

	"pepcheck/internal/ir"
)

// link finishes each function that Init and Main reach, and lists and numbers
// them along with the types and globals that they use.
func link(program *ir.Program) {
	l := &linker{program: program, funcs: map[*ir.Func]bool{}, types: map[*ir.Type]bool{}, globals: map[*ir.Global]bool{}}
	l.useFunc(program.Init)
	l.useFunc(program.Main)
	for i := 0; i < len(program.Funcs); i++ {
		fn := program.Funcs[i]
		tidy(fn)
		l.scan(fn)
	}
	// Until now, IDs have given the order of initialisation, with gaps.
	slices.SortFunc(program.Globals, func(a, b *ir.Global) int { return a.ID - b.ID })
	for i, g := range program.Globals {
		g.ID = i
	}
}

type linker struct {
	program *ir.Program
	funcs   map[*ir.Func]bool
	types   map[*ir.Type]bool
	globals map[*ir.Global]bool
}

func (l *linker) useFunc(fn *ir.Func) {
	if fn != nil && !l.funcs[fn] {
		l.funcs[fn] = true
		fn.ID = len(l.program.Funcs)
		l.program.Funcs = append(l.program.Funcs, fn)
	}
}

func (l *linker) useType(t *ir.Type) {
	if t == nil || t.ID < 0 || l.types[t] {
		return
	}
	l.types[t] = true
	t.ID = len(l.program.Types)
	l.program.Types = append(l.program.Types, t)
	for _, part := range t.Fields {
		l.useType(part.Type)
	}
	for _, param := range t.Params {
		l.useType(param)
	}
	l.useType(t.Elem)
	l.useType(t.Result)
	l.useFunc(t.Invoke)
	l.useFunc(t.Drop)
}

func (l *linker) scan(fn *ir.Func) {
	for _, local := range fn.Locals {
		l.useType(local.Type)
	}
	l.useType(fn.Result)
	ir.Walk(fn.Body, func(s ir.Stmt) {
		ir.Operands(s, func(x *ir.Operand) {
			if c, ok := (*x).(*ir.Const); ok {
				l.useType(c.Type)
				l.useType(c.Static)
			}
		})
		if p := ir.PlaceOf(s); p != nil && p.Global != nil && !l.globals[p.Global] {
			l.globals[p.Global] = true
			l.program.Globals = append(l.program.Globals, p.Global)
			l.useType(p.Global.Type)
		}
		switch s := s.(type) {
		case *ir.Call:
			l.useFunc(s.Func)
		case *ir.Is:
			l.useType(s.Type)
		}
	})
}
