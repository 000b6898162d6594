package abstract

import (
	"slices"
	"strings"

	"pepcheck/internal/ir"
)

// Printed finds values that only ever reach the output or a failure's message, and
// returns statements that make them zero instead, with the values' names.
//
// Two kinds are worth it. A number that a thread's body captures, such as its index,
// keeps it from swapping places with its twins. And an atomic module variable that
// counts events makes a new state of each.
func Printed(program *ir.Program) (replaced map[ir.Stmt]ir.Stmt, names []string) {
	g := flows{
		program: program, sources: map[value][]value{}, matters: map[value]bool{},
		sets: map[value][]ir.Stmt{}, copies: map[ir.Operand]int{},
	}
	g.need(behaviour)
	g.need(value{result: program.Main})
	for _, t := range program.Types {
		if t.Invoke != nil {
			g.need(value{result: t.Invoke})
		}
	}
	for _, f := range program.Funcs {
		ir.Walk(f.Body, func(s ir.Stmt) { g.add(f, s) })
	}

	replaced = map[ir.Stmt]ir.Stmt{}
	for _, f := range program.Funcs {
		if f.Library {
			continue
		}
		ir.Walk(f.Body, func(s ir.Stmt) {
			if blank, zeroed := g.blank(s); zeroed != nil {
				replaced[s], names = blank, append(names, zeroed...)
			}
		})
	}
	slices.Sort(names)
	return replaced, slices.Compact(names)
}

// A value is one of: a local, a module variable, a function's result, a closure's field.
// A local that refers to a String or an Atomic stands for its contents.
type value struct {
	local   *ir.Local
	global  *ir.Global
	result  *ir.Func
	closure *ir.Type
	field   int
}

// behaviour stands for all that a program does besides printing.
var behaviour = value{field: -1}

// flows is which values can affect what a program does. Any use that it does not know
// to be harmless counts. The harmless ones cannot fail or branch, whatever they are given.
type flows struct {
	program *ir.Program
	sources map[value][]value
	matters map[value]bool
	sets    map[value][]ir.Stmt // the statements that assign a local or module variable
	copies  map[ir.Operand]int  // how many statements pass a local on, rather than only look at it
}

func (g *flows) need(v value) {
	for work := []value{v}; len(work) > 0; {
		v, work = work[len(work)-1], work[:len(work)-1]
		if !g.matters[v] {
			g.matters[v], work = true, append(work, g.sources[v]...)
		}
	}
}

func (g *flows) link(from, to value) {
	if g.sources[to] = append(g.sources[to], from); g.matters[to] {
		g.need(from)
	}
}

func (g *flows) feed(to value, operands ...ir.Operand) {
	for _, operand := range operands {
		if local, ok := operand.(*ir.Local); ok {
			g.link(value{local: local}, to)
		}
	}
}

// add takes in a statement of f.
func (g *flows) add(f *ir.Func, s ir.Stmt) {
	dst, place := value{local: ir.Dst(s)}, ir.PlaceOf(s)
	g.sets[dst] = append(g.sets[dst], s)
	if _, compares := s.(*ir.Binary); !compares {
		ir.Operands(s, func(operand *ir.Operand) { g.copies[*operand]++ })
	}
	if g.addHarmless(f, s, dst) {
		return
	}
	ir.Uses(s, func(l *ir.Local) { g.need(value{local: l}) })
	if place == nil {
		return
	}
	root := value{local: place.Local, global: place.Global}
	if _, loads := s.(*ir.Load); !loads {
		g.sets[root] = append(g.sets[root], s)
	}
	for i, selector := range place.Path {
		g.need(root)
		g.need(value{closure: ir.Place{Local: place.Local, Global: place.Global, Path: place.Path[:i]}.Type(), field: selector.Field})
	}
}

func (g *flows) addHarmless(f *ir.Func, s ir.Stmt, dst value) bool {
	switch s := s.(type) {
	case *ir.Move:
		g.feed(dst, s.Src)
	case *ir.Return:
		g.feed(value{result: f}, s.Value)
	case *ir.Fail:
		return g.program.ExpectedPanic == nil
	case *ir.Load:
		return g.addLoad(s.Place, dst)
	case *ir.New:
		for i, operand := range s.Fields {
			if t := s.Dst.Type; t.Invoke != nil {
				g.feed(value{closure: t, field: i}, operand)
			} else if isString(t) {
				g.feed(dst, operand)
			} else {
				return false
			}
		}
	case *ir.Builtin:
		if s.Op != ir.TextConcat {
			return prints(s)
		}
		g.feed(dst, s.Args...)
	case *ir.Call:
		switch {
		case s.This != nil:
			g.need(value{result: s.Func})
			return false
		case formats(s.Func):
			g.feed(dst, s.Args...)
		case counts(s.Func) || isAtomic(s.Func, "load"):
			g.feed(dst, s.Args[0])
			g.feed(behaviour, s.Args[1:]...)
		default:
			for i, arg := range s.Args {
				g.feed(value{local: s.Func.Params[i]}, arg)
			}
			g.link(value{result: s.Func}, dst)
		}
	default:
		return false
	}
	return true
}

func (g *flows) addLoad(place ir.Place, dst value) bool {
	switch {
	case place.Global != nil && len(place.Path) == 0:
		g.link(value{global: place.Global}, dst)
	case place.Local == nil || place.Local.ByRef || len(place.Path) != 1:
		return false
	case place.Local.Type.Invoke != nil:
		g.link(value{closure: place.Local.Type, field: place.Path[0].Field}, dst)
	case isString(place.Local.Type):
		g.feed(dst, place.Local)
	default:
		return false
	}
	return true
}

// blank returns a statement with zero for the values in it that do not matter, and their names.
func (g *flows) blank(s ir.Stmt) (_ ir.Stmt, names []string) {
	switch s := s.(type) {
	case *ir.New:
		t, blank := s.Dst.Type, *s
		blank.Fields = slices.Clone(s.Fields)
		for i := range s.Fields {
			if field := t.Fields[i]; t.Invoke != nil && t.Shared && isNumber(field.Type) && !g.matters[value{closure: t, field: i}] {
				blank.Fields[i], names = &ir.Const{Type: field.Type}, append(names, field.Name)
			}
		}
		return &blank, names
	case *ir.Call:
		if !counts(s.Func) {
			break
		}
		load, _ := g.onlySet(s.Args[0]).(*ir.Load)
		if load != nil && load.Place.Global != nil && len(load.Place.Path) == 0 && g.isIdleCounter(load.Place.Global) {
			blank := *s
			blank.Args = []ir.Operand{s.Args[0], &ir.Const{Type: s.Args[1].OperandType()}}
			return &blank, []string{load.Place.Global.Name}
		}
	}
	return nil, nil
}

// onlySet returns the statement that assigns a temporary, if there is just one.
func (g *flows) onlySet(operand ir.Operand) ir.Stmt {
	if local, ok := operand.(*ir.Local); ok && local.Name == "" && len(g.sets[value{local: local}]) == 1 {
		return g.sets[value{local: local}][0]
	}
	return nil
}

// isIdleCounter reports whether a module variable is the only way to a new Atomic,
// whose value does not matter.
func (g *flows) isIdleCounter(global *ir.Global) bool {
	sets := g.sets[value{global: global}]
	if g.matters[value{global: global}] || len(sets) != 1 {
		return false
	}
	store, stores := sets[0].(*ir.Store)
	if !stores || g.copies[store.Src] != 1 {
		return false
	}
	made, _ := g.onlySet(store.Src).(*ir.Call)
	return made != nil && made.Func.Library && made.Func.Name == global.Type.Name // its constructor
}

func isString(t *ir.Type) bool { return t.Library && t.Name == "String" }

// isNumber leaves out characters and enums.
func isNumber(t *ir.Type) bool { return t.Kind.IsInteger() && t.Kind.Bits() > 8 && t.Cases == nil }

func isAtomic(f *ir.Func, method string) bool {
	return f.Library && f.Short == method && strings.HasPrefix(f.Name, "Atomic<") && isNumber(f.Result)
}

func counts(f *ir.Func) bool { return isAtomic(f, "fetch_add") || isAtomic(f, "fetch_sub") }

// formats reports whether f only makes a new String of its arguments.
func formats(f *ir.Func) bool {
	own := f.Library && (f.Short == "to_string" && len(f.Params) == 1 && isNumber(f.Params[0].Type) ||
		f.Name == "String.+" && isString(f.Params[1].Type))
	if own {
		ir.Walk(f.Body, func(s ir.Stmt) {
			call, calls := s.(*ir.Call)
			own = own && (!calls || call.Func.Library)
		})
	}
	return own
}

func prints(s *ir.Builtin) bool {
	if s.Op != ir.Print {
		return false
	}
	stream, _ := s.Args[0].(*ir.Const)
	return stream != nil && (stream.Bits == 1 || stream.Bits == 2)
}
