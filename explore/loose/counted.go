package loose

import (
	"slices"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/sched/vm/bytecode"
)

// countedFold returns the fold that a counted loop is, or nil. Each pass must begin by receiving from one channel:
//
//	for (var i in 0..n) { sum += channel.receive().value(); }
//
// Such a fold waits until the channel has a value for each pass that is left, and the library refuses one more.
func countedFold(f *ir.Func, loop bytecode.Loop) *fold {
	body := loop.Block.Body
	at := slices.IndexFunc(body[2:], func(s ir.Stmt) bool {
		_, loads := s.(*ir.Load)
		return !loads && !readsCounter(s, loop)
	}) + 2
	receive, ok := body[at].(*ir.Call)
	if !ok || !receive.Func.Library || receive.Func.Short != "receive" || !strings.HasPrefix(receive.Func.Name, "Channel<") {
		return nil
	}
	found := newFold(f, loop.Block)
	found.receive, found.test = receive, loop.Test
	channel, _ := receive.Args[0].(*ir.Local)
	steady := found.outside[channel] && !found.sums[channel]
	if load, ok := body[at-1].(*ir.Load); ok && load.Dst == channel {
		steady, found.settled[load] = found.isConstant(load.Place), true
	}
	found.settled[receive] = true
	ir.Walk(body[2:], func(s ir.Stmt) { found.settled[s] = found.settled[s] || readsCounter(s, loop) })
	if !steady || found.outside[receive.Dst] || !found.allows(body[2:], nil) {
		return nil
	}
	return found
}

// readsCounter reports whether a statement of a counted loop is its increment, or a copy of its counter that nothing reads.
func readsCounter(s ir.Stmt, loop bytecode.Loop) bool {
	move, moves := s.(*ir.Move)
	return s == loop.Increment || moves && move.Src == loop.Test.X
}

// isConstant reports whether a place holds the same in each pass.
func (f *fold) isConstant(place ir.Place) bool {
	for i := range place.Path {
		if t := (ir.Place{Local: place.Local, Global: place.Global, Path: place.Path[:i]}).Type(); t.Kind != ir.Object || !t.Shared {
			return false
		}
	}
	return place.Global != nil || f.outside[place.Local] && !f.sums[place.Local]
}

// countPasses returns statements that put the number of passes that are left in a place, once the loop's test has passed.
func (f *fold) countPasses(function *ir.Func, wanted ir.Place) []ir.Stmt {
	at, counter := f.test.At, f.test.X.OperandType()
	left, wide := function.Temporary(counter), function.Temporary(wanted.Type())
	last := &ir.Const{Type: wide.Type}
	if f.test.Op == ir.Gt {
		last.Bits = 1
	}
	return []ir.Stmt{
		&ir.Binary{At: at, Dst: left, Op: ir.Sub, X: f.test.Y, Y: f.test.X, Wrap: true},
		&ir.Convert{At: at, Dst: wide, X: left},
		&ir.Binary{At: at, Dst: wide, Op: ir.Add, X: wide, Y: last, Wrap: true},
		&ir.Store{At: at, Place: wanted, Src: wide},
	}
}

// opensResult reports whether a call only looks at a Result, or fails.
func opensResult(call *ir.Call) bool {
	return call.Func.Library && call.This == nil && strings.HasPrefix(call.Func.Name, "Result<") &&
		slices.Contains([]string{"value", "is_ok", "is_err", "ok_or"}, call.Func.Short)
}
