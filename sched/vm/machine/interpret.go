package machine

import (
	"pepcheck/sched"
	"pepcheck/sched/prim"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
	"pepcheck/sched/vm/opaque"
)

// A stop says why the interpreter returned.
type stop uint8

const (
	stopPaused  stop = iota // at a kernel operation, or the thread has failed or spins
	stopAwaited             // an action cannot go on; see machine.awaited
	stopProbed              // a trial of an action got past its guard
	goOn                    // not a stop
)

// run executes local code.
func (m *Machine) run() stop {
	for {
		in, r := m.fast()
		switch in.Op {
		case bytecode.OpKernel:
			return stopPaused
		case bytecode.OpConvert:
			r[in.A], m.PC = convertWord(in, r[in.B]), m.PC+1
			continue
		case bytecode.OpArithmetic:
			if result, failure := arithmetic(in, r[in.B], r[in.C]); failure == "" {
				r[in.A], m.PC = result, m.PC+1
				continue
			}
		}
		if stop := m.slow(in, r); stop != goOn {
			return stop
		}
		if m.Status() != mem.StatusRunning && !m.excuse() {
			return stopPaused
		}
	}
}

// fast executes the common case of the common instructions, and returns the first that it leaves,
// with its registers. It calls nothing, so that Go keeps its variables in the processor's registers.
func (m *Machine) fast() (*bytecode.Instr, []word) {
	code, heap, pc, r := m.Code, m.Heap, int(m.PC), m.Stack[m.FP:]
fast:
	for ; ; pc++ {
		in := &code[pc]
		switch in.Op {
		case bytecode.OpImmediate:
			r[in.A] = word(in.C)
		case bytecode.OpConstant:
			r[in.A] = m.Constants[in.C]
		case bytecode.OpMove:
			r[in.A] = r[in.B]
		case bytecode.OpAddInt, bytecode.OpAddIntImm, bytecode.OpSubInt:
			y := int64(in.C)
			switch in.Op {
			case bytecode.OpAddInt:
				y = int64(r[in.C])
			case bytecode.OpSubInt:
				y = -int64(r[in.C])
			}
			sum := int64(r[in.B]) + y
			if sum != int64(int32(sum)) {
				break fast
			}
			r[in.A] = word(sum)
		case bytecode.OpAddLong:
			sum := r[in.B] + r[in.C]
			if int64((sum^r[in.B])&(sum^r[in.C])) < 0 {
				break fast
			}
			r[in.A] = sum
		case bytecode.OpSubLong:
			difference := r[in.B] - r[in.C]
			if int64((r[in.B]^r[in.C])&(difference^r[in.B])) < 0 {
				break fast
			}
			r[in.A] = difference
		case bytecode.OpAddUlong:
			sum := r[in.B] + r[in.C]
			if sum < r[in.B] {
				break fast
			}
			r[in.A] = sum
		case bytecode.OpSubUlong:
			if r[in.B] < r[in.C] {
				break fast
			}
			r[in.A] = r[in.B] - r[in.C]
		case bytecode.OpAnd:
			r[in.A] = r[in.B] & r[in.C]
		case bytecode.OpOr:
			r[in.A] = r[in.B] | r[in.C]
		case bytecode.OpXor:
			r[in.A] = r[in.B] ^ r[in.C]
		case bytecode.OpNot:
			r[in.A] = r[in.B] ^ 1
		case bytecode.OpEq:
			r[in.A] = mem.Truth(r[in.B] == r[in.C])
		case bytecode.OpNe:
			r[in.A] = mem.Truth(r[in.B] != r[in.C])
		case bytecode.OpLt:
			r[in.A] = mem.Truth(int64(r[in.B]) < int64(r[in.C]))
		case bytecode.OpLe:
			r[in.A] = mem.Truth(int64(r[in.B]) <= int64(r[in.C]))
		case bytecode.OpLtUnsigned:
			r[in.A] = mem.Truth(r[in.B] < r[in.C])
		case bytecode.OpLeUnsigned:
			r[in.A] = mem.Truth(r[in.B] <= r[in.C])
		case bytecode.OpJumpEq:
			if r[in.B] == r[in.C] {
				pc = int(in.A) - 1
			}
		case bytecode.OpJumpNe:
			if r[in.B] != r[in.C] {
				pc = int(in.A) - 1
			}
		case bytecode.OpJumpLt:
			if int64(r[in.B]) < int64(r[in.C]) {
				pc = int(in.A) - 1
			}
		case bytecode.OpJumpLe:
			if int64(r[in.B]) <= int64(r[in.C]) {
				pc = int(in.A) - 1
			}
		case bytecode.OpJumpLtU:
			if r[in.B] < r[in.C] {
				pc = int(in.A) - 1
			}
		case bytecode.OpJumpLeU:
			if r[in.B] <= r[in.C] {
				pc = int(in.A) - 1
			}
		case bytecode.OpJumpIf:
			if r[in.B] != 0 {
				pc = int(in.A) - 1
			}
		case bytecode.OpJumpUnless:
			if r[in.B] == 0 {
				pc = int(in.A) - 1
			}
		case bytecode.OpGuard:
			if opaque.Is(r[in.B]) || opaque.Is(r[in.C]) {
				break fast
			}
		case bytecode.OpCover:
			if !m.Stretches[in.C].Ran.Load() {
				break fast
			}
		case bytecode.OpJump:
			pc = int(in.A) - 1
		case bytecode.OpLoop:
			if m.Fuel--; m.Fuel < 0 {
				break fast
			}
			pc = int(in.A) - 1
		case bytecode.OpLoadField:
			object := r[in.B]
			if !isPlain(heap, object) {
				break fast
			}
			r[in.A] = heap[object+word(in.C)]
		case bytecode.OpStoreField:
			object := r[in.B]
			if !isPlain(heap, object) || object < m.Probe {
				break fast
			}
			heap[object+word(in.C)] = r[in.A]
		case bytecode.OpLoadGlobal:
			if m.Frozen != nil {
				r[in.A] = m.Frozen[in.C]
			} else if isPlain(heap, m.Globals) {
				r[in.A] = heap[m.Globals+word(in.C)]
			} else {
				break fast
			}
		case bytecode.OpGlobals:
			r[in.A] = m.Globals
		case bytecode.OpThread:
			r[in.A] = m.Thread
		case bytecode.OpStackAddress:
			r[in.A], r[in.A+1] = 0, word(m.FP+in.B)
		case bytecode.OpAddAddress:
			r[in.A], r[in.A+1] = r[in.B], r[in.B+1]+word(in.C)
		case bytecode.OpLoadAt:
			if object, offset := r[in.B], r[in.B+1]+word(in.C); object == 0 {
				r[in.A] = m.Stack[offset]
			} else if isPlain(heap, object) {
				r[in.A] = heap[object+offset]
			} else {
				break fast
			}
		case bytecode.OpStoreAt:
			switch object, offset := r[in.B], r[in.B+1]+word(in.C); {
			case object == 0 && m.Probe != 0 && r[in.B+1] < m.probeFrame:
				break fast
			case object == 0:
				m.Stack[offset] = r[in.A]
			case isPlain(heap, object) && object >= m.Probe:
				heap[object+offset] = r[in.A]
			default:
				break fast
			}
		case bytecode.OpElement, bytecode.OpLoadElement, bytecode.OpStoreElement:
			buffer, index := r[in.B], r[in.C]
			if !isPlain(heap, buffer) || index >= heap[buffer+mem.BufferLength] {
				break fast
			}
			switch array := heap[buffer+mem.BufferData]; {
			case in.Op == bytecode.OpLoadElement:
				r[in.A] = heap[array+mem.ArrayStart+index]
			case in.Op == bytecode.OpElement:
				r[in.A], r[in.A+1] = array, mem.ArrayStart+index*word(m.Layouts[heap[buffer]&mem.LayoutMask].Array.Size)
			case isPlain(heap, array) && array >= m.Probe:
				heap[array+mem.ArrayStart+index] = r[in.A]
			default:
				break fast
			}
		case bytecode.OpCall:
			f := m.Functions[in.C]
			if m.Fuel <= 0 || m.Depth >= sched.MaxDepth+m.Spare || int(in.A+f.Size)+1 >= len(r) {
				break fast
			}
			r[in.A-1] = word(pc + 1)
			m.FP, m.Depth, m.Fuel = m.FP+in.A, m.Depth+1, m.Fuel-1
			pc, r = int(f.Entry)-1, r[in.A:]
		case bytecode.OpReturn:
			if m.Probe != 0 && word(m.FP) == m.probeFrame {
				break fast
			}
			for i := range in.C {
				r[i] = r[in.B+i]
			}
			pc = int(m.Stack[m.FP-1]) - 1
			m.FP -= code[pc].A
			m.Depth--
			r = m.Stack[m.FP:]
		default:
			break fast
		}
	}
	m.PC = int32(pc)
	return &code[pc], r
}

// isPlain reports whether ref is to an object in the heap that needs no care when it is used.
func isPlain(heap []word, ref word) bool {
	return ref < word(len(heap)) && ref != 0 && heap[ref]&(mem.FlagLeaked|mem.FlagHanded|mem.FlagPaged) == 0
}

// slow executes the instruction at m.pc, and moves on from it.
func (m *Machine) slow(in *bytecode.Instr, r []word) stop {
	switch in.Op {
	case bytecode.OpAddInt, bytecode.OpAddIntImm, bytecode.OpSubInt, bytecode.OpAddLong, bytecode.OpSubLong, bytecode.OpAddUlong, bytecode.OpSubUlong, bytecode.OpArithmetic:
		y := word(in.C)
		if in.Op != bytecode.OpAddIntImm {
			y = r[in.C]
		}
		result, failure := arithmetic(in, r[in.B], y)
		if failure != "" {
			m.panicWith(failure)
		}
		r[in.A] = result
	case bytecode.OpShift:
		x, y := r[in.B], r[in.C]
		result, failure := arithmetic(in, x, y)
		if r[in.A] = result; failure != "" {
			m.panicWith(failure)
		} else if m.Needs != nil && m.Probe == 0 {
			m.watchShift(in, x, y)
		}
	case bytecode.OpReturn:
		return stopProbed // only the function that entered can await
	case bytecode.OpLoop:
		m.poll()
		m.PC = in.A - 1
	case bytecode.OpLoadGlobal:
		r[in.A] = m.loadField(m.Globals, word(in.C))
	case bytecode.OpLoadField, bytecode.OpLoadAt, bytecode.OpStoreField, bytecode.OpStoreAt, bytecode.OpFieldAddress, bytecode.OpElement, bytecode.OpLoadElement, bytecode.OpStoreElement:
		if r[in.B] == 0 && in.Op == bytecode.OpStoreAt { // to a frame from before the trial
			return stopProbed
		} else if r[in.B] == 0 {
			m.panicWith(prim.NullAccess)
		} else if !m.access(in, r) {
			return stopProbed
		}
	case bytecode.OpNew:
		r[in.A] = m.construct(m.Layouts[in.C], in.K != 0)
	case bytecode.OpSeal:
		m.seal(r[in.B])
	case bytecode.OpIs:
		r[in.A] = mem.Truth(r[in.B] != 0 && m.LayoutOf(r[in.B]).ID == in.C)
	case bytecode.OpRetain:
		m.retain(r[in.B])
	case bytecode.OpRelease:
		switch ref := r[in.B]; {
		case m.Probe != 0 || !m.Counted(ref):
			r[in.A] = 0
		case m.LayoutOf(ref).Shared && !m.InAction:
			return stopPaused
		default:
			r[in.A] = m.release(ref)
		}
	case bytecode.OpUpgrade:
		if r[in.B] != 0 && m.LayoutOf(r[in.B]).Shared {
			return stopPaused
		}
		r[in.A] = m.upgrade(r[in.B])
	case bytecode.OpCall:
		m.call(m.Functions[in.C], in.A)
		return goOn
	case bytecode.OpInvoke:
		if r[in.A] == 0 {
			m.panicWith(prim.NullFunction)
		} else {
			m.call(m.LayoutOf(r[in.A]).Invoke, in.A)
		}
		return goOn
	case bytecode.OpDrop:
		m.call(m.LayoutOf(r[in.A]).Drop, in.A)
		return goOn
	case bytecode.OpFail:
		if m.Probe != 0 {
			return stopProbed
		}
		m.end(word(in.K), r[in.B])
	case bytecode.OpCover:
		if m.Trial {
			m.Tried = append(m.Tried, m.Stretches[in.C])
		} else if m.Variant.Coverage.Counts {
			m.Stretches[in.C].Times++
		} else {
			m.Stretches[in.C].Ran.Store(true)
		}
	case bytecode.OpBuiltin:
		builtin := &m.routines[in.C]
		if builtin.changes && m.Probe != 0 {
			return stopProbed
		}
		r[in.A] = builtin.run(m, r[in.B:])
	case bytecode.OpAwait:
		m.awaited = awaited{cell: r[in.B], marks: r[in.C]}
		return stopAwaited
	case bytecode.OpAwaitUntil:
		if m.awaited = (awaited{cell: r[in.B], timer: r[in.C]}); !m.canTimeOut(r[in.C]) {
			return stopAwaited
		}
		if m.TimedOut = true; m.Probe != 0 {
			return stopProbed
		}
		m.fire(r[in.C])
		r[in.A] = 0
	case bytecode.OpLeave:
		if m.Probe != 0 {
			return stopProbed
		}
		if m.InAction = false; r[in.B] != 0 {
			m.Host.Synchronise(r[in.B], Order(r[in.C]))
		}
	case bytecode.OpGuard:
		m.guarded(r)
		return goOn
	case bytecode.OpTrap:
		m.Trapped = true
		return stopPaused
	case bytecode.OpResume:
		m.resume(in, r)
		return goOn
	case bytecode.OpSuspend:
		m.suspend(in.K != 0)
		return goOn
	}
	m.PC++
	return goOn
}

func (m *Machine) call(f *bytecode.Function, frame int32) {
	if m.Depth >= sched.MaxDepth+m.Spare {
		m.panicWith(prim.StackOverflow)
		return
	}
	m.growStack(m.FP + frame + f.Size)
	m.FP += frame
	m.Stack[m.FP-1] = word(m.PC + 1)
	m.PC = f.Entry
	m.Depth++
	if m.Fuel--; m.Fuel < 0 && !f.Source.Library {
		m.poll()
	}
}

func (m *Machine) loadField(ref, offset word) word {
	object := m.Object(ref)
	if m.checkNotHanded(object[0]); object[0]&mem.FlagLeaked != 0 {
		m.Host.UsesLeaked(object[0], offset, false)
	}
	return object[offset]
}

// access reads, writes or points into an object that is not null. It returns
// false instead of changing what was there before a trial of an action.
func (m *Machine) access(in *bytecode.Instr, r []word) bool {
	ref, offset := r[in.B], word(in.C)
	switch in.Op {
	case bytecode.OpLoadAt, bytecode.OpStoreAt:
		offset += r[in.B+1]
	case bytecode.OpElement, bytecode.OpLoadElement, bytecode.OpStoreElement:
		if r[in.C] >= m.Object(ref)[mem.BufferLength] {
			m.panicWith("index out of bounds")
			return true
		}
		ref, offset = m.element(ref, r[in.C])
	}
	switch in.Op {
	case bytecode.OpFieldAddress, bytecode.OpElement:
		r[in.A], r[in.A+1] = ref, offset
	case bytecode.OpLoadField, bytecode.OpLoadAt, bytecode.OpLoadElement:
		r[in.A] = m.loadField(ref, offset)
	default:
		at := m.Address(ref)
		if at < m.Probe {
			return false
		}
		if m.checkNotHanded(m.Heap[at]); m.Heap[at]&mem.FlagLeaked != 0 {
			m.Host.UsesLeaked(m.Heap[at], offset, true)
		}
		m.Heap[at+offset] = r[in.A]
	}
	return true
}

func (m *Machine) construct(l *bytecode.Layout, open bool) word {
	object := m.Allocate(l)
	if open {
		m.Heap[object] |= mem.FlagOpen
		m.Heap[m.Thread+mem.ThreadBuilding] += mem.Truth(l.CanLeak())
	}
	return object
}

func (m *Machine) seal(ref word) {
	if ref == 0 || m.Object(ref)[0]&mem.FlagOpen == 0 {
		return
	}
	at := m.Address(ref)
	m.Heap[at] &^= mem.FlagOpen
	m.Heap[m.Thread+mem.ThreadBuilding] -= mem.Truth(m.LayoutAt(at).CanLeak())
}

// resume switches from the thread's own stack to a fiber's.
func (m *Machine) resume(in *bytecode.Instr, r []word) {
	fiber := m.Address(r[in.B])
	r[in.A] = 1
	m.PC++
	saved := m.Heap[fiber+mem.FiberStack]
	if saved == 0 {
		return
	}
	m.noteResumed(fiber)
	parked := m.saveStack()
	m.Heap[m.Thread+mem.ThreadParked], m.Heap[m.Thread+mem.ThreadFiber], m.Heap[fiber+mem.FiberStack] = parked, fiber, 0
	m.restoreStack(m.Heap[saved:])
}

func (m *Machine) suspend(done bool) {
	if !done {
		m.PC++
		saved := m.saveStack()
		m.Heap[m.Heap[m.Thread+mem.ThreadFiber]+mem.FiberStack] = saved
	}
	record := m.Heap[m.Thread:]
	m.restoreStack(m.Heap[record[mem.ThreadParked]:])
	record[mem.ThreadParked], record[mem.ThreadFiber] = 0, 0
	m.Stack[m.FP+m.Code[m.PC-1].A] = mem.Truth(done)
}
