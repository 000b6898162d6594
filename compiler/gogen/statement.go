package gogen

import (
	"fmt"
	"math"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/sched/prim"
)

// list writes statements one level further in.
func (f *function) list(body []ir.Stmt) {
	f.indent++
	f.statements(body)
	f.indent--
}

func (f *function) statements(body []ir.Stmt) {
	f.noteEntry(body)
	for _, s := range body {
		f.stmt = s
		f.noteOffset(s)
		f.announce(s)
		for _, local := range f.declared[s] {
			f.declare(local)
		}
		f.statement(s)
		f.noteAssignment(s)
	}
	f.unfoldAll()
}

func (f *function) statement(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Move:
		f.compute(s.Dst, f.value(s.Src))
	case *ir.Load:
		if f.embedded[lastField(s.Place)] {
			f.compute(s.Dst, compound("&%s", f.place(s.Place)))
		} else {
			f.compute(s.Dst, expr{text: f.place(s.Place)})
		}
	case *ir.Store:
		f.store(s)
	case *ir.Binary:
		f.binary(s)
	case *ir.Unary:
		f.unary(s)
	case *ir.Convert:
		f.convert(s)
	case *ir.Is:
		x := f.typedValue(s.X).operand()
		f.unfoldAll()
		f.bind(s.Dst, "_, %s", fmt.Sprintf("any(%s).(%s)", x, f.goType(s.Type)))
	case *ir.New:
		f.construct(s)
	case *ir.Seal:
		if s.X.OperandType().Counted {
			f.effect("%s.refs.Sealed = true", f.variable(s.X))
		}
	case *ir.Retain:
		if t := s.X.OperandType(); t.Counted && isLocal(s.X) {
			f.effect("%s", retain(t, f.simple(s.X)))
		}
	case *ir.Release:
		if s.X.OperandType().Counted && isLocal(s.X) {
			f.release(s.X)
		}
	case *ir.Call:
		f.callFunc(s)
	case *ir.Invoke:
		f.invoke(s)
	case *ir.Builtin:
		f.builtin(s)
	case *ir.Label:
		if kind := s.X.OperandType().Kind; kind != ir.Timer && kind != ir.Fiber {
			f.effect("if %[1]s != nil { %[1]s%s.Label(%s) }", f.variable(s.X), kernelFields[kind], f.label(s.Name, s.Span))
		}
	default:
		f.control(s)
	}
}

func isLocal(operand ir.Operand) bool {
	_, ok := operand.(*ir.Local)
	return ok
}

// place returns a place. In code that is not simplified, it first writes the tests
// for null on the way there.
func (f *function) place(p ir.Place) string {
	var text string
	var t *ir.Type
	switch {
	case p.Global != nil && p.Global.ThreadLocal:
		text, t = "(*threadLocals)(_t.Locals)."+f.globalNames[p.Global.ID], p.Global.Type
	case p.Global != nil:
		text, t = f.globalNames[p.Global.ID], p.Global.Type
	case p.Local.ByRef && (len(p.Path) == 0 || p.Local.Type.Kind != ir.Record):
		text, t = "(*"+f.nameOf(p.Local)+")", p.Local.Type
	case len(p.Path) > 0 && p.Path[0].Index != nil:
		text, t = f.value(p.Local).operand(), p.Local.Type
	default:
		text, t = f.simple(p.Local), p.Local.Type
	}
	for _, selector := range p.Path {
		if selector.Index != nil {
			text += ".Items[" + f.index(selector.Index) + "]"
		} else {
			if t.Kind == ir.Object && f.Debug {
				f.failIf(text+" == nil", prim.NullAccess)
			}
			text += "." + f.fieldNames[t.ID][selector.Field]
		}
		t = t.Select(selector)
	}
	return text
}

// index returns an offset or a size. Go refuses a constant one that is too large.
func (f *function) index(operand ir.Operand) string {
	if c, ok := operand.(*ir.Const); ok && c.Bits > math.MaxInt32 {
		return f.variable(c)
	}
	return f.value(operand).text
}

func (f *function) store(s *ir.Store) {
	if local := s.Place.Local; local != nil && !local.ByRef && len(s.Place.Path) == 0 {
		f.compute(local, f.value(s.Src))
		return
	}
	place := f.place(s.Place)
	if f.embedded[lastField(s.Place)] {
		f.effect("%s = *%s", place, f.value(s.Src).operand())
		return
	}
	if c, ok := s.Src.(*ir.Const); ok && c.Type.Kind.IsReference() && c.Static == nil && len(s.Place.Path) > 0 {
		// Collections clear their stamp at each change. It is nearly always null
		// already, and testing that is cheaper than the collector's write barrier.
		f.effect("if %[1]s != nil { %[1]s = nil }", place)
		return
	}
	f.effect("%s = %s", place, f.value(s.Src).text)
}

func (f *function) construct(s *ir.New) {
	t, count := s.Dst.Type, "N: 1"
	if s.Fields != nil || t.Kind == ir.Buffer {
		count += ", Sealed: true"
	}
	literal := f.literal(t, f.values(s.Fields), count)
	if t.Kind != ir.Record {
		literal = "&" + literal
	}
	f.compute(s.Dst, compound("%s", literal))
}

// retain returns a statement that adds a reference to x, of the counted type t.
func retain(t *ir.Type, x string) string {
	method := "Retain"
	switch {
	case isInterface(t):
		return "rt.Retain(" + x + ")"
	case t.Shared:
		method = "RetainShared"
	}
	return fmt.Sprintf("if %[1]s != nil { %[1]s.refs.%s() }", x, method)
}

func (f *function) release(operand ir.Operand) {
	t, x := operand.OperandType(), f.simple(operand)
	if isInterface(t) {
		f.effect("rt.Release(_t, %s, %s, %s)", f.at(), f.deeper(true), x)
		return
	}
	last := x + ".refs.Release()"
	if t.Shared {
		last = fmt.Sprintf("%s.refs.ReleaseShared(_t, %s)", x, f.at())
	}
	f.effect("if %s != nil && %s {", x, last)
	if t.Drop != nil {
		f.indent++
		f.line("%s", f.call(t.Drop, f.at(), f.deeper(f.needs[t.Drop.ID].depth), x))
		f.indent--
	}
	f.line("}")
}

// deeper returns the depth for a call. If the callee may recurse, it first checks
// that there is room.
func (f *function) deeper(mayRecurse bool) string {
	if !mayRecurse || !f.needs[f.ID].depth {
		return "0"
	}
	f.failIf("_depth >= sched.MaxDepth", prim.StackOverflow)
	return fmt.Sprint("_depth+", f.frames)
}

func (f *function) callFunc(s *ir.Call) {
	var args []string
	if s.This != nil {
		args = []string{"&" + f.place(*s.This)}
	}
	args = append(args, f.values(s.Args)...)
	at := ""
	if s.Func.Library {
		at = f.at()
	}
	f.perform(s.Dst, f.call(s.Func, at, f.deeper(f.needs[s.Func.ID].depth), args...))
}

func (f *function) invoke(s *ir.Invoke) {
	callee := f.variable(s.F)
	f.failIf(callee+" == nil", prim.NullFunction)
	args := append([]string{"_t", f.at(), f.deeper(true)}, f.values(s.Args)...)
	f.perform(s.Dst, callee+".Invoke("+strings.Join(args, ", ")+")")
}
