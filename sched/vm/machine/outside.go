package machine

import (
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/prim"
	"pepcheck/sched/rt/given"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// outsideBuiltin answers the intrinsics about the process, files and sockets. The
// machine has no code that could write a file or open a socket: since the run is
// Simulated, the library keeps those in memory.
func outsideBuiltin(op ir.Intrinsic) builtinFunc {
	switch op {
	case ir.Simulated:
		return func(*Machine, []word) word { return mem.Truth(true) }
	case ir.Environment:
		return func(m *Machine, a []word) word {
			prefix := string(m.Text(a[0]))
			m.Disk.Reads.Environment(prefix)
			return m.freshText(given.Environment(m.Options.Config.Env, prefix))
		}
	case ir.FaultLimit:
		return func(m *Machine, a []word) word { return word(m.Options.Config.FaultLimit(sched.Faults(a[0]))) }
	case ir.ProcessID:
		return func(*Machine, []word) word { return given.ProcessID }
	case ir.Unmodelled:
		return func(m *Machine, a []word) word {
			m.Limit(string(m.Text(a[0])))
			return 0
		}
	case ir.GivenInput:
		return func(m *Machine, a []word) word {
			part := given.Input(m.Options.Config.Stdin, a[0], a[1])
			m.Disk.Reads.Input(a[0] + min(a[1], uint64(len(part))+1)) // one more for having seen the end
			return m.newText(part, 0)
		}
	case ir.GivenPath:
		return func(m *Machine, a []word) word { return m.freshText(prim.Text(m.Disk.Path(string(m.Text(a[0]))))) }
	case ir.GivenKind:
		return func(m *Machine, a []word) word { return word(m.Disk.Kind(string(m.Text(a[0])))) }
	case ir.GivenFile:
		return func(m *Machine, a []word) word {
			contents, err := m.Disk.File(string(m.Text(a[0])))
			if err != nil {
				m.Limit(err.Error())
			}
			return m.newText(contents, 0)
		}
	}
	return nil
}

// Answers reports whether the machine gives an intrinsic's result by itself: it is no step,
// at which a search could try each result, and no real I/O, which the library never reaches.
func Answers(op ir.Intrinsic) bool {
	return !bytecode.IsStep(op) && (!op.IsOutside() || outsideBuiltin(op) != nil)
}
