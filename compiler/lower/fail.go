package lower

import (
	"strings"

	"pepcheck/compiler/ir"
	"pepcheck/compiler/types"
)

const noMessage = "Assertion failed with no additional information"

// fail aborts with a Text. The library's own asserts are panics, and everything
// that an expect_ function raises is an assertion.
func (f *function) fail(message ir.Operand, assertion bool) {
	if hook := f.program.PanicHook; hook != nil && f.source != hook {
		location := ""
		if f.at.IsValid() {
			location = f.at.Position().String()
		}
		f.call(f.function(hook), nil, message, text(location))
	}
	if f.library {
		assertion = strings.HasPrefix(f.fn.Short, "expect_")
	}
	f.emit(&ir.Fail{At: f.here(), Message: message, Assertion: assertion})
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

// assert builds its message only on failure, if all that could be told from
// building it anyway is the evaluation of some numbers.
func (f *function) assert(e *types.Call) {
	cond, message := e.Args[0], e.Args[1]
	var numbers []types.Expr
	deferred := onlyFormats(message, &numbers)
	reordered := e.Order != nil && e.Order[0] != 0
	if deferred && len(numbers) == 0 {
		f.block(func(holds *label) {
			f.branch(cond, true, holds)
			f.fail(f.message(message), true)
		})
		return
	}
	var holds, words ir.Operand
	if !reordered {
		holds = f.settle(f.given(cond))
	}
	if deferred {
		for _, number := range numbers {
			put(&f.early, number, f.settle(f.given(number)))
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

// onlyFormats reports whether e is text that the library joins from literals and
// from numbers, and lists the numbers in order.
func onlyFormats(e types.Expr, numbers *[]types.Expr) bool {
	var operands types.Arguments
	switch e := e.(type) {
	case *types.Const:
		return !e.T.IsReference()
	case *types.Make:
		operands = e.Arguments
	case *types.Call:
		if name := e.Func.Name; e.Func.Library && e.T.Library && e.T.Name == "String" && (name == "+" || name == "to_string" || name == "__string") {
			operands = e.Arguments
		}
	}
	if kind := e.Type().Kind; kind == types.Bool || kind.IsNumber() {
		*numbers = append(*numbers, e)
		return true
	}
	for _, operand := range operands.Args {
		if !onlyFormats(operand, numbers) {
			return false
		}
	}
	return operands.Args != nil && operands.Order == nil && e.Type().Library
}
