package lower

import (
	"strings"

	"pepcheck/compiler/types"
	"pepcheck/internal/ir"
)

const noMessage = "Assertion failed with no additional information"

// fail aborts with a Text. The library's own asserts are panics, and everything
// that an expect_ function raises is an assertion.
func (f *function) fail(message ir.Operand, assertion bool) {
	f.runHook(message)
	if f.library && (f.source == nil || f.source.Kind != types.Adapter) {
		assertion = strings.HasPrefix(f.fn.Short, "expect_")
	}
	f.emit(&ir.Fail{At: f.here(), Message: message, Assertion: assertion})
}

func (f *function) failWithoutPanic() {
	f.emit(&ir.Fail{At: f.here(), Message: text(ir.NoPanic), Assertion: true})
}

// message evaluates a String to its Text.
func (f *function) message(e types.Expr) ir.Operand {
	if literal, ok := e.(*types.Make); ok {
		return f.eval(literal.Args[0]).op
	}
	depth := f.open()
	x := f.borrow(f.eval(e)).op
	out := f.temp(ir.Basic(ir.Text))
	f.ifElse(f.isNull(x), func() { f.move(out, text(noMessage)) }, func() { f.move(out, f.load(field(f.root(x), 0))) })
	f.close(depth)
	return out
}

// assert evaluates its message in any case, as far as a program can tell: where
// it can, it evaluates only the holes, and joins them on failure.
func (f *function) assert(e *types.Call) {
	cond, message := e.Args[0], e.Args[1]
	holes, deferred := onlyFormats(message)
	reordered := e.Order != nil && e.Order[0] != 0
	if deferred && len(holes) == 0 {
		f.choose(cond, func() {}, func() { f.fail(f.message(message), true) })
		return
	}
	var holds, words ir.Operand
	if !reordered {
		holds = f.settle(f.given(cond))
	}
	if deferred {
		for _, hole := range holes {
			put(&f.early, hole, f.settle(f.given(hole)))
		}
	} else {
		words = f.message(message)
	}
	if reordered {
		holds = f.given(cond)
	}
	f.ifElse(holds, nil, func() {
		if deferred {
			words = f.message(message)
		}
		f.fail(words, true)
	})
}

// onlyFormats reports whether e does no more than write numbers and texts into a
// new String or text, and returns those that are not constant, in order.
func onlyFormats(e types.Expr) (holes []types.Expr, ok bool) {
	var operands types.Arguments
	switch e := e.(type) {
	case *types.Const:
		return nil, !e.T.IsReference()
	case *types.Make:
		if e.T.Library && e.T.Name == "String" {
			operands = e.Arguments
		}
	case *types.FieldRef:
		if e.X.Type().Library && e.X.Type().Name == "String" {
			operands.Args = []types.Expr{e.X}
		}
	case *types.Call:
		switch e.Func.Name {
		case "__text_concat", "to_string", "+":
			if e.Func.Library && e.T.Library {
				operands = e.Arguments
			}
		}
	}
	ok = operands.Args != nil && operands.Order == nil
	for _, operand := range operands.Args {
		more, formats := onlyFormats(operand)
		holes, ok = append(holes, more...), ok && formats
	}
	if ok {
		return holes, true
	}
	t := e.Type()
	return []types.Expr{e}, t.Kind == types.Bool || t.Kind.IsNumber() || isBuiltin(t, "__text")
}
