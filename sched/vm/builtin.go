package vm

import (
	"math"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/prim"
)

// A builtin is an intrinsic that is not a step. It must not move the stack.
type builtin struct {
	run     func(m *machine, args []word) word
	changes bool // it changes objects that were there before
}

type builtinKey struct {
	op     ir.Intrinsic
	name   string // of the Math function
	detail int    // index of the label, or of Note's type
}

// labelIntrinsic does what an ir.Label says.
const labelIntrinsic ir.Intrinsic = "label"

type builtinFunc = func(m *machine, a []word) word

func makeBuiltin(key builtinKey) builtin {
	switch key.op {
	case ir.Math:
		f := prim.Math(key.name)
		return builtin{run: func(_ *machine, a []word) word {
			return math.Float64bits(f(math.Float64frombits(a[0]), math.Float64frombits(a[1]), math.Float64frombits(a[2])))
		}}
	case ir.Note:
		return builtin{run: func(m *machine, a []word) word {
			if m.noting != nil && m.probe == 0 {
				m.noting(m.noted[key.detail], a)
			}
			return 0
		}}
	case labelIntrinsic:
		return builtin{changes: true, run: func(m *machine, a []word) word {
			if inHeap(a[0]) && m.layoutAt(a[0]) == m.own.fiber {
				m.nameFiber(a[0], m.labels[key.detail].name)
			} else if inHeap(a[0]) && m.heap[a[0]+identity]&lowHalf == 0 {
				m.heap[a[0]+identity] |= word(key.detail)
			}
			return 0
		}}
	}
	for _, group := range []func(ir.Intrinsic) builtinFunc{textBuiltin, readingBuiltin, outsideBuiltin} {
		if run := group(key.op); run != nil {
			return builtin{run: run}
		}
	}
	if run := changingBuiltin(key.op); run != nil {
		return builtin{run: run, changes: true}
	}
	if key.op.IsOutside() {
		return builtin{run: func(*machine, []word) word { panic("vm: the library reached real I/O, in " + string(key.op)) }}
	}
	panic("vm: unknown intrinsic " + string(key.op))
}

func (m *machine) freshText(text []byte) word { return m.newText(text, len(text)) }

// scanned returns a text, all of which is about to be read.
func (m *machine) scanned(t word) []byte {
	text := m.text(t)
	m.charge(len(text))
	return text
}

// compared returns two texts that are about to be compared.
func (m *machine) compared(a []word) (x, y []byte) {
	x, y = m.text(a[0]), m.text(a[1])
	m.charge(min(len(x), len(y)))
	return x, y
}

func textBuiltin(op ir.Intrinsic) builtinFunc {
	switch op {
	case ir.TextSize:
		return func(m *machine, a []word) word { return word(len(m.text(a[0]))) }
	case ir.TextByte:
		return func(m *machine, a []word) word { return word(m.text(a[0])[a[1]]) }
	case ir.TextSlice:
		return func(m *machine, a []word) word { return m.newText(prim.TextSlice(m.text(a[0]), a[1], a[2]), 0) }
	case ir.TextConcat:
		return func(m *machine, a []word) word { return m.freshText(prim.TextConcat(m.text(a[0]), m.text(a[1]))) }
	case ir.TextAppend:
		return func(m *machine, a []word) word {
			start, end := m.text(a[0]), m.text(a[1])
			text := prim.TextAppend(start, end)
			if cap(text) == cap(start) {
				return m.newText(text, 0)
			}
			return m.freshText(text)
		}
	case ir.TextEqual:
		return func(m *machine, a []word) word { return truth(prim.TextEqual(m.compared(a))) }
	case ir.TextCompare:
		return func(m *machine, a []word) word { return word(prim.TextCompare(m.compared(a))) }
	case ir.TextFind:
		return func(m *machine, a []word) word {
			text := m.text(a[0])
			at := word(prim.TextFind(text, m.text(a[1]), a[2]))
			m.charge(max(0, int(min(at, word(len(text)))-min(a[2], word(len(text))))))
			return at
		}
	case ir.TextFindLast:
		return func(m *machine, a []word) word { return word(prim.TextFindLast(m.scanned(a[0]), m.text(a[1]))) }
	case ir.TextHash:
		return func(m *machine, a []word) word { return prim.TextHash(m.scanned(a[0])) }
	case ir.TextLength:
		return func(m *machine, a []word) word { return prim.TextLength(m.scanned(a[0])) }
	case ir.TextOfBytes:
		return func(m *machine, a []word) word {
			text := make([]byte, a[2]-a[1])
			for i, b := range m.elements(a[0], a[1], a[2]-a[1]) {
				text[i] = byte(b)
			}
			return m.freshText(text)
		}
	case ir.TextOfLong:
		return func(m *machine, a []word) word { return m.freshText(prim.TextOfLong(int64(a[0]))) }
	case ir.TextOfUlong:
		return func(m *machine, a []word) word { return m.freshText(prim.TextOfUlong(a[0], int32(a[1]))) }
	case ir.TextOfFloat:
		return func(m *machine, a []word) word {
			return m.freshText(prim.TextOfFloat(math.Float64frombits(a[0]), int32(a[1]), int32(a[2])))
		}
	case ir.ParseFloat:
		return func(m *machine, a []word) word { return math.Float64bits(prim.ParseFloat(m.text(a[0]), int32(a[1]))) }
	}
	return nil
}

func readingBuiltin(op ir.Intrinsic) builtinFunc {
	switch op {
	case ir.FloatBits, ir.FloatOfBits:
		return func(_ *machine, a []word) word { return a[0] }
	case ir.LeadingZeros:
		return func(_ *machine, a []word) word { return word(prim.LeadingZeros(a[0])) }
	case ir.CountOnes:
		return func(_ *machine, a []word) word { return word(prim.CountOnes(a[0])) }
	case ir.IdentityHash, ir.Entropy:
		return func(*machine, []word) word { return 0 }
	case ir.Draws:
		return func(m *machine, _ []word) word { return truth(!m.options.Config.FixedDraws) }
	case ir.Unique:
		return func(m *machine, _ []word) word { return m.unique() }
	case ir.RefCount:
		return (*machine).refCount
	case ir.CopyFind:
		return func(m *machine, a []word) word { return m.copyIndex()[a[0]] }
	case ir.LockHeld:
		return func(m *machine, a []word) word { return truth(m.findHold(a[0], markLock) != 0) }
	case ir.LockValue:
		return func(m *machine, a []word) word { return m.heap[m.heap[m.findHold(a[0], markLock)]+linkValue] }
	case ir.Marked:
		return func(m *machine, a []word) word { return truth(m.findHold(a[0], a[1]) != 0) }
	case ir.IsCaller:
		return func(m *machine, a []word) word { return truth(m.host.runs(a[0])) }
	case ir.Peek:
		return func(m *machine, a []word) word { return m.object(a[0])[ownedValue] }
	case ir.TimerNew:
		return func(m *machine, a []word) word { return m.newTimer(a[0]) }
	case ir.TimerFired:
		return func(m *machine, a []word) word { return truth(m.timer(a[0])[timerLeft] == 0) }
	case ir.TimerBefore:
		return func(m *machine, a []word) word { return truth(m.dueAt(a[0]) < m.dueAt(a[1])) }
	case ir.AnyClock:
		return func(m *machine, _ []word) word { return truth(!m.idleClock()) }
	case ir.CPUs:
		return func(m *machine, _ []word) word { return word(m.options.Config.CPUs) }
	case ir.ArgumentSize:
		return func(m *machine, _ []word) word { return word(len(m.options.Config.Args)) }
	case ir.Argument:
		return func(m *machine, a []word) word { return m.newText(prim.Text(m.options.Config.Args[a[0]]), 0) }
	case ir.FiberNew:
		return func(m *machine, a []word) word {
			stack, fiber := m.newStack(m.startFiber, a[0]), m.allocate(m.own.fiber)
			m.heap[fiber+fiberStack], m.heap[fiber+fiberName] = stack, a[1]
			return fiber
		}
	}
	return nil
}

func changingBuiltin(op ir.Intrinsic) builtinFunc {
	switch op {
	case ir.BufferResize:
		return func(m *machine, a []word) word { m.resize(a[0], a[1]); return 0 }
	case ir.BufferPush:
		return func(m *machine, a []word) word { m.extend(a[0], 1, a[1:]); return 0 }
	case ir.BufferCopy:
		return func(m *machine, a []word) word {
			m.setElements(a[0], a[1], a[4], m.elements(a[2], a[3], a[4]))
			return 0
		}
	case ir.BufferAddText:
		return func(m *machine, a []word) word {
			m.gathered = m.gathered[:0]
			for _, b := range m.text(a[1]) {
				m.gathered = append(m.gathered, word(b))
			}
			m.extend(a[0], word(len(m.gathered)), m.gathered)
			return 0
		}
	case ir.CopyBegin:
		return func(m *machine, _ []word) word { m.heap[m.thread+threadCopyDepth]++; return 0 }
	case ir.CopyEnd:
		return func(m *machine, _ []word) word {
			if m.heap[m.thread+threadCopyDepth]--; m.heap[m.thread+threadCopyDepth] == 0 {
				m.heap[m.thread+threadCopies], m.copies = 0, nil
			}
			return 0
		}
	case ir.CopyRecord:
		return func(m *machine, a []word) word {
			if m.heap[m.thread+threadCopyDepth] > 0 {
				m.copyIndex()[a[0]] = a[1]
				m.link(m.thread+threadCopies, a[0], a[1], 0)
			}
			return 0
		}
	case ir.LockSwap:
		return func(m *machine, a []word) word {
			value := &m.heap[m.heap[m.findHold(a[0], markLock)]+linkValue]
			old := *value
			*value = a[1]
			return old
		}
	case passIntrinsic:
		return (*machine).reportPass
	case ir.FiberAwaits:
		return func(m *machine, a []word) word {
			m.heap[a[0]+fiberAwaits], m.heap[a[0]+fiberMarks] = a[1]*truth(a[2] != 0), a[2]
			return 0
		}
	case ir.Mark:
		return func(m *machine, a []word) word { m.hold(a[0], 0, a[1]); return 0 }
	case ir.Unmark:
		return func(m *machine, a []word) word {
			if m.unhold(a[0], a[1]) == 0 && m.leaks != nil { // a Stepper trusts the mark that is left behind
				m.limit("the guard of an RwLock is released by another thread or task than took it")
			}
			return 0
		}
	}
	return nil
}

func (m *machine) unique() word { return (*sched.Uniques)(&m.heap[m.thread+threadUniques]).Next() }

// refCount refuses to read a count that other threads can change: the read is
// no step, so the search would not try it at every moment.
func (m *machine) refCount(a []word) word {
	if !m.counted(a[0]) {
		return 0
	}
	if !inHeap(a[0]) {
		m.limit("the reference count of an object that threads share is read")
	}
	return m.heap[a[0]+identity] & lowHalf
}

// copyIndex returns the copies that the running deep copy has made, by original.
func (m *machine) copyIndex() map[word]word {
	if m.copies == nil {
		m.copies = map[word]word{}
		for link := m.heap[m.thread+threadCopies]; link != 0; link = m.heap[link+linkNext] {
			if original := m.heap[link+linkObject]; m.copies[original] == 0 {
				m.copies[original] = m.heap[link+linkValue]
			}
		}
	}
	return m.copies
}
