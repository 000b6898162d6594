package vm

import (
	"pepcheck/sched"
	"pepcheck/sched/prim"
)

// A stop says why the interpreter returned.
type stop uint8

const (
	stopPaused  stop = iota // at a kernel operation, or the thread has failed or spins
	stopAwaited             // an action cannot go on; see machine.awaited
	stopProbed              // a trial of an action got past its guard
	goOn                    // not a stop
)

// run executes local code. It keeps to the common case of the common
// instructions, and leaves all else to slow.
func (m *machine) run() stop {
	code := m.code
	for {
		pc, heap, r := m.pc, m.heap, m.stack[m.fp:]
	fast:
		for ; ; pc++ {
			in := &code[pc]
			switch in.op {
			case opImmediate:
				r[in.a] = word(in.c)
			case opConstant:
				r[in.a] = m.constants[in.c]
			case opMove:
				r[in.a] = r[in.b]
			case opAddInt, opAddIntImm, opSubInt:
				y := int64(in.c)
				switch in.op {
				case opAddInt:
					y = int64(r[in.c])
				case opSubInt:
					y = -int64(r[in.c])
				}
				sum := int64(r[in.b]) + y
				if sum != int64(int32(sum)) {
					break fast
				}
				r[in.a] = word(sum)
			case opAddLong:
				sum := r[in.b] + r[in.c]
				if int64((sum^r[in.b])&(sum^r[in.c])) < 0 {
					break fast
				}
				r[in.a] = sum
			case opSubLong:
				difference := r[in.b] - r[in.c]
				if int64((r[in.b]^r[in.c])&(difference^r[in.b])) < 0 {
					break fast
				}
				r[in.a] = difference
			case opAddUlong:
				sum := r[in.b] + r[in.c]
				if sum < r[in.b] {
					break fast
				}
				r[in.a] = sum
			case opSubUlong:
				if r[in.b] < r[in.c] {
					break fast
				}
				r[in.a] = r[in.b] - r[in.c]
			case opArithmetic:
				result, failure := arithmetic(in, r[in.b], r[in.c])
				if failure != "" {
					break fast
				}
				r[in.a] = result
			case opAnd:
				r[in.a] = r[in.b] & r[in.c]
			case opOr:
				r[in.a] = r[in.b] | r[in.c]
			case opXor:
				r[in.a] = r[in.b] ^ r[in.c]
			case opNot:
				r[in.a] = r[in.b] ^ 1
			case opConvert:
				r[in.a] = in.convert(r[in.b])
			case opEq:
				r[in.a] = truth(r[in.b] == r[in.c])
			case opNe:
				r[in.a] = truth(r[in.b] != r[in.c])
			case opLt:
				r[in.a] = truth(int64(r[in.b]) < int64(r[in.c]))
			case opLe:
				r[in.a] = truth(int64(r[in.b]) <= int64(r[in.c]))
			case opLtUnsigned:
				r[in.a] = truth(r[in.b] < r[in.c])
			case opLeUnsigned:
				r[in.a] = truth(r[in.b] <= r[in.c])
			case opJumpEq:
				if r[in.b] == r[in.c] {
					pc = in.a - 1
				}
			case opJumpNe:
				if r[in.b] != r[in.c] {
					pc = in.a - 1
				}
			case opJumpLt:
				if int64(r[in.b]) < int64(r[in.c]) {
					pc = in.a - 1
				}
			case opJumpLe:
				if int64(r[in.b]) <= int64(r[in.c]) {
					pc = in.a - 1
				}
			case opJumpLtU:
				if r[in.b] < r[in.c] {
					pc = in.a - 1
				}
			case opJumpLeU:
				if r[in.b] <= r[in.c] {
					pc = in.a - 1
				}
			case opJumpUnless:
				if r[in.b] == 0 {
					pc = in.a - 1
				}
			case opJump:
				pc = in.a - 1
			case opLoop:
				if m.fuel--; m.fuel < 0 {
					break fast
				}
				pc = in.a - 1
			case opLoadField:
				if !inHeap(r[in.b]) || heap[r[in.b]]&(flagLeaked|flagHanded) != 0 {
					break fast
				}
				r[in.a] = heap[r[in.b]+word(in.c)]
			case opStoreField:
				if !inHeap(r[in.b]) || in.k != 0 || m.probe != 0 || heap[r[in.b]]&flagHanded != 0 {
					break fast
				}
				heap[r[in.b]+word(in.c)] = r[in.a]
			case opLoadGlobal:
				if m.frozen == nil {
					break fast
				}
				r[in.a] = m.frozen[in.c]
			case opGlobals:
				r[in.a] = m.globals
			case opThread:
				r[in.a] = m.thread
			case opStackAddress:
				r[in.a], r[in.a+1] = 0, word(m.fp+in.b)
			case opAddAddress:
				r[in.a], r[in.a+1] = r[in.b], r[in.b+1]+word(in.c)
			case opLoadAt:
				if r[in.b] != 0 {
					break fast
				}
				r[in.a] = m.stack[r[in.b+1]+word(in.c)]
			case opStoreAt:
				if r[in.b] != 0 {
					break fast
				}
				if m.probe != 0 && r[in.b+1] < m.probeFrame {
					return stopProbed
				}
				m.stack[r[in.b+1]+word(in.c)] = r[in.a]
			case opLoadElement:
				buffer := r[in.b]
				if !inHeap(buffer) || r[in.c] >= heap[buffer+bufferLength] || heap[buffer]&(flagPaged|flagHanded) != 0 {
					break fast
				}
				r[in.a] = heap[heap[buffer+bufferData]+arrayStart+r[in.c]]
			case opReturn:
				if m.probe != 0 && word(m.fp) == m.probeFrame {
					return stopProbed // only the function that entered can await
				}
				for i := range in.c {
					r[i] = r[in.b+i]
				}
				pc = int32(m.stack[m.fp-1]) - 1
				m.fp -= code[pc].a
				m.depth--
				r = m.stack[m.fp:]
			case opKernel:
				m.pc = pc
				return stopPaused
			default:
				break fast
			}
		}
		m.pc = pc
		if stop := m.slow(&code[pc], r); stop != goOn {
			return stop
		}
		if m.status() != statusRunning && !m.excuse() {
			return stopPaused
		}
	}
}

// slow executes the instruction at m.pc, and moves on from it.
func (m *machine) slow(in *instr, r []word) stop {
	switch in.op {
	case opAddInt, opAddIntImm, opSubInt, opAddLong, opSubLong, opAddUlong, opSubUlong, opArithmetic:
		y := word(in.c)
		if in.op != opAddIntImm {
			y = r[in.c]
		}
		result, failure := arithmetic(in, r[in.b], y)
		if failure != "" {
			m.panicWith(failure)
		}
		r[in.a] = result
	case opLoop:
		m.poll()
		m.pc = in.a - 1
	case opLoadGlobal:
		r[in.a] = m.loadField(m.globals, word(in.c))
	case opLoadField, opLoadAt, opStoreField, opStoreAt, opFieldAddress, opElement, opLoadElement, opStoreElement:
		if r[in.b] == 0 {
			m.panicWith(prim.NullAccess)
		} else if !m.access(in, r) {
			return stopProbed
		}
	case opNew:
		r[in.a] = m.construct(m.layouts[in.c], in.k != 0)
	case opSeal:
		m.seal(r[in.b])
	case opIs:
		r[in.a] = truth(r[in.b] != 0 && m.layoutOf(r[in.b]).id == in.c)
	case opRetain:
		m.retain(r[in.b])
	case opRelease:
		switch ref := r[in.b]; {
		case m.probe != 0 || !m.counted(ref):
			r[in.a] = 0
		case m.layoutOf(ref).shared && !m.inAction:
			return stopPaused
		default:
			r[in.a] = m.release(ref)
		}
	case opUpgrade:
		if r[in.b] != 0 && m.layoutOf(r[in.b]).shared {
			return stopPaused
		}
		r[in.a] = m.upgrade(r[in.b])
	case opCall:
		m.call(m.functions[in.c], in.a)
		return goOn
	case opInvoke:
		if r[in.a] == 0 {
			m.panicWith(prim.NullFunction)
		} else {
			m.call(m.layoutOf(r[in.a]).invoke, in.a)
		}
		return goOn
	case opDrop:
		m.call(m.layoutOf(r[in.a]).drop, in.a)
		return goOn
	case opFail:
		if m.probe != 0 {
			return stopProbed
		}
		m.end(word(in.k), r[in.b])
	case opBuiltin:
		builtin := &m.builtins[in.c]
		if builtin.changes && m.probe != 0 {
			return stopProbed
		}
		r[in.a] = builtin.run(m, r[in.b:])
	case opAwait:
		m.awaited = awaited{cell: r[in.b], marks: r[in.c]}
		return stopAwaited
	case opAwaitUntil:
		if m.awaited = (awaited{cell: r[in.b], timer: r[in.c]}); !m.canFire(r[in.c]) {
			return stopAwaited
		}
		if m.timedOut = true; m.probe != 0 {
			return stopProbed
		}
		m.fire(r[in.c])
		r[in.a] = 0
	case opLeave:
		if m.probe != 0 {
			return stopProbed
		}
		if m.inAction = false; r[in.b] != 0 {
			m.host.synchronise(r[in.b], Order(r[in.c]))
		}
	case opTrap:
		m.trapped = true
		return stopPaused
	case opResume:
		m.resume(in, r)
		return goOn
	case opSuspend:
		m.suspend(in.k != 0)
		return goOn
	}
	m.pc++
	return goOn
}

func (m *machine) call(f *function, frame int32) {
	if m.depth >= sched.MaxDepth+m.spare {
		m.panicWith(prim.StackOverflow)
		return
	}
	m.growStack(m.fp + frame + f.size)
	m.fp += frame
	m.stack[m.fp-1] = word(m.pc + 1)
	m.pc = f.entry
	m.depth++
	if m.fuel--; m.fuel < 0 && !f.source.Library {
		m.poll()
	}
}

func (m *machine) loadField(ref, offset word) word {
	object := m.object(ref)
	if m.checkNotHanded(object[0]); object[0]&flagLeaked != 0 {
		m.leaks.read(m, object[0], offset)
	}
	return object[offset]
}

// access reads, writes or points into an object that is not null. It returns
// false instead of changing what was there before a trial of an action.
func (m *machine) access(in *instr, r []word) bool {
	ref, offset := r[in.b], word(in.c)
	switch in.op {
	case opLoadAt, opStoreAt:
		offset += r[in.b+1]
	case opElement, opLoadElement, opStoreElement:
		if r[in.c] >= m.object(ref)[bufferLength] {
			m.panicWith("index out of bounds")
			return true
		}
		ref, offset = m.element(ref, r[in.c])
	}
	switch in.op {
	case opFieldAddress, opElement:
		r[in.a], r[in.a+1] = ref, offset
	case opLoadField, opLoadAt, opLoadElement:
		r[in.a] = m.loadField(ref, offset)
	default:
		at := m.address(ref)
		if at < m.probe {
			return false
		}
		if m.checkNotHanded(m.heap[at]); m.heap[at]&flagLeaked != 0 {
			m.leaks.write(m, m.heap[at], offset)
		}
		m.heap[at+offset] = r[in.a]
	}
	return true
}

func (m *machine) construct(l *layout, open bool) word {
	object := m.allocate(l)
	if open {
		m.heap[object] |= flagOpen
		m.heap[m.thread+threadBuilding] += truth(l.canLeak())
	}
	return object
}

func (m *machine) seal(ref word) {
	if ref == 0 || m.object(ref)[0]&flagOpen == 0 {
		return
	}
	at := m.address(ref)
	m.heap[at] &^= flagOpen
	m.heap[m.thread+threadBuilding] -= truth(m.layoutAt(at).canLeak())
}

// resume switches from the thread's own stack to a fiber's.
func (m *machine) resume(in *instr, r []word) {
	fiber := m.address(r[in.b])
	r[in.a] = 1
	m.pc++
	saved := m.heap[fiber+fiberStack]
	if saved == 0 {
		return
	}
	m.noteResumed(fiber)
	parked := m.saveStack()
	m.heap[m.thread+threadParked], m.heap[m.thread+threadFiber], m.heap[fiber+fiberStack] = parked, fiber, 0
	m.restoreStack(m.heap[saved:])
}

func (m *machine) suspend(done bool) {
	if !done {
		m.pc++
		saved := m.saveStack()
		m.heap[m.heap[m.thread+threadFiber]+fiberStack] = saved
	}
	record := m.heap[m.thread:]
	m.restoreStack(m.heap[record[threadParked]:])
	record[threadParked], record[threadFiber] = 0, 0
	m.stack[m.fp+m.code[m.pc-1].a] = truth(done)
}
