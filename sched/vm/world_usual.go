package vm

import (
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// A Readiness says what a thread's usual step would do for it.
type Readiness uint8

// The kinds of readiness.
const (
	Blocked  Readiness = iota // it has no step but a spurious wakeup
	Spinning                  // its local code never ends
	Expiring                  // it goes on only because, under AnyClock, its timer can fire at any moment
	Polling                   // it looks at an atomic, a lock or the clock, and changes nothing
	Working
)

// Usual returns the first of the Moves of t, one of Threads, unless t is Blocked.
// It takes no longer for an atomic with a long history.
func (w *World) Usual(t sched.ThreadID) (sched.Step, Readiness) {
	w.focus(t)
	op := w.m.Pending()
	step, polls := sched.Step{Thread: t, Op: op}, false
	switch op {
	case sched.Spin:
		return step, Spinning
	case sched.Load, sched.Now:
		polls = true
	case sched.CompareExchange:
		polls = w.m.AccessOf(w.m.ValueAt(w.m.Target())) == machine.Glance
	case sched.Update:
		in, old := &w.m.Code[w.m.PC], w.m.ValueAt(w.m.Target())
		polls = in.L < bytecode.UpdateAdd && slices.Equal(old, w.m.Stack[w.m.FP+in.C:][:len(old)])
	case sched.TryLock:
		polls = w.m.IsHeld(w.m.Target())
	case sched.NotifyOne:
		condition := w.m.Target()
		if i := slices.IndexFunc(w.records, func(record word) bool { return w.m.Heap[record+mem.ThreadAsleep] == condition }); i >= 0 {
			step.Choice = int32(w.ids[i]) + 1
		}
	default:
		situation := w.wholeSituation()
		if !situation.Enables(op) {
			return step, Blocked
		}
		step.Choice = situation.Choice(op)
		if !w.m.IdleClock() && (op == sched.Sleep || op == sched.Action && w.m.TimedOut || op == sched.Rouse && situation.Asleep) {
			return step, Expiring
		}
	}
	if polls {
		return step, Polling
	}
	return step, Working
}

// ForgetViews drops all that only a stale read could use, and records no more of it until
// an earlier snapshot is restored. The steps that remain are those of sequential consistency, and are faster.
func (w *World) ForgetViews() {
	if w.weak() {
		for i := range w.objects {
			w.objects[i].location = noLocation
		}
		w.memory.Decode([]uint32{0})
		w.locations, w.m.Options.Config.Memory = 0, sched.Sequential
	}
}

// ResetPolls keeps earlier steps from having a say in how long a thread spins before that is noticed, and so in Computed.
func (w *World) ResetPolls() { w.m.ResetPolls() }

// KeepWrites drops all but the latest writes of each atomic, so that no stale read goes further back.
func (w *World) KeepWrites(count int) { w.memory.Keep(count) }

// Words returns the size of the world's data, as the latest Fingerprint or Snapshot copied it.
func (w *World) Words() int { return min(len(w.m.Heap), len(w.m.Copier.Out)) }

// Words returns the size of s.
func (s *Snapshot) Words() int { return len(s.heap) + len(s.exact) }

// HistoryWords returns how much of that is old writes and views.
func (s *Snapshot) HistoryWords() int { return len(s.exact) }

// Stamp returns a cheap hash of where t, one of Threads, has paused, and of the numbers on its stack.
// Equal states nearly always have equal stamps.
func (w *World) Stamp(t sched.ThreadID) uint64 {
	const deepest = 16 // frames, or a recursion with a step at each level would be quadratic
	if w.focus(t); w.m.Status() != mem.StatusRunning {
		return 1
	}
	numbers, frames := append(w.numbers[:0], word(w.m.Depth)), 0
	for pc, fp := range w.m.Frames {
		numbers = append(numbers, word(pc))
		for _, r := range w.m.LiveIn(pc, fp).Scalars {
			numbers = append(numbers, w.m.Stack[fp+r])
		}
		if frames++; frames == deepest {
			break
		}
	}
	w.numbers = numbers
	return machine.HashWords(numbers).Lo
}
