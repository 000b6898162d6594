package machine

import (
	"pepcheck/internal/ir"
	"pepcheck/sched/vm/mem"
)

// A LooseHost is a Host that can also run the loose build of the library.
type LooseHost interface {
	// Acts tells how the action under way commutes.
	Acts(ir.Manner)
	// Pick returns a number below n.
	Pick(n int) int
}

func (m *Machine) looseHost() LooseHost {
	host, ok := m.Host.(LooseHost)
	if !ok {
		m.Limit("only a search can run the loose build")
	}
	return host
}

func looseBuiltin(op ir.Intrinsic) builtinFunc {
	switch op {
	case ir.Acts:
		return func(m *Machine, a []word) word { m.looseHost().Acts(ir.Manner(a[0])); return 0 }
	case ir.Pick:
		return func(m *Machine, a []word) word { return word(m.looseHost().Pick(int(a[0]))) }
	case ir.CanFire:
		return func(m *Machine, a []word) word { return mem.Truth(m.canFire(a[0])) }
	case ir.OrderOf:
		return func(m *Machine, a []word) word { return word(m.Variant.Loose.Orders[m.LabelOf(m.Object(a[0]))]) }
	case ir.ReadsLines:
		return func(m *Machine, _ []word) word { return mem.Truth(!m.Variant.Loose.ReadsAhead) }
	case ir.Digest:
		return func(m *Machine, a []word) word {
			c := &m.Copier
			c.Begin(ToSave)
			c.Forward(a[0], 0)
			c.Scan()
			return HashWords(c.Out).Lo
		}
	}
	return nil
}
