package bytecode

import (
	"sync"
	"sync/atomic"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// Coverage records what has run of the user's code, in any machine of the programs
// compiled with it. A search looks a little way ahead of what happens, so it can only
// err towards "has run".
//
// One OpCover stands for a stretch: the statements of one line that follow each other
// without a branch. It has no registers, so it is no part of any state.
type Coverage struct {
	Counts bool // record Times in place of Ran, for one machine at a time

	mu        sync.Mutex
	stretches map[stretchStart]*Stretch
}

// A stretchStart is a statement, or the entry of a function.
type stretchStart struct {
	statement ir.Stmt
	function  *ir.Func
}

// A Stretch is some code that runs if the start of it does.
type Stretch struct {
	Ran   atomic.Bool
	Times int
	Entry bool          // it is the entry of the function at Spans[0]
	Spans []source.Span // of its statements
}

// A place tells a stretch from nearly all others, in any build of its source.
type place struct {
	entry bool
	first source.Span
}

func (s *Stretch) place() place { return place{s.Entry, s.Spans[0]} }

// covers reports whether code at span, in the current scope, is to be recorded.
func (c *compiler) covers(span source.Span) bool {
	return c.Variant.Coverage != nil && !c.scope.source.Library && span.IsValid() && !span.File.Library
}

// coverEntry records that the function of the current scope is called.
func (c *compiler) coverEntry() {
	if f := c.scope.source; c.covers(f.Span) {
		c.cover(stretchStart{function: f}, []source.Span{f.Span})
	}
}

// coverStretch records that the first statements of a body are reached, and returns how many.
func (c *compiler) coverStretch(body []ir.Stmt) int {
	first := body[0].Pos()
	if !c.covers(first) {
		return 1
	}
	var spans []source.Span
	line := first.Position().Line
	for _, s := range body {
		if span := s.Pos(); span.File != first.File || span.Position().Line != line {
			break
		}
		if spans = append(spans, s.Pos()); branches(s) {
			break
		}
	}
	c.cover(stretchStart{statement: body[0]}, spans)
	return len(spans)
}

// branches reports whether the statement after s may be passed over.
func branches(s ir.Stmt) bool {
	switch s.(type) {
	case *ir.If, *ir.Block, *ir.Break, *ir.Continue, *ir.Return, *ir.Fail:
		return true
	}
	return false
}

func (c *compiler) cover(start stretchStart, spans []source.Span) {
	coverage := c.Variant.Coverage
	coverage.mu.Lock()
	defer coverage.mu.Unlock()
	if coverage.stretches == nil {
		coverage.stretches = map[stretchStart]*Stretch{}
	}
	if coverage.stretches[start] == nil {
		coverage.stretches[start] = &Stretch{Entry: start.function != nil, Spans: spans}
	}
	c.emit(Instr{Op: OpCover, C: int32(len(c.Stretches))}, 0)
	c.Stretches = append(c.Stretches, coverage.stretches[start])
}

// PastCover returns the first instruction from pc on that is the program's own. Code
// that matches sequences of instructions needs it, to do the same with coverage as without.
func (p *Program) PastCover(pc int32) int32 {
	for p.Code[pc].Op == OpCover {
		pc++
	}
	return pc
}

// Include takes what has run in another compilation of the same program as having run.
func (c *Coverage) Include(other *Coverage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	foreign := map[place]bool{} // another build has statements of its own
	for start, stretch := range other.stretches {
		if !stretch.Ran.Load() {
			continue
		} else if own := c.stretches[start]; own != nil {
			own.Ran.Store(true)
		} else {
			foreign[stretch.place()] = true
		}
	}
	for _, own := range c.stretches {
		if foreign[own.place()] {
			own.Ran.Store(true)
		}
	}
}

// All yields each stretch, in no order.
func (c *Coverage) All(yield func(*Stretch) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, stretch := range c.stretches {
		if !yield(stretch) {
			return
		}
	}
}
