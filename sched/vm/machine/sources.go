package machine

import (
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
	"pepcheck/sched/vm/opaque"
)

// This file gives a variant its opaque values, and keeps its time; see package opaque.

// fromSource returns a builtin whose first operand is a source. If that is exact, it gives what exact does.
func fromSource(exact builtinFunc, run func(m *Machine, s *opaque.Source, a []word) word) builtinFunc {
	return func(m *Machine, a []word) word {
		if s := m.Variant.Opaque.Sources()[a[0]]; s.Level != opaque.Exact {
			return run(m, s, a[1:])
		}
		return exact(m, a[1:])
	}
}

func declines(*Machine, []word) word      { return 0 }
func unchanged(_ *Machine, a []word) word { return a[1] }

// must returns a result, unless it has refuted a source.
func (m *Machine) must(result word, ok bool) word {
	if !ok {
		m.abandon()
	}
	return result
}

func opaqueBuiltin(op ir.Intrinsic) builtinFunc {
	switch op {
	case opaque.CaptureOp:
		return fromSource(unchanged, func(m *Machine, s *opaque.Source, a []word) word {
			return m.Variant.Opaque.Capture(s, ir.Kind(a[0]), a[1])
		})
	case opaque.CountOp:
		return fromSource(declines, func(m *Machine, s *opaque.Source, a []word) word { return m.Variant.Opaque.Below(s, ir.Kind(a[0])) })
	case opaque.SumOp:
		return fromSource(unchanged, func(m *Machine, s *opaque.Source, a []word) word {
			return m.must(m.Variant.Opaque.Sum(s, ir.Kind(a[0]), a[1]))
		})
	case opaque.AnyOp:
		return fromSource(declines, func(m *Machine, s *opaque.Source, a []word) word { return m.Variant.Opaque.Any(s, ir.Kind(a[0])) })
	case opaque.PlainOp:
		return declines
	case opaque.FormatOp:
		return (*Machine).formatOpaquely
	case opaque.EitherOp:
		return func(m *Machine, a []word) word {
			if !opaque.Is(a[1]) && !opaque.Is(a[2]) {
				return 0
			}
			return m.Variant.Opaque.Either(ir.Kind(a[0]), a[1], a[2])
		}
	case opaque.AtomicOp:
		return (*Machine).opaqueAtomic
	case opaque.LoggedOp:
		return (*Machine).loadOpaquely
	case opaque.ReadOp:
		return fromSource(declines, func(m *Machine, s *opaque.Source, a []word) word { return m.readOpaquely(s, a[0]) })
	case opaque.ElapsedOp:
		return (*Machine).elapsed
	case opaque.SinceOp:
		return func(m *Machine, a []word) word {
			if !opaque.Is(a[0]) || !opaque.Is(a[1]) {
				return 0
			}
			return m.must(m.Variant.Opaque.Since(a[0], a[1]))
		}
	case opaque.FiringOp:
		return func(m *Machine, a []word) word { return a[0] * mem.Truth(a[0] != 0 && !m.neverFires(a[0])) }
	case opaque.EnterOp:
		return func(m *Machine, a []word) word {
			m.checkOutside()
			m.Variant.Opaque.Sources()[a[0]].Pays.Store(true)
			m.Heap[m.Thread+m.Own.Words.Inside] = 1 + a[0]
			return 0
		}
	case opaque.LeaveOp:
		return func(m *Machine, _ []word) word { m.Heap[m.Thread+m.Own.Words.Inside] = 0; return 0 }
	case opaque.OutsideOp:
		return func(m *Machine, _ []word) word { m.checkOutside(); return 0 }
	}
	return nil
}

// formatDepth is more calls than the library needs to make a text of a number.
const formatDepth = 16

func (m *Machine) formatOpaquely(a []word) word {
	t := m.Variant.Opaque
	var text word
	switch {
	case opaque.Is(a[1]):
		text = t.Any(t.SourceOf(a[1]), ir.Text)
	case a[0] != opaque.None && t.Sources()[a[0]].Level != opaque.Exact:
		text = t.Any(t.Sources()[a[0]], ir.Text)
	}
	if text != 0 && m.Depth+formatDepth >= sched.MaxDepth+m.Spare { // the real call may overflow the stack
		t.Refute(text)
		m.abandon()
	}
	return text
}

// sourceHere returns the source for the place in the user's code that is running, and the calls that led to it.
func (m *Machine) sourceHere(kind opaque.Kind, number ir.Kind) *opaque.Source {
	key, found, at := opaque.Key{Kind: kind, Number: number}, 0, m.UserSpan()
	for pc := range m.Frames {
		if span := m.Sites[pc].Span; span.IsValid() {
			if f := m.Sites[m.UserPC()].Function.Source; found == 1 && f.Result != nil && len(f.Result.Fields) == 1 {
				at = span // which says more than the constructor of a wrapper
			}
			if key.Places[found], found = opaque.PlaceOf(span), found+1; found == len(key.Places) {
				break
			}
		}
	}
	return m.Variant.Opaque.Source(key, at)
}

// opaqueAtomic leaves out an atomic that the user's own code makes. Its word is that of its values.
func (m *Machine) opaqueAtomic(a []word) word {
	t, kind := m.Variant.Opaque, ir.Kind(a[0])
	if m.Sites[m.UserPC()].Call == m.Sites[m.PC].Within {
		switch s := m.sourceHere(opaque.Atomic, kind); s.Level {
		case opaque.Vague:
			return t.Any(s, kind)
		case opaque.Summed:
			return m.must(t.Sum(s, kind, a[1]))
		case opaque.Named:
			serial := m.must(m.serial())
			return m.must(t.Namer(s, kind, a[1], serial))
		}
	}
	t.Refute(a[1])
	return m.must(0, !opaque.Is(a[1]))
}

// loadOpaquely leaves out the load of an atomic that is kept, if a call that is nearly at hand is logged.
func (m *Machine) loadOpaquely(a []word) word {
	const mostCalls = 3
	t, calls := m.Variant.Opaque, 0
	if a[1] == 0 || opaque.Is(a[1]) {
		return 0
	}
	for pc := range m.Frames {
		s := t.Known(opaque.Key{Kind: opaque.Logged, Places: [3]opaque.Place{opaque.PlaceOf(m.Sites[pc].Span)}})
		if s != nil && s.Level != opaque.Exact {
			s.Pays.Store(true)
			return t.Any(s, ir.Kind(a[0]))
		}
		if calls++; calls > mostCalls {
			break
		}
	}
	return 0
}

// A thread's serial word has this bit if the thread has no seed.
const unseeded word = 1 << 63

// serial returns a number that no other call in the run does, and that does not depend on the schedule.
func (m *Machine) serial() (word, bool) {
	last := &m.Heap[m.Thread+m.Own.Words.Serial]
	if *last&unseeded != 0 {
		m.Variant.Opaque.RefuteSource(m.Variant.Opaque.Sources()[*last&^unseeded])
		return 0, false
	}
	*last = HashWords([]word{*last}).Lo &^ unseeded
	return HashWords([]word{*last, 1}).Lo &^ unseeded, true
}

// inherit gives a new thread the words that a variant adds to it. The parent, if any, is running.
func (m *Machine) inherit(child, body word) {
	if at := m.Own.Words.Epoch; at != 0 {
		left := longestTimer * Millisecond
		if body != 0 {
			left -= m.sinceStart()
		}
		epoch := m.Allocate(m.Own.Timer)
		m.Heap[epoch+mem.TimerLeft], m.Heap[child+at] = left, epoch
	}
	if at := m.Own.Words.Serial; at != 0 && body != 0 {
		spawn := m.sourceHere(opaque.Spawn, ir.Void)
		if m.Heap[child+at] = unseeded | spawn.ID; m.Variant.Opaque.Seeds(spawn, m.numbersIn(body)) {
			m.Heap[child+at] = m.must(m.serial())
		}
	}
}

// numbersIn hashes the numbers and texts in the first few objects that a thread's body reaches.
func (m *Machine) numbersIn(body word) (sum word) {
	const objects = 8
	for work, i := []word{body}, 0; i < min(len(work), objects); i++ {
		if ref := work[i]; mem.InHeap(ref) && m.LayoutAt(ref).Shape == bytecode.ShapeObject {
			words := append([]word(nil), m.Heap[ref:][:mem.SizeOf(m.Heap[ref])]...)
			for _, offset := range m.LayoutAt(ref).Refs {
				work, words[offset] = append(work, words[offset]), 0
			}
			mix(&sum, HashWords(words[1:]).Lo)
		} else {
			for _, b := range m.Text(ref) {
				mix(&sum, word(b))
			}
		}
	}
	return sum
}

// checkOutside refutes the lock that the running thread would hold, if there is one.
func (m *Machine) checkOutside() {
	if inside := m.Heap[m.Thread+m.Own.Words.Inside]; inside != 0 {
		m.Variant.Opaque.RefuteSource(m.Variant.Opaque.Sources()[inside-1])
		m.abandon()
	}
}

// sinceStart returns the nanoseconds that have passed under opaque.Punctual.
func (m *Machine) sinceStart() word {
	return longestTimer*Millisecond - m.timer(m.Heap[m.Thread+m.Own.Words.Epoch])[mem.TimerLeft]
}

func (m *Machine) readOpaquely(s *opaque.Source, origin word) word {
	var now word
	if s.Level == opaque.Timed {
		now = m.sinceStart()
	}
	return m.Variant.Opaque.Read(s, origin, now)
}

// elapsed reads the clock as the source of its Instant did.
func (m *Machine) elapsed(a []word) word {
	t := m.Variant.Opaque
	s := t.Sources()[a[0]]
	if opaque.Is(a[1]) && t.SourceOf(a[1]).Kind == opaque.Reading {
		s = t.SourceOf(a[1])
	} else if t.Time == opaque.Mixed {
		return 0
	}
	return m.must(t.Since(m.readOpaquely(s, Origin), a[1]))
}

func (m *Machine) hasHorizon() bool {
	return m.Variant.Opaque != nil && m.Variant.Opaque.Time == opaque.Horizon
}

// timerWithinHorizon starts a timer, and tells the host by how much that can make the run longer.
func (m *Machine) timerWithinHorizon(milliseconds word) word {
	fires, longer := m.Variant.Opaque.Timer(milliseconds)
	if longer > 0 || m.Trial { // or a retry loop could back off for any time unseen
		m.Host.Passed(bytecode.Pass{Kind: bytecode.Wait, Count: longer})
	}
	timer := m.Allocate(m.Own.Timer)
	if m.Heap[timer+mem.TimerLeft] = 1; !fires {
		m.Heap[timer+mem.TimerLeft] = opaque.NeverFires
	}
	return timer
}

func (m *Machine) neverFires(timer word) bool {
	return m.hasHorizon() && m.Object(timer)[mem.TimerLeft] == opaque.NeverFires
}

// passEpoch tells the table of a Tick, which has moved a thread in a heap or image on.
func (m *Machine) passEpoch(heap []word, choice int32) {
	m.EachObject(heap, func(at int, l *bytecode.Layout) {
		if l.Shape == bytecode.ShapeThread && heap[word(at)+m.Own.Words.Epoch] != 0 {
			m.Variant.Opaque.Tick(heap[heap[word(at)+m.Own.Words.Epoch]+mem.TimerLeft], choice != 0)
		}
	})
}

// EachKeptOpaque visits the opaque words in the objects of a heap, but for stacks.
func (m *Machine) EachKeptOpaque(heap []word, visit func(word)) {
	m.EachObject(heap, func(at int, l *bytecode.Layout) {
		for _, w := range heap[at:][:mem.SizeOf(heap[at])] {
			if l.Shape != bytecode.ShapeStack && opaque.Is(w) {
				visit(w)
			}
		}
	})
}
