package machine

import (
	"math"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// markDropping is held on a channel's cell from ir.Drops to ir.Dropped. Nobody awaits it.
const markDropping = 1 << 30

// observingBuiltin returns the routines that only tell the checker what a run does.
func observingBuiltin(key bytecode.Builtin) func(m *Machine, a []word) {
	switch event := ir.Event(key.Name); {
	case key.Op == ir.StackSize:
		return (*Machine).limitStack
	case key.Op == ir.Hazard:
		return func(m *Machine, _ []word) { m.reach(ir.Shape(key.Name)) }
	case key.Op != ir.Observe && key.Op != ir.Signal:
		return nil
	case event == ir.Drops:
		return func(m *Machine, a []word) { m.hold(a[0], 0, markDropping) }
	case event == ir.Dropped:
		return func(m *Machine, a []word) { m.unhold(a[0], markDropping) }
	case event == ir.Calls:
		return func(m *Machine, a []word) {
			if m.FindHold(a[0], markDropping) != 0 {
				m.reach(ir.LockedDrop)
			}
		}
	}
	return func(m *Machine, a []word) {
		if m.Observer != nil {
			m.Observer(key, a)
		}
	}
}

func (m *Machine) reach(shape ir.Shape) {
	if !m.Trial {
		m.Hazards.Add(bytecode.Hazard{Shape: shape, Span: m.UserSpan()})
	}
}

func (m *Machine) limitStack(a []word) {
	if a[0] == 0 {
		return
	}
	m.Spare = sched.DepthOf(a[0]) - sched.MaxDepth
	for least := m.LeastStack.Load(); least == 0 || a[0] < least; least = m.LeastStack.Load() {
		m.LeastStack.CompareAndSwap(least, a[0])
	}
}

func (m *Machine) reportPass(a []word) word {
	if a[bytecode.AtPassCounter] >= math.MaxInt32 || a[bytecode.AtPassBound] >= math.MaxInt32 {
		m.Limit("a loop's counter may overflow")
	}
	m.Host.Passed(bytecode.Pass{Loop: int(a[bytecode.AtPassLoop]), Kind: bytecode.PassKind(a[bytecode.AtPassKind]), Count: m.PassCount(a)})
	return 0
}

func (m *Machine) PassCount(a []word) word {
	end := a[bytecode.AtPassBound] + mem.Truth(m.Variant.Loops[a[bytecode.AtPassLoop]].Test.Op == ir.Gt)
	return max(end, a[bytecode.AtPassCounter]) - a[bytecode.AtPassCounter]
}
