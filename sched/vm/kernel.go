package vm

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// Order says which way an operation passes views.
type Order uint8

// The orders, which combine.
const (
	Acquire Order = 1
	Release Order = 2
)

// Access is what an operation does to an atomic.
type Access uint8

// The accesses.
const (
	Read    Access = iota // acquires
	Glance                // a failed compare_exchange: reads, and acquires nothing
	Write                 // releases
	Update                // reads and writes; acquires and releases
	Replace               // an Update that acquires nothing
)

// Writes reports whether a adds a write.
func (a Access) Writes() bool { return a >= Write }

// Order returns which way a passes views.
func (a Access) Order() Order {
	return [...]Order{Read: Acquire, Write: Release, Update: Acquire | Release, Replace: Release}[a]
}

// pending returns the operation at which the running thread has paused.
func (m *machine) pending() sched.Op {
	switch m.status() {
	case statusRunning:
		return m.code[m.pc].kernelOp()
	case statusSpinning:
		return sched.Spin
	}
	return sched.Fail
}

// operands returns the first two operands of the pending operation. They mean
// nothing where it has fewer.
func (m *machine) operands() (first, second word) {
	in := &m.code[m.pc]
	return m.stack[m.fp+in.b], m.stack[m.fp+in.c]
}

// target returns the object of the pending operation, or null.
func (m *machine) target() word {
	first, _ := m.operands()
	switch op := m.pending(); {
	case op == sched.Action && m.code[m.pc].l == actionWatch:
		return 0
	case op <= sched.Action, op == sched.Join, op == sched.Release, op == sched.Upgrade:
		return first
	case op == sched.Now:
		return m.clock()
	}
	return 0
}

// wanted returns the lock that the pending operation would have to wait for, or null.
func (m *machine) wanted() word {
	switch first, second := m.operands(); m.pending() {
	case sched.Lock:
		return first
	case sched.Wake:
		return second
	}
	return 0
}

func (m *machine) isHeld(lock word) bool { return m.object(lock)[lockHeld] != 0 }
func (m *machine) asleep() bool          { return m.heap[m.thread+threadAsleep] != 0 }

// guardHolds reports whether the pending action can go on, without taking it.
func (m *machine) guardHolds() bool {
	pc, fp, depth := m.pc, m.fp, m.depth
	record := [threadLocals]word(m.heap[m.thread:])
	m.registers = append(m.registers[:0], m.stack[fp:fp+m.sites[pc].function.size]...)
	m.probe, m.probeFrame, m.timedOut = word(len(m.heap)), word(fp), false
	m.perform(0)
	stop := m.run()
	m.pc, m.fp, m.depth, m.probe, m.inAction = pc, fp, depth, 0, false
	copy(m.stack[fp:], m.registers)
	copy(m.heap[m.thread:], record[:]) // in case the guard failed
	return stop != stopAwaited
}

// advance takes the pending operation, which must be enabled, and runs on to the
// next. It returns false, having changed nothing, if an action awaits after all.
func (m *machine) advance(choice int32) bool {
	pc, fp, depth := m.pc, m.fp, m.depth
	m.timedOut = false
	m.perform(choice)
	if m.child != 0 {
		m.pause()
		m.parent = m.thread
		m.enter(m.child)
		m.child = 0
		m.runLocal()
		m.pause()
		m.enter(m.parent)
		m.parent = 0
	}
	if m.status() == statusRunning && m.runLocal() == stopAwaited {
		m.pc, m.fp, m.depth, m.inAction = pc, fp, depth, false
		return false
	}
	return true
}

func (m *machine) runLocal() stop {
	if m.watchdog = (watchdog{}); m.options.Config.Patience > 0 {
		m.refuel(pollInterval) // so that earlier steps have no say in where it runs out
	}
	return m.run()
}

// perform does the pending operation alone. The driver deals with Exit, Fail and Spin.
func (m *machine) perform(choice int32) {
	in := &m.code[m.pc]
	r := m.stack[m.fp:]
	first, second := m.operands()
	switch op := in.kernelOp(); op {
	case sched.Load, sched.Store, sched.Update, sched.CompareExchange:
		m.atomic(in, r, choice)
	case sched.Lock:
		m.acquire(first)
	case sched.TryLock:
		free := !m.isHeld(first)
		if r[in.a] = truth(free); free {
			m.acquire(first)
		}
	case sched.Unlock:
		m.unlock(first)
	case sched.Wait:
		m.unlock(second)
		m.heap[m.thread+threadAsleep], m.heap[m.thread+threadWaitsOn] = first, second
	case sched.Wake:
		m.heap[m.thread+threadAsleep] = 0
		m.acquire(second)
	case sched.Rouse:
		m.heap[m.thread+threadAsleep] = 0
		if r[in.a] = truth(choice != sched.TimedOut); choice == sched.TimedOut {
			m.fire(second)
		}
	case sched.NotifyOne, sched.NotifyAll:
		m.host.notify(first, op == sched.NotifyAll, choice)
	case sched.Action:
		if m.inAction = true; in.l != actionWatch {
			r[in.a] = m.object(first)[ownedValue]
		}
	case sched.Spawn:
		m.child = m.newThread(m.startThread, first)
		if m.Uses(ir.Unique) {
			m.heap[m.child+threadUniques] = m.unique()
		}
		r[in.a] = m.host.spawned(m.child, second)
	case sched.Join:
		m.host.joined(first)
	case sched.Finish:
		record := m.heap[m.thread:]
		clear(record[threadStack:len(m.threadTemplate)])
		record[threadStatus] = statusFinished
	case sched.Print:
		m.host.print(first, m.text(second))
	case sched.Choose:
		r[in.a] = word(choice)
	case sched.Sleep:
		m.fire(first)
	case sched.Now:
		clock := m.address(m.clock())
		r[in.a] = m.heap[clock+clockNow]
		m.heap[clock+clockNow]++
	case sched.Release:
		order := Release
		if m.object(first)[identity]&lowHalf == 1 {
			order |= Acquire
		}
		m.host.synchronise(first, order)
		r[in.a] = m.release(first)
	case sched.Upgrade:
		r[in.a] = m.upgrade(first)
	}
	m.pc++
}

// accessOf returns what the pending atomic operation would do if it read old.
func (m *machine) accessOf(old []word) Access {
	switch in := &m.code[m.pc]; in.kernelOp() {
	case sched.Load:
		return Read
	case sched.Store:
		return Write
	case sched.CompareExchange:
		if !slices.Equal(old, m.stack[m.fp+in.c:][:len(old)]) {
			return Glance
		}
	default:
		if in.l == updateReplace {
			return Replace
		}
	}
	return Update
}

func (m *machine) valueAt(atomic word) []word {
	return m.heap[atomic+atomicValue : atomic+word(sizeOf(m.heap[atomic]))]
}

// destroyed reports whether the atomic's value at source refers to an object
// whose count has run out. Only a stale load can meet one, and must not.
func (m *machine) destroyed(source word) bool {
	for _, offset := range m.layoutAt(source).refs {
		ref := m.heap[source+word(offset)]
		if inHeap(ref) || ref&tagMask == tagName && m.entry(ref).words == nil {
			if m.layoutOf(ref).counted && !m.counted(ref) {
				return true
			}
		}
	}
	return false
}

func (m *machine) atomic(in *instr, r []word, age int32) {
	ref := r[in.b]
	source := m.host.source(ref, age)
	old := m.valueAt(source)
	access, operand := m.accessOf(old), r[in.c:]
	if in.kernelOp() == sched.CompareExchange {
		operand = operand[len(old):]
	}
	var value []word
	if access.Writes() {
		m.value = append(m.value[:0], operand[:len(old)]...)
		value = m.value
		if in.l >= updateAdd {
			x, y := old[0], value[0]
			value[0] = narrow(m.layoutOf(ref).typ.Elem.Kind, [...]word{x + y, x - y, x & y, x | y, x ^ y}[in.l-updateAdd])
		}
	}
	switch in.kernelOp() {
	case sched.CompareExchange:
		r[in.a] = truth(access == Update)
	case sched.Load:
		copy(r[in.a:], old)
		for _, offset := range m.layoutAt(source).refs {
			m.retain(m.heap[source+word(offset)])
		}
	case sched.Update:
		copy(r[in.a:], old)
	}
	m.host.accessed(ref, age, access, value)
}

// acquire takes a free lock. Its value moves to the holder, so that a held lock
// has just one state whatever is done under it.
func (m *machine) acquire(ref word) {
	lock := m.address(ref)
	if m.heap[m.thread+threadPins] != 0 {
		m.unpin(ref, lock)
	}
	link := m.hold(ref, m.heap[lock+ownedValue], markLock)
	m.heap[link+linkPins], m.heap[lock+lockPins] = m.heap[lock+lockPins], 0
	m.heap[lock+ownedValue], m.heap[lock+lockHeld], m.heap[m.thread+threadWaitsOn] = 0, 1, 0
	m.host.synchronise(ref, Acquire)
}

func (m *machine) unlock(ref word) {
	lock, link := m.address(ref), m.unhold(ref, markLock)
	if link == 0 {
		m.limit("a lock is released by a thread that does not hold it")
	}
	m.heap[lock+ownedValue], m.heap[lock+lockPins], m.heap[lock+lockHeld] = m.heap[link+linkValue], m.heap[link+linkPins], 0
	m.host.synchronise(ref, Release)
}

// link adds an entry at the front of the list whose head is at heap offset head.
func (m *machine) link(head, object, value, mark word) word {
	link := m.allocate(m.own.link)
	entry := m.heap[link:]
	entry[linkNext], entry[linkObject], entry[linkValue], entry[linkMark] = m.heap[head], object, value, mark
	m.heap[head] = link
	return link
}

func (m *machine) hold(object, value, mark word) word {
	link := m.link(m.thread+threadHolds, object, value, mark)
	m.heap[link+linkFiber] = m.heap[m.thread+threadFiber]
	return link
}

// findHold returns the offset of the word that refers to the caller's hold on
// object with one of marks, or 0.
func (m *machine) findHold(object, marks word) word {
	heap := m.heap
	for at := m.thread + threadHolds; heap[at] != 0; at = heap[at] + linkNext {
		link := heap[heap[at]:]
		if link[linkObject] == object && link[linkMark]&marks != 0 && link[linkFiber] == heap[m.thread+threadFiber] {
			return at
		}
	}
	return 0
}

// unhold removes one of the caller's holds and returns it, or null.
func (m *machine) unhold(object, mark word) (link word) {
	if at := m.findHold(object, mark); at != 0 {
		link = m.heap[at]
		m.heap[at] = m.heap[link+linkNext]
	}
	return link
}

// holds visits the locks and marks of a thread, and of its fibers.
func holds(heap []word, thread word) func(func(object, mark word) bool) {
	return func(visit func(object, mark word) bool) {
		for link := heap[thread+threadHolds]; link != 0 && visit(heap[link+linkObject], heap[link+linkMark]); {
			link = heap[link+linkNext]
		}
	}
}
