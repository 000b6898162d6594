package machine

import (
	"slices"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
	"pepcheck/sched/vm/opaque"
)

// This file executes the instructions that have an opaque operand. Whatever it does not know
// to have the same effect for all the real values refutes.

// A handling is what has become of such an instruction.
type handling uint8

const (
	refuses  handling = iota // it would depend on its opaque operands
	refused                  // the table has been told which of them
	executed                 // its result is in place
	ordinary                 // it only moves them, and can run as it is
)

// guarded executes the instruction after the OpGuards at the pc.
func (m *Machine) guarded(r []word) {
	for m.Code[m.PC].Op == bytecode.OpGuard {
		m.PC++
	}
	pc := m.PC
	switch m.handle(&m.Program.Code[pc], r) {
	case refuses:
		for _, u := range m.Reads[m.Flows[pc].From:m.Flows[pc].To] {
			m.Variant.Opaque.Refute(r[u.Register])
		}
		m.abandon()
	case refused:
		m.abandon()
	case executed:
		m.PC++
	}
}

// abandon ends a step that has refuted a source. A trial cannot be abandoned, so there the thread fails.
func (m *Machine) abandon() {
	const reason = "the program depends on a value that was left out"
	if m.Probe == 0 && !m.Trial {
		m.Limit(reason)
	}
	m.panicWith(reason)
}

func give(to *word, result word, ok bool) handling {
	if !ok {
		return refused
	}
	*to = result
	return executed
}

func (m *Machine) handle(in *bytecode.Instr, r []word) handling {
	t := m.Variant.Opaque
	switch in.Op {
	case bytecode.OpAddIntImm:
		result, ok := m.calculate(ir.Operator(in.K), ir.Kind(in.L), in.M != 0, r[in.B], word(in.C))
		return give(&r[in.A], result, ok)
	case bytecode.OpAddInt, bytecode.OpSubInt, bytecode.OpAddLong, bytecode.OpSubLong, bytecode.OpAddUlong, bytecode.OpSubUlong,
		bytecode.OpShift, bytecode.OpArithmetic, bytecode.OpAnd, bytecode.OpOr, bytecode.OpXor:
		result, ok := m.calculate(ir.Operator(in.K), ir.Kind(in.L), in.M != 0, r[in.B], r[in.C])
		return give(&r[in.A], result, ok)
	case bytecode.OpConvert:
		result, ok := t.Convert(ir.Kind(in.K), ir.Kind(in.L), r[in.B])
		return give(&r[in.A], result, ok)
	case bytecode.OpFail:
		if m.Source.ExpectedPanic == nil && m.Options.Config.Faults == 0 { // which look at the message
			return ordinary
		}
	case bytecode.OpBuiltin:
		return m.handleBuiltin(m.Builtins[in.C], r[in.B:], &r[in.A])
	case bytecode.OpKernel:
		switch op := in.KernelOp(); {
		case op == sched.Spawn: // the name is only for reports
			return ordinary
		case op <= sched.Update && opaque.Is(r[in.B]):
			return m.handleAtomic(in, r)
		}
	default:
		// A lookahead must see each comparison that a stall can change.
		if isComparison(in) && !m.ReadsClock {
			return m.handleComparison(in, r)
		}
	}
	return refuses
}

func (m *Machine) calculate(op ir.Operator, kind ir.Kind, wraps bool, x, y word) (word, bool) {
	result, ok := m.Variant.Opaque.Arithmetic(op, kind, wraps, x, y)
	if ok && (result == x || result == y) && m.Variant.Opaque.IsSum(result) {
		if m.Additions++; m.Variant.Opaque.MostCounted > 0 && !m.Variant.Opaque.Rehearses {
			m.Host.Passed(bytecode.Pass{Kind: bytecode.Add})
		}
		m.Variant.Opaque.SourceOf(result).Pays.Store(true)
	}
	return result, ok
}

func (m *Machine) handleComparison(in *bytecode.Instr, r []word) handling {
	op, kind, negated, y := ir.Eq, ir.I64, false, word(0)
	if in.Op != bytecode.OpJumpIf && in.Op != bytecode.OpJumpUnless {
		y = r[in.C]
	}
	switch in.Op {
	case bytecode.OpEq, bytecode.OpJumpEq, bytecode.OpJumpUnless:
	case bytecode.OpNe, bytecode.OpJumpNe, bytecode.OpJumpIf:
		negated = true
	case bytecode.OpLt, bytecode.OpJumpLt:
		op = ir.Lt
	case bytecode.OpLe, bytecode.OpJumpLe:
		op = ir.Le
	case bytecode.OpLtUnsigned, bytecode.OpJumpLtU:
		op, kind = ir.Lt, ir.U64
	case bytecode.OpLeUnsigned, bytecode.OpJumpLeU:
		op, kind = ir.Le, ir.U64
	default:
		return refuses
	}
	holds, ok := m.Variant.Opaque.Compare(op, kind, op != ir.Eq && m.searchesMap(), r[in.B], y)
	switch holds = holds != negated; {
	case !ok:
		return refused
	case in.Op < bytecode.OpJumpEq:
		r[in.A] = mem.Truth(holds)
	case holds:
		m.PC = in.A - 1
	}
	return executed
}

// searchesMap reports whether the comparison at the pc is of keys, in a sorted map whose order the program cannot see.
func (m *Machine) searchesMap() bool {
	within, call := m.Sites[m.PC].Within, m.Sites[m.UserPC()].Call
	if m.Own.Words.Serial == 0 || call == nil || !within.Library || !strings.HasPrefix(within.Name, "_order<") {
		return false
	}
	key, sorted := opaque.SortedBy(call.Name)
	return sorted && !m.Variant.Opaque.Ordered[key]
}

func (m *Machine) handleBuiltin(key bytecode.Builtin, a []word, result *word) handling {
	t := m.Variant.Opaque
	switch key.Op {
	case ir.TextConcat, ir.TextAppend, ir.TextSlice, ir.TextOfLong, ir.TextOfUlong, ir.TextOfFloat, ir.TextSize, ir.TextLength, ir.Math:
		// None can fail, once the library has checked the operands. Any word will do for any text, size or float.
		reads := m.Reads[m.Flows[m.PC].From:m.Flows[m.PC].To]
		*result = t.Any(t.SourceOf(a[slices.IndexFunc(a[:len(reads)], opaque.Is)]), ir.Text)
		return executed
	case bytecode.LabelIntrinsic:
		t.Label(a[0], m.Labels[key.Detail].Name)
		return executed
	case ir.FiberNew:
		return ordinary
	case ir.TimerNew:
		if !m.IdleClock() && !m.ReadsClock {
			return ordinary
		}
	}
	return refuses
}

// handleAtomic does a load, store or update of an atomic that has been left out.
func (m *Machine) handleAtomic(in *bytecode.Instr, r []word) handling {
	t, atomic, op := m.Variant.Opaque, r[in.B], in.KernelOp()
	s, result := t.SourceOf(atomic), atomic
	ok := true
	switch adds := op == sched.Update && in.L == bytecode.UpdateAdd; {
	case op == sched.Load:
	case s.Level == opaque.Vague:
	case s.Level == opaque.Named && adds:
		var serial word
		if serial, ok = m.serial(); ok {
			result, ok = t.Draw(atomic, r[in.C], serial)
		}
	case s.Level == opaque.Summed && (adds || op == sched.Update && in.L == bytecode.UpdateSub):
		operator := ir.Sub
		if adds {
			operator = ir.Add
		}
		if sum, fits := m.calculate(operator, s.Number, false, atomic, r[in.C]); !fits || sum != atomic {
			t.Refute(atomic)
			ok = false
		}
	case s.Level == opaque.Summed && (op == sched.Store || in.L <= bytecode.UpdateReplace):
		_, ok = t.Sum(s, s.Number, r[in.C])
	default:
		t.Refute(atomic)
		ok = false
	}
	if op != sched.Load && !s.Pays.Load() {
		s.Pays.Store(true)
	}
	if ok && m.Flows[m.PC].Assigns == 0 {
		return executed
	}
	return give(&r[in.A], result, ok)
}
