package machine

import (
	"math"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/prim"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
)

// A routine is an intrinsic that is not a step. It must not move the stack.
type routine struct {
	run     func(m *Machine, args []word) word
	changes bool // it changes objects that were there before
}

type builtinFunc = func(m *Machine, a []word) word

func routineFor(key bytecode.Builtin) routine {
	switch key.Op {
	case ir.Math:
		f := prim.Math(key.Name)
		return routine{run: func(_ *Machine, a []word) word {
			return math.Float64bits(f(math.Float64frombits(a[0]), math.Float64frombits(a[1]), math.Float64frombits(a[2])))
		}}
	case ir.Note:
		return routine{run: func(m *Machine, a []word) word {
			if m.Noting != nil && m.Probe == 0 {
				m.Noting(m.Noted[key.Detail], a)
			}
			return 0
		}}
	case bytecode.LabelIntrinsic:
		return routine{changes: true, run: func(m *Machine, a []word) word {
			if mem.InHeap(a[0]) && m.LayoutAt(a[0]) == m.Own.Fiber {
				m.nameFiber(a[0], m.Labels[key.Detail].Name)
			} else if mem.InHeap(a[0]) && m.Heap[a[0]+mem.Identity]&mem.LowHalf == 0 {
				m.Heap[a[0]+mem.Identity] |= word(key.Detail)
			}
			return 0
		}}
	}
	for _, group := range []func(ir.Intrinsic) builtinFunc{textBuiltin, readingBuiltin, outsideBuiltin, looseBuiltin} {
		if run := group(key.Op); run != nil {
			return routine{run: run}
		}
	}
	if run := changingBuiltin(key.Op); run != nil {
		return routine{run: run, changes: true}
	}
	if run := observingBuiltin(key); run != nil { // which a trial of an action must not get to
		return routine{changes: true, run: func(m *Machine, a []word) word { run(m, a); return 0 }}
	}
	if key.Op.IsOutside() {
		return routine{run: func(*Machine, []word) word { panic("vm: the library reached real I/O, in " + string(key.Op)) }}
	}
	panic("vm: unknown intrinsic " + string(key.Op))
}

func (m *Machine) freshText(text []byte) word { return m.newText(text, len(text)) }

// scanned returns a text, all of which is about to be read.
func (m *Machine) scanned(t word) []byte {
	text := m.Text(t)
	m.charge(len(text))
	return text
}

// compared returns two texts that are about to be compared.
func (m *Machine) compared(a []word) (x, y []byte) {
	x, y = m.Text(a[0]), m.Text(a[1])
	m.charge(min(len(x), len(y)))
	return x, y
}

func textBuiltin(op ir.Intrinsic) builtinFunc {
	switch op {
	case ir.TextSize:
		return func(m *Machine, a []word) word { return word(m.textSize(a[0])) }
	case ir.TextByte:
		return func(m *Machine, a []word) word { return word(m.Text(a[0])[a[1]]) }
	case ir.TextSlice:
		return func(m *Machine, a []word) word { return m.newText(prim.TextSlice(m.Text(a[0]), a[1], a[2]), 0) }
	case ir.TextConcat:
		return func(m *Machine, a []word) word { return m.freshText(prim.TextConcat(m.Text(a[0]), m.Text(a[1]))) }
	case ir.TextAppend:
		return func(m *Machine, a []word) word {
			start, end := m.Text(a[0]), m.Text(a[1])
			text := prim.TextAppend(start, end)
			if cap(text) == cap(start) {
				return m.newText(text, 0)
			}
			return m.freshText(text)
		}
	case ir.TextEqual:
		return func(m *Machine, a []word) word { return mem.Truth(prim.TextEqual(m.compared(a))) }
	case ir.TextCompare:
		return func(m *Machine, a []word) word { return word(prim.TextCompare(m.compared(a))) }
	case ir.TextFind:
		return func(m *Machine, a []word) word {
			text := m.Text(a[0])
			at := word(prim.TextFind(text, m.Text(a[1]), a[2]))
			m.charge(max(0, int(min(at, word(len(text)))-min(a[2], word(len(text))))))
			return at
		}
	case ir.TextFindLast:
		return func(m *Machine, a []word) word { return word(prim.TextFindLast(m.scanned(a[0]), m.Text(a[1]))) }
	case ir.TextHash:
		return func(m *Machine, a []word) word { return prim.TextHash(m.scanned(a[0])) }
	case ir.TextIsUTF8:
		return func(m *Machine, a []word) word { return mem.Truth(prim.TextIsUTF8(m.scanned(a[0]))) }
	case ir.TextLength:
		return func(m *Machine, a []word) word { return prim.TextLength(m.scanned(a[0])) }
	case ir.TextOfBytes:
		return func(m *Machine, a []word) word {
			text := make([]byte, a[2]-a[1])
			for i, b := range m.elements(a[0], a[1], a[2]-a[1]) {
				text[i] = byte(b)
			}
			return m.freshText(text)
		}
	case ir.TextOfLong:
		return func(m *Machine, a []word) word { return m.freshText(prim.TextOfLong(int64(a[0]))) }
	case ir.TextOfUlong:
		return func(m *Machine, a []word) word { return m.freshText(prim.TextOfUlong(a[0], int32(a[1]))) }
	case ir.TextOfFloat:
		return func(m *Machine, a []word) word {
			return m.freshText(prim.TextOfFloat(math.Float64frombits(a[0]), int32(a[1]), int32(a[2])))
		}
	case ir.ParseFloat:
		return func(m *Machine, a []word) word { return math.Float64bits(prim.ParseFloat(m.Text(a[0]), int32(a[1]))) }
	}
	return nil
}

func readingBuiltin(op ir.Intrinsic) builtinFunc {
	switch op {
	case ir.FloatBits, ir.FloatOfBits:
		return func(_ *Machine, a []word) word { return a[0] }
	case ir.LeadingZeros:
		return func(_ *Machine, a []word) word { return word(prim.LeadingZeros(a[0])) }
	case ir.CountOnes:
		return func(_ *Machine, a []word) word { return word(prim.CountOnes(a[0])) }
	case ir.IdentityHash, ir.Entropy:
		return func(*Machine, []word) word { return 0 }
	case ir.Draws:
		return func(m *Machine, _ []word) word { return mem.Truth(!m.Options.Config.FixedDraws) }
	case ir.Restless:
		return func(m *Machine, _ []word) word { return mem.Truth(!m.Options.Config.NoSpurious) }
	case ir.Unique:
		return func(m *Machine, _ []word) word { return m.unique() }
	case ir.RefCount:
		return (*Machine).refCount
	case ir.CopyFind:
		return func(m *Machine, a []word) word { return m.copyIndex()[a[0]] }
	case ir.LockHeld:
		return func(m *Machine, a []word) word { return mem.Truth(m.FindHold(a[0], mem.MarkLock) != 0) }
	case ir.LockValue:
		return func(m *Machine, a []word) word { return m.Heap[m.Heap[m.FindHold(a[0], mem.MarkLock)]+mem.LinkValue] }
	case ir.Marked:
		return func(m *Machine, a []word) word { return mem.Truth(m.FindHold(a[0], a[1]) != 0) }
	case ir.IsCaller:
		return func(m *Machine, a []word) word { return mem.Truth(m.Host.Runs(a[0])) }
	case ir.Peek:
		return func(m *Machine, a []word) word { return m.Object(a[0])[mem.OwnedValue] }
	case ir.TimerNew:
		return func(m *Machine, a []word) word { return m.newTimer(a[0]) }
	case ir.TimerFired:
		return func(m *Machine, a []word) word { return mem.Truth(m.timer(a[0])[mem.TimerLeft] == 0) }
	case ir.TimerBefore:
		return func(m *Machine, a []word) word { return mem.Truth(m.dueAt(a[0]) < m.dueAt(a[1])) }
	case ir.AnyClock:
		return func(m *Machine, _ []word) word { return mem.Truth(!m.IdleClock()) }
	case ir.CPUs:
		return func(m *Machine, _ []word) word { return word(m.Options.Config.CPUs) }
	case ir.ArgumentSize:
		return func(m *Machine, _ []word) word { return word(len(m.Options.Config.Args)) }
	case ir.Argument:
		return func(m *Machine, a []word) word { return m.newText(prim.Text(m.Options.Config.Args[a[0]]), 0) }
	case ir.FiberNew:
		return func(m *Machine, a []word) word {
			stack, fiber := m.newStack(m.StartFiber, a[0]), m.Allocate(m.Own.Fiber)
			m.Heap[fiber+mem.FiberStack], m.Heap[fiber+mem.FiberName] = stack, a[1]
			if m.NamesTasks {
				m.Heap[fiber+mem.FiberBody] = m.bodyOf(a[0])
			}
			return fiber
		}
	}
	return nil
}

func changingBuiltin(op ir.Intrinsic) builtinFunc {
	switch op {
	case ir.BufferResize:
		return func(m *Machine, a []word) word { m.resize(a[0], a[1]); return 0 }
	case ir.BufferPush:
		return func(m *Machine, a []word) word { m.extend(a[0], 1, a[1:]); return 0 }
	case ir.BufferCopy:
		return func(m *Machine, a []word) word {
			m.setElements(a[0], a[1], a[4], m.elements(a[2], a[3], a[4]))
			return 0
		}
	case ir.BufferAddText:
		return func(m *Machine, a []word) word {
			m.gathered = m.gathered[:0]
			for _, b := range m.Text(a[1]) {
				m.gathered = append(m.gathered, word(b))
			}
			m.extend(a[0], word(len(m.gathered)), m.gathered)
			return 0
		}
	case ir.CopyBegin:
		return func(m *Machine, _ []word) word { m.Heap[m.Thread+mem.ThreadCopyDepth]++; return 0 }
	case ir.CopyEnd:
		return func(m *Machine, _ []word) word {
			if m.Heap[m.Thread+mem.ThreadCopyDepth]--; m.Heap[m.Thread+mem.ThreadCopyDepth] == 0 {
				m.Heap[m.Thread+mem.ThreadCopies], m.Copies = 0, nil
			}
			return 0
		}
	case ir.CopyRecord:
		return func(m *Machine, a []word) word {
			if m.Heap[m.Thread+mem.ThreadCopyDepth] > 0 {
				m.copyIndex()[a[0]] = a[1]
				m.Link(m.Thread+mem.ThreadCopies, a[0], a[1], 0)
			}
			return 0
		}
	case ir.LockSwap:
		return func(m *Machine, a []word) word {
			value := &m.Heap[m.Heap[m.FindHold(a[0], mem.MarkLock)]+mem.LinkValue]
			old := *value
			*value = a[1]
			return old
		}
	case bytecode.PassIntrinsic:
		return (*Machine).reportPass
	case ir.FiberAwaits:
		return func(m *Machine, a []word) word {
			m.Heap[a[0]+mem.FiberAwaits], m.Heap[a[0]+mem.FiberMarks] = a[1]*mem.Truth(a[2] != 0), a[2]
			return 0
		}
	case ir.Mark:
		return func(m *Machine, a []word) word { m.hold(a[0], 0, a[1]); return 0 }
	case ir.Unmark:
		return func(m *Machine, a []word) word {
			if m.unhold(a[0], a[1]) == 0 {
				m.Host.StrayUnmark()
			}
			return 0
		}
	}
	return nil
}

func (m *Machine) unique() word { return (*sched.Uniques)(&m.Heap[m.Thread+mem.ThreadUniques]).Next() }

// refCount refuses to read a count that other threads can change: the read is
// no step, so the search would not try it at every moment.
func (m *Machine) refCount(a []word) word {
	if !m.Counted(a[0]) {
		return 0
	}
	if !mem.InHeap(a[0]) {
		m.Limit("the reference count of an object that threads share is read")
	}
	return m.Heap[a[0]+mem.Identity] & mem.LowHalf
}

// copyIndex returns the copies that the running deep copy has made, by original.
func (m *Machine) copyIndex() map[word]word {
	if m.Copies == nil {
		m.Copies = map[word]word{}
		for link := m.Heap[m.Thread+mem.ThreadCopies]; link != 0; link = m.Heap[link+mem.LinkNext] {
			if original := m.Heap[link+mem.LinkObject]; m.Copies[original] == 0 {
				m.Copies[original] = m.Heap[link+mem.LinkValue]
			}
		}
	}
	return m.Copies
}
