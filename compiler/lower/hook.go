package lower

import (
	"pepcheck/compiler/types"
	"pepcheck/internal/ir"
	"pepcheck/sched/prim"
)

// All that is here applies only to a program that sets a panic hook. The back ends
// know nothing of it, so the code runs it ahead of each failure of theirs.

// hooked reports whether the code at hand is the user's, in a program with a hook.
func (f *function) hooked() bool {
	return f.program.PanicHook != nil && f.at.IsValid() && !f.at.File.Library
}

func (f *function) runHook(message ir.Operand) {
	hook := f.program.PanicHook
	if hook == nil || f.source == hook.Run {
		return
	}
	var location ir.Operand
	if f.hooked() {
		location = text(f.at.Position().String())
	} else {
		location = f.load(f.callSite())
	}
	f.builder.call(f.function(hook.Run), nil, message, location)
}

// callSite returns the variable that holds the place of the thread's innermost
// call from the user's code into the library.
func (l *lowerer) callSite() ir.Place {
	if l.site == nil {
		l.site = &ir.Global{ID: len(l.program.Globals), Name: "call site", Type: ir.Basic(ir.Text), ThreadLocal: true}
	}
	return ir.Place{Global: l.site}
}

// call keeps callSite up to date.
func (f *function) call(fn *ir.Func, this *ir.Place, args ...ir.Operand) ir.Operand {
	if !f.hooked() || !fn.Library {
		return f.builder.call(fn, this, args...)
	}
	outer := f.exchange(f.callSite(), text(f.at.Position().String()))
	result := f.builder.call(fn, this, args...)
	f.store(f.callSite(), outer)
	return result
}

func (f *function) hookNullFunction(callee ir.Operand) {
	if f.program.PanicHook != nil {
		f.when(f.isNull(callee), func() { f.runHook(text(prim.NullFunction)) })
	}
}

// hookArithmetic runs the hook if `x op y` is about to fail. For Neg, y is x.
func (f *function) hookArithmetic(op ir.Operator, t *types.Type, x, y ir.Operand, wrap bool) {
	hook := f.program.PanicHook
	if hook == nil || !t.Kind.IsInteger() || f.source == hook.Overflows[t.Kind] {
		return
	}
	failIf := func(cond ir.Operand, message string) { f.when(cond, func() { f.runHook(text(message)) }) }
	switch op {
	case ir.Shl, ir.Shr:
		if bits := t.Kind.Bits(); !wrap {
			failIf(f.compare(ir.Ge, f.convert(y, ir.Basic(ir.U64)), integer(ir.U64, int64(bits))), prim.BadShift(t.Name, bits))
		}
	case ir.Div, ir.Rem:
		failIf(f.compare(ir.Eq, y, zero(y.OperandType())), prim.DivisionByZero)
	}
	if name, overflows := types.Operations[op]; overflows && !wrap {
		test := f.function(hook.Overflows[t.Kind])
		failIf(f.builder.call(test, nil, text(string(name)), x, y), prim.Overflow(t.Name, name))
	}
}
