package lower

import (
	"fmt"

	"pepcheck/compiler/types"
)

func (f *function) stmts(list []types.Stmt) { f.stmtsThen(list, func() {}) }

// stmtsThen runs last after the statements, while their pads still stand.
func (f *function) stmtsThen(list []types.Stmt, last func()) {
	for i, s := range list {
		if f.dead {
			return
		} else if f.needsPad() {
			f.padded(func() { f.stmtsThen(list[i:], last) })
			return
		}
		outer := f.locate(s.Pos())
		f.stmt(s)
		f.at = outer
	}
	last()
}

func (f *function) stmt(s types.Stmt) {
	switch s := s.(type) {
	case *types.Block:
		f.scope(s)
	case *types.Let:
		f.declare(s.Local, s.Value)
	case *types.Eval:
		f.discard(s.X)
	case *types.If:
		var otherwise func()
		if s.Else != nil {
			otherwise = func() { f.scope(s.Else) }
		}
		f.choose(s.Cond, func() { f.scope(s.Then) }, otherwise)
	case *types.While:
		f.loop(func(loop *label) {
			put(&f.loops, s, loop)
			f.require(s.Cond, loop)
			f.scope(s.Body)
		})
	case *types.Break:
		f.jump(f.loops[s.Loop])
	case *types.Continue:
		f.depart(exit{label: f.loops[s.Loop], again: true}, nil)
	case *types.Return:
		f.leave(s.Value)
	case *types.Match:
		f.match(s.Subject, s.Arms, s.Subject.Type().Kind != types.Trait, func(arm *types.Arm) { f.scope(arm.Body) })
	case *types.With:
		f.with(s)
	default:
		panic(fmt.Sprintf("lower: unexpected statement %T", s))
	}
}

// scope lowers a block, and leaves the position at its closing brace for the
// cleanups that end with it. The block may be nil.
func (f *function) scope(b *types.Block) {
	if b == nil {
		return
	}
	if len(b.Stmts) < padSpacing {
		depth := f.open()
		f.braced(b, func() {})
		f.close(depth)
		return
	}
	f.block(func(end *label) {
		f.braced(b, func() {
			if f.padFor(exit{label: end}) != nil {
				f.jump(end) // so that no variable is needed beyond its own pad
			}
		})
	})
}

// braced lowers the statements of a block, and runs last at its closing brace, where it leaves the position.
func (f *function) braced(b *types.Block, last func()) {
	outer := f.blockEnd
	if b.Span.IsValid() {
		f.blockEnd = closingBrace(b.Span)
	}
	f.stmtsThen(b.Stmts, func() {
		f.locate(closingBrace(b.Span))
		last()
	})
	f.blockEnd = outer
	f.locate(closingBrace(b.Span))
}

func (f *function) declare(v *types.Local, init types.Expr) {
	local, depth, outer := f.local(v), f.open(), f.name
	if v.Name != "" {
		f.name = v.Name
	}
	x := f.eval(init)
	f.name = outer
	outlived := x.hold == free || x.hold == lasting && f.open() == depth && !f.countsExactly()
	borrows := outlived && !f.assigned[local]
	if !borrows {
		f.own(x)
	}
	f.move(local, x.op)
	f.close(depth)
	if !borrows && f.counted(v.Type) {
		f.releaseLater(local, v.Type)
	}
}

func (f *function) with(s *types.With) {
	depth := f.open()
	f.declare(s.Scope, s.Init)
	if s.Exit != nil {
		f.cleanups = append(f.cleanups, cleanup{run: func() { f.exitScope(s.Exit) }})
	}
	f.declare(s.Bound, s.Enter)
	if s.Bound.Type.IsReference() {
		f.ifElse(f.notNull(f.local(s.Bound)), func() { f.scope(s.Body) }, func() { f.scope(s.Else) })
	} else {
		f.scope(s.Body)
	}
	if s.Else == nil {
		f.locate(closingBrace(s.Body.Span))
	}
	f.close(depth)
}

// exitScope calls a guard's exit, at the place where control leaves its block.
func (f *function) exitScope(e types.Expr) {
	call := e.(*types.Call)
	f.callFunc(call.Func, call.Arguments) // its one operand is a variable, so it adds no cleanup
}

// choose runs then if cond holds, and otherwise the other, which may be nil.
func (f *function) choose(cond types.Expr, then, otherwise func()) {
	if !isCompound(cond) {
		if not, ok := cond.(*types.Unary); ok {
			cond, then, otherwise = not.X, otherwise, then
		}
		f.ifElse(f.given(cond), then, otherwise)
		return
	}
	f.block(func(end *label) {
		f.block(func(failed *label) {
			f.require(cond, failed)
			then()
			if otherwise != nil {
				f.jump(end)
			}
		})
		if otherwise != nil {
			otherwise()
		}
	})
}

// isCompound reports whether a condition is better lowered to jumps than to a value.
func isCompound(cond types.Expr) bool {
	switch cond := cond.(type) {
	case *types.Cond, *types.Is:
		return true
	case *types.Unary:
		return isCompound(cond.X)
	}
	return false
}

// require jumps to failed unless cond holds. What it binds joins the current scope.
func (f *function) require(cond types.Expr, failed *label) {
	if is, ok := cond.(*types.Is); ok && len(variablesOf(is.Pattern)) > 0 {
		f.test(is, failed)
	} else {
		f.branch(cond, false, failed)
	}
}

// branch jumps to target if cond equals when.
func (f *function) branch(cond types.Expr, when bool, target *label) {
	switch cond := cond.(type) {
	case *types.Unary:
		f.branch(cond.X, !when, target)
	case *types.Is:
		f.block(func(failed *label) {
			if !when {
				failed = target
			}
			f.test(cond, failed)
			if when {
				f.jump(target)
			}
		})
	case *types.Cond:
		// In `a && b` and `a || b`, one value of a decides.
		decider, rest, decisive := cond.Else, cond.Then, false
		if _, ok := cond.Then.(*types.Const); ok {
			decider, rest, decisive = cond.Then, cond.Else, true
		}
		outcome, ok := decider.(*types.Const)
		if !ok {
			f.choose(cond.If, func() { f.branch(cond.Then, when, target) }, func() { f.branch(cond.Else, when, target) })
			return
		}
		f.block(func(decided *label) {
			if (outcome.Bits != 0) == when {
				decided = target
			}
			f.branch(cond.If, decisive, decided)
			f.branch(rest, when, target)
		})
	default:
		f.jumpIf(f.given(cond), when, target)
	}
}
