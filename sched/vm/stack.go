package vm

import (
	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// stackSize compiles ir.StackSize.
func (c *compiler) stackSize(s *ir.Builtin) {
	c.callback(s.Args, func(m *machine, a []word) {
		if a[0] == 0 {
			return
		}
		m.spare = sched.DepthOf(a[0]) - sched.MaxDepth
		for least := m.smallestStack.Load(); least == 0 || a[0] < least; least = m.smallestStack.Load() {
			m.smallestStack.CompareAndSwap(least, a[0])
		}
	})
}

// SmallestStack returns the fewest bytes of stack that any run has asked for, or 0.
func (p *Program) SmallestStack() uint64 { return p.smallestStack.Load() }
