package gogen

import (
	"slices"

	"pepcheck/compiler/gogen/simplify"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched/prim"
)

// Go's inliner stops at 80 nodes, which the checks in an index operator or a
// getter already exceed. So small functions are inlined here, in the IR.
const (
	maxInlined = 40   // statements in the callee, after its own calls are inlined
	maxCopied  = 10   // the same for a call outside any loop, unless it is the only one: Go's time grows with the copies
	maxGrowth  = 1500 // statements added to one caller
)

type inliner struct {
	simplifier *simplify.Simplifier

	bodies  []*ir.Func           // by ID; nil until started
	targets map[shape][]*ir.Func // what an Invoke may call
	sizes   []int                // by ID; 0 for a function that must not be inlined
	calls   []int                // by ID: how many places call it
}

// inline returns, for each function, a simplified copy with small callees inlined.
func inline(program *ir.Program, simplifier *simplify.Simplifier) []*ir.Func {
	in := &inliner{simplifier: simplifier, bodies: make([]*ir.Func, len(program.Funcs)), sizes: make([]int, len(program.Funcs))}
	in.targets = map[shape][]*ir.Func{}
	for _, t := range program.Types {
		if fn := t.Invoke; fn != nil {
			key := shapeOf(paramTypes(fn)[1:], fn.Result)
			in.targets[key] = append(in.targets[key], fn)
		}
	}
	in.calls = make([]int, len(program.Funcs))
	for _, fn := range program.Funcs {
		ir.Walk(fn.Body, func(s ir.Stmt) {
			if call, ok := s.(*ir.Call); ok {
				in.calls[call.Func.ID]++
			}
		})
	}
	for _, fn := range program.Funcs {
		in.expand(fn)
	}
	return in.bodies
}

// expand makes the copy of fn. While that is under way, fn is not inlined, which
// ends the expansion of recursive calls.
func (in *inliner) expand(fn *ir.Func) {
	if in.bodies[fn.ID] != nil {
		return
	}
	expanded := *fn
	in.bodies[fn.ID] = &expanded
	expanded.Locals = slices.Clone(fn.Locals)
	c := &copier{inliner: in, into: &expanded, blocks: map[*ir.Block]*ir.Block{}}
	expanded.Body = c.list(fn.Body, false)
	if fn.Library {
		expanded.Body = failOnNull(expanded.Body)
	}
	in.simplifier.Func(&expanded)

	size, inlinable := 1, true
	ir.Walk(expanded.Body, func(s ir.Stmt) {
		size++
		switch s := s.(type) {
		case *ir.Move, *ir.Fail:
			size-- // most moves vanish in the caller, and a failure shares the line of its test
		case *ir.Builtin:
			// The kind of a cell is read from the name of the function that makes it.
			inlinable = inlinable && s.Op != ir.CellNew
		case *ir.Call:
			inlinable = inlinable && s.Func != fn && fn.Library
		case *ir.Block:
			inlinable = inlinable && !s.Loop
		}
		// The user's functions that may wait keep their frames, for tracers.
		inlinable = inlinable && (fn.Library || !usesThread(s))
	})
	if inlinable && size <= maxInlined {
		in.sizes[fn.ID] = size
	}
}

// failOnNull straightens the bounds check of a collection whose count is 0 if it
// is null. It turns
//
//	if c { n = 0 } else { A }; outside = i >= n; if outside { fail }
//
// into
//
//	if c { fail }; A; outside = i >= n; if outside { fail }
//
// after which Go can see that its own bounds check is needless.
func failOnNull(body []ir.Stmt) []ir.Stmt {
	for i := 0; i+2 < len(body); i++ {
		count, _ := body[i].(*ir.If)
		compare, _ := body[i+1].(*ir.Binary)
		check, _ := body[i+2].(*ir.If)
		if count == nil || compare == nil || check == nil || len(count.Then) != 1 || len(check.Then) != 1 {
			continue
		}
		move, _ := count.Then[0].(*ir.Move)
		fail, _ := check.Then[0].(*ir.Fail)
		if move == nil || fail == nil || isLocal(move.Src) || isLocal(fail.Message) {
			continue
		}
		zero := move.Dst.Type.Kind == ir.U64 && move.Src.(*ir.Const).Bits == 0
		if zero && compare.Op == ir.Ge && compare.Y == ir.Operand(move.Dst) && check.Cond == ir.Operand(compare.Dst) {
			again := *fail
			early := &ir.If{At: count.At, Cond: count.Cond, Then: []ir.Stmt{&again}}
			body = slices.Concat(body[:i], []ir.Stmt{early}, count.Else, body[i+1:])
		}
	}
	return body
}

// A copier copies the statements of one function, or of one inlined call.
type copier struct {
	*inliner
	into   *ir.Func
	blocks map[*ir.Block]*ir.Block
	growth int
	inLoop bool

	// The rest is set for an inlined call.
	outer  *copier // of the function itself
	call   *ir.Call
	callee *ir.Func
	locals []ir.Operand // what stands for each of the callee's, once it is needed
	exit   *ir.Block    // that a return leaves
	span   source.Span  // if valid, replaces every statement's
}

// list copies statements. If last, nothing of an inlined call follows them.
func (c *copier) list(body []ir.Stmt, last bool) (copied []ir.Stmt) {
	for i, s := range body {
		switch s := s.(type) {
		case *ir.If:
			rest := body[i+1:]
			branch := &ir.If{At: c.at(s), Cond: c.operand(s.Cond)}
			if c.call != nil && last && len(s.Else) == 0 && endsInReturn(s.Then) {
				// With the rest as its other branch, an early return needs no jump.
				branch.Then, branch.Else = c.list(s.Then, true), c.list(rest, true)
				return append(copied, branch)
			}
			branch.Then, branch.Else = c.list(s.Then, last && len(rest) == 0), c.list(s.Else, last && len(rest) == 0)
			copied = append(copied, branch)
		case *ir.Block:
			block := &ir.Block{At: c.at(s), Loop: s.Loop}
			c.blocks[s] = block
			outer := c.inLoop
			c.inLoop = outer || s.Loop
			block.Body = c.list(s.Body, last && i == len(body)-1 && !s.Loop)
			c.inLoop = outer
			copied = append(copied, block)
		case *ir.Break:
			return append(copied, &ir.Break{At: c.at(s), Target: c.blocks[s.Target]})
		case *ir.Continue:
			return append(copied, &ir.Continue{At: c.at(s), Target: c.blocks[s.Target]})
		case *ir.Return:
			return append(copied, c.leave(s, last)...)
		case *ir.Fail:
			return append(copied, c.statement(s))
		case *ir.Invoke:
			copied = append(copied, c.devirtualise(c.statement(s).(*ir.Invoke))...)
		case *ir.Call:
			copied = append(copied, c.inlineCall(c.statement(s).(*ir.Call))...)
		default:
			copied = append(copied, c.statement(s))
		}
	}
	return copied
}

func endsInReturn(body []ir.Stmt) bool {
	if len(body) == 0 {
		return false
	}
	_, ok := body[len(body)-1].(*ir.Return)
	return ok
}

func (c *copier) leave(s *ir.Return, last bool) (copied []ir.Stmt) {
	if c.call == nil {
		return []ir.Stmt{&ir.Return{At: s.At, Value: s.Value}}
	}
	if c.call.Dst != nil {
		copied = append(copied, &ir.Move{At: c.call.At, Dst: c.call.Dst, Src: c.operand(s.Value)})
	}
	if !last {
		if c.exit == nil {
			c.exit = &ir.Block{At: c.call.At}
		}
		copied = append(copied, &ir.Break{At: c.call.At, Target: c.exit})
	}
	return copied
}

// devirtualise returns the statements that stand for an Invoke. If only one
// function of the program fits, as with many a sort's comparer, that is a call.
func (c *copier) devirtualise(s *ir.Invoke) []ir.Stmt {
	t := s.F.OperandType()
	targets := c.targets[shapeOf(t.Params, t.Result)]
	if len(targets) != 1 || targets[0].Result != t.Result || !slices.Equal(paramTypes(targets[0])[1:], t.Params) {
		return []ir.Stmt{s}
	}
	null, object := c.into.Temporary(ir.Basic(ir.Bool)), c.into.Temporary(targets[0].Params[0].Type)
	fail := &ir.Fail{At: s.At, Message: &ir.Const{Type: ir.Basic(ir.Text), Text: prim.NullFunction}}
	call := &ir.Call{At: s.At, Dst: s.Dst, Func: targets[0], Args: append([]ir.Operand{object}, s.Args...)}
	return append([]ir.Stmt{
		&ir.Binary{At: s.At, Dst: null, Op: ir.Eq, X: s.F, Y: &ir.Const{Type: t}},
		&ir.If{At: s.At, Cond: null, Then: []ir.Stmt{fail}},
		&ir.Convert{At: s.At, Dst: object, X: s.F},
	}, c.inlineCall(call)...)
}

// inlineCall returns the statements that stand for a call.
func (c *copier) inlineCall(call *ir.Call) (copied []ir.Stmt) {
	if c.call != nil && c.outer.inLoop {
		return c.outer.inlineCall(call)
	} else if c.call != nil {
		return []ir.Stmt{call} // the callee's own calls have had their turn outside a loop
	}
	c.expand(call.Func)
	callee, size := c.bodies[call.Func.ID], c.sizes[call.Func.ID]
	switch {
	case size == 0, c.growth+size > maxGrowth, size > maxCopied && !c.inLoop && c.calls[callee.ID] > 1:
		return []ir.Stmt{call}
	case c.into.Library && !callee.Library: // its failures would be reported at the wrong place
		return []ir.Stmt{call}
	case call.This != nil && !staysPut(*call.This):
		return []ir.Stmt{call}
	}
	c.growth += size
	inner := &copier{
		inliner: c.inliner, into: c.into, blocks: map[*ir.Block]*ir.Block{},
		outer: c, call: call, callee: callee, locals: make([]ir.Operand, len(callee.Locals)),
	}
	if callee.Library && !c.into.Library {
		inner.span = call.Span
	}
	if call.This != nil { // for its test for null, which comes before all that the callee does
		copied = []ir.Stmt{&ir.Load{At: call.At, Dst: c.into.Temporary(call.This.Type()), Place: c.place(*call.This)}}
	}
	copied = append(copied, inner.bindArguments()...)
	body := inner.list(callee.Body, true)
	if inner.exit != nil {
		inner.exit.Body = body
		body = []ir.Stmt{inner.exit}
	}
	return append(copied, body...)
}

// staysPut reports whether a place is the same storage whatever a callee does: it
// lies in a local, or in the object that a local refers to.
func staysPut(p ir.Place) bool {
	if p.Local != nil && p.Local.Type.Kind == ir.Object && !p.Local.ByRef && len(p.Path) > 0 {
		p.Local, p.Path = &ir.Local{Type: p.Local.Type.Select(p.Path[0])}, p.Path[1:]
	}
	return p.Local != nil && p.WithinRoot()
}

// bindArguments lets an argument stand for its parameter where neither changes
// during the call, and otherwise copies it.
func (c *copier) bindArguments() (moves []ir.Stmt) {
	changed, rooted := map[*ir.Local]bool{}, map[*ir.Local]bool{}
	ir.Walk(c.callee.Body, func(s ir.Stmt) {
		changed[ir.Dst(s)], changed[ir.ChangedRoot(s)] = true, true
		if place := ir.PlaceOf(s); place != nil {
			rooted[place.Local] = true
		}
	})
	for i, param := range c.callee.Params[len(c.callee.Params)-len(c.call.Args):] {
		arg := c.call.Args[i]
		aliased := c.call.This != nil && arg == ir.Operand(c.call.This.Local)
		if changed[param] || aliased || rooted[param] && !isLocal(arg) {
			moves = append(moves, &ir.Move{At: c.call.At, Dst: c.local(param), Src: arg})
		} else {
			c.locals[param.ID] = arg
		}
	}
	return moves
}

func (c *copier) at(s ir.Stmt) ir.At {
	if c.span.IsValid() {
		return ir.At{Span: c.span}
	}
	return ir.At{Span: s.Pos()}
}

func (c *copier) operand(operand ir.Operand) ir.Operand {
	local, ok := operand.(*ir.Local)
	if !ok || c.call == nil {
		return operand
	}
	if c.locals[local.ID] == nil {
		c.locals[local.ID] = c.into.Temporary(local.Type)
	}
	return c.locals[local.ID]
}

func (c *copier) local(local *ir.Local) *ir.Local {
	if local == nil {
		return nil
	}
	return c.operand(local).(*ir.Local)
}

func (c *copier) operands(list []ir.Operand) []ir.Operand {
	copied := slices.Clone(list)
	for i, operand := range list {
		copied[i] = c.operand(operand)
	}
	return copied
}

func (c *copier) place(p ir.Place) ir.Place {
	p.Path = slices.Clone(p.Path)
	for i := range p.Path {
		p.Path[i].Index = c.operand(p.Path[i].Index)
	}
	if c.call != nil && p.Local != nil && p.Local.ByRef {
		return ir.Place{Local: c.call.This.Local, Path: slices.Concat(c.call.This.Path, p.Path)}
	}
	p.Local = c.local(p.Local)
	return p
}

// statement copies a statement that holds no others and jumps nowhere.
func (c *copier) statement(s ir.Stmt) ir.Stmt {
	at, dst := c.at(s), c.local(ir.Dst(s))
	switch s := s.(type) {
	case *ir.Move:
		return &ir.Move{At: at, Dst: dst, Src: c.operand(s.Src)}
	case *ir.Load:
		return &ir.Load{At: at, Dst: dst, Place: c.place(s.Place)}
	case *ir.Store:
		return &ir.Store{At: at, Place: c.place(s.Place), Src: c.operand(s.Src)}
	case *ir.Binary:
		return &ir.Binary{At: at, Dst: dst, Op: s.Op, X: c.operand(s.X), Y: c.operand(s.Y), Wrap: s.Wrap}
	case *ir.Unary:
		return &ir.Unary{At: at, Dst: dst, Op: s.Op, X: c.operand(s.X), Wrap: s.Wrap}
	case *ir.Convert:
		return &ir.Convert{At: at, Dst: dst, X: c.operand(s.X)}
	case *ir.Is:
		return &ir.Is{At: at, Dst: dst, X: c.operand(s.X), Type: s.Type}
	case *ir.New:
		return &ir.New{At: at, Dst: dst, Fields: c.operands(s.Fields)}
	case *ir.Seal:
		return &ir.Seal{At: at, X: c.operand(s.X)}
	case *ir.Retain:
		return &ir.Retain{At: at, X: c.operand(s.X)}
	case *ir.Release:
		return &ir.Release{At: at, X: c.operand(s.X)}
	case *ir.Call:
		call := &ir.Call{At: at, Dst: dst, Func: s.Func, Args: c.operands(s.Args)}
		if s.This != nil {
			this := c.place(*s.This)
			call.This = &this
		}
		return call
	case *ir.Invoke:
		return &ir.Invoke{At: at, Dst: dst, F: c.operand(s.F), Args: c.operands(s.Args)}
	case *ir.Builtin:
		return &ir.Builtin{At: at, Dst: dst, Op: s.Op, Args: c.operands(s.Args)}
	case *ir.Label:
		return &ir.Label{At: s.At, X: c.operand(s.X), Name: s.Name}
	}
	fail := s.(*ir.Fail)
	return &ir.Fail{At: at, Message: c.operand(fail.Message), Assertion: fail.Assertion}
}
