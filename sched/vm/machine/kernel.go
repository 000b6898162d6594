package machine

import (
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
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

// Pending returns the operation at which the running thread has paused.
func (m *Machine) Pending() sched.Op {
	switch m.Status() {
	case mem.StatusRunning:
		return m.Code[m.PC].KernelOp()
	case mem.StatusSpinning:
		return sched.Spin
	}
	return sched.Fail
}

// Operands returns the first two operands of the pending operation. They mean
// nothing where it has fewer.
func (m *Machine) Operands() (first, second word) {
	in := &m.Code[m.PC]
	return m.Stack[m.FP+in.B], m.Stack[m.FP+in.C]
}

// Target returns the object of the pending operation, or null.
func (m *Machine) Target() word {
	first, _ := m.Operands()
	switch op := m.Pending(); {
	case op == sched.Action && m.Code[m.PC].L == bytecode.ActionWatch:
		return 0
	case op <= sched.Action, op == sched.Join, op == sched.Release, op == sched.Upgrade:
		return first
	case op == sched.Now:
		return m.Clock()
	}
	return 0
}

// Wanted returns the lock that the pending operation would have to wait for, or null.
func (m *Machine) Wanted() word {
	switch first, second := m.Operands(); m.Pending() {
	case sched.Lock:
		return first
	case sched.Wake:
		return second
	}
	return 0
}

func (m *Machine) IsHeld(lock word) bool { return m.Object(lock)[mem.LockHeld] != 0 }
func (m *Machine) Asleep() bool          { return m.Heap[m.Thread+mem.ThreadAsleep] != 0 }

// Situation returns what decides whether the pending operation is enabled. Only the host
// knows whether a thread has finished, and only an attempt tells whether an action awaits.
func (m *Machine) Situation() (s sched.Situation) {
	s.Steady = m.Options.Config.NoSpurious
	switch first, second := m.Operands(); m.Pending() {
	case sched.Lock:
		s.Held = m.IsHeld(first)
	case sched.Wake:
		s.Asleep, s.Held = m.Asleep(), m.IsHeld(second)
	case sched.Rouse:
		s.Asleep = m.Asleep()
		s.Due = s.Asleep && m.canTimeOut(second)
	case sched.Sleep:
		if s.Due = m.canFire(first); m.Options.Config.NoTimeouts && m.Sites[m.PC].Within.Short == "_time_out" { // of a task
			s.Due = false
		}
	}
	return s
}

func (m *Machine) canTimeOut(timer word) bool {
	return !m.Options.Config.NoTimeouts && m.canFire(timer)
}

// GuardHolds reports whether the pending action can go on, without taking it.
func (m *Machine) GuardHolds() bool {
	pc, fp, depth := m.PC, m.FP, m.Depth
	record := [mem.ThreadLocals]word(m.Heap[m.Thread:])
	m.registers = append(m.registers[:0], m.Stack[fp:fp+m.Sites[pc].Function.Size]...)
	m.Probe, m.probeFrame, m.TimedOut = word(len(m.Heap)), word(fp), false
	m.perform(0)
	stop := m.run()
	m.PC, m.FP, m.Depth, m.Probe, m.InAction = pc, fp, depth, 0, false
	copy(m.Stack[fp:], m.registers)
	copy(m.Heap[m.Thread:], record[:]) // in case the guard failed
	return stop != stopAwaited
}

// Advance takes the pending operation, which must be enabled, and runs on to the
// next. It returns false, having changed nothing, if an action awaits after all.
func (m *Machine) Advance(choice int32) bool {
	pc, fp, depth := m.PC, m.FP, m.Depth
	m.TimedOut = false
	m.perform(choice)
	if m.Child != 0 {
		m.Pause()
		m.Parent = m.Thread
		m.Enter(m.Child)
		m.Child = 0
		m.RunLocal()
		m.Pause()
		m.Enter(m.Parent)
		m.Parent = 0
	}
	if m.Status() == mem.StatusRunning && m.RunLocal() == stopAwaited {
		m.PC, m.FP, m.Depth, m.InAction = pc, fp, depth, false
		return false
	}
	return true
}

func (m *Machine) RunLocal() stop {
	if m.watchdog = (Watchdog{}); m.Options.Config.Patience > 0 {
		m.refuel(PollInterval) // so that earlier steps have no say in where it runs out
	}
	stop := m.run()
	if m.Own.Words.Inside != 0 {
		m.checkOutside()
	}
	return stop
}

// perform does the pending operation alone. The driver deals with Exit, Fail and Spin.
func (m *Machine) perform(choice int32) {
	in := &m.Code[m.PC]
	r := m.Stack[m.FP:]
	first, second := m.Operands()
	switch op := in.KernelOp(); op {
	case sched.Load, sched.Store, sched.Update, sched.CompareExchange:
		m.atomic(in, r, choice)
	case sched.Lock:
		m.acquire(first)
	case sched.TryLock:
		free := !m.IsHeld(first)
		if r[in.A] = mem.Truth(free); free {
			m.acquire(first)
		}
	case sched.Unlock:
		m.unlock(first)
	case sched.Wait:
		m.unlock(second)
		m.Heap[m.Thread+mem.ThreadAsleep], m.Heap[m.Thread+mem.ThreadWaitsOn] = first, second
	case sched.Wake:
		m.Heap[m.Thread+mem.ThreadAsleep] = 0
		m.acquire(second)
	case sched.Rouse:
		m.Heap[m.Thread+mem.ThreadAsleep] = 0
		if r[in.A] = mem.Truth(choice != sched.TimedOut); choice == sched.TimedOut {
			m.fire(second)
		}
	case sched.NotifyOne, sched.NotifyAll:
		m.Host.Notify(first, op == sched.NotifyAll, choice)
	case sched.Action:
		if m.InAction = true; in.L != bytecode.ActionWatch {
			r[in.A] = m.Object(first)[mem.OwnedValue]
		}
	case sched.Spawn:
		m.Child = m.newThread(m.StartThread, first)
		if m.Uses(ir.Unique) {
			m.Heap[m.Child+mem.ThreadUniques] = m.unique()
		}
		r[in.A] = m.Host.Spawned(m.Child, second)
	case sched.Join:
		m.Host.Joined(first)
	case sched.Finish:
		record := m.Heap[m.Thread:]
		clear(record[mem.ThreadStack:len(m.ThreadTemplate)])
		record[mem.ThreadStatus] = mem.StatusFinished
	case sched.Print:
		m.Host.Print(first, m.Text(second))
	case sched.Choose:
		r[in.A] = word(choice)
	case sched.Sleep:
		m.fire(first)
	case sched.Now:
		r[in.A] = m.read()
	case sched.Release:
		order := Release
		if m.Object(first)[mem.Identity]&mem.LowHalf == 1 {
			order |= Acquire
		}
		m.Host.Synchronise(first, order)
		r[in.A] = m.release(first)
	case sched.Upgrade:
		r[in.A] = m.upgrade(first)
	}
	m.PC++
}

// AccessOf returns what the pending atomic operation would do if it read old.
func (m *Machine) AccessOf(old []word) Access {
	switch in := &m.Code[m.PC]; in.KernelOp() {
	case sched.Load:
		return Read
	case sched.Store:
		return Write
	case sched.CompareExchange:
		if !slices.Equal(old, m.Stack[m.FP+in.C:][:len(old)]) {
			return Glance
		}
	default:
		if in.L == bytecode.UpdateReplace {
			return Replace
		}
	}
	return Update
}

func (m *Machine) ValueAt(atomic word) []word {
	return m.Heap[atomic+mem.AtomicValue : atomic+word(mem.SizeOf(m.Heap[atomic]))]
}

// Destroyed reports whether the atomic's value at source refers to an object
// whose count has run out. Only a stale load can meet one, and must not.
func (m *Machine) Destroyed(source word) bool {
	for _, offset := range m.LayoutAt(source).Refs {
		ref := m.Heap[source+word(offset)]
		if mem.InHeap(ref) || ref&mem.TagMask == mem.TagName && m.Entry(ref).Words == nil {
			if m.LayoutOf(ref).Counted && !m.Counted(ref) {
				return true
			}
		}
	}
	return false
}

func (m *Machine) atomic(in *bytecode.Instr, r []word, age int32) {
	ref := r[in.B]
	source := m.Host.Source(ref, age)
	old := m.ValueAt(source)
	access, operand := m.AccessOf(old), r[in.C:]
	if in.KernelOp() == sched.CompareExchange {
		operand = operand[len(old):]
	}
	var value []word
	if access.Writes() {
		m.value = append(m.value[:0], operand[:len(old)]...)
		value = m.value
		if in.L >= bytecode.UpdateAdd {
			x, y := old[0], value[0]
			value[0] = Narrow(m.LayoutOf(ref).Type.Elem.Kind, [...]word{x + y, x - y, x & y, x | y, x ^ y}[in.L-bytecode.UpdateAdd])
		}
	}
	switch in.KernelOp() {
	case sched.CompareExchange:
		r[in.A] = mem.Truth(access == Update)
	case sched.Load:
		copy(r[in.A:], old)
		for _, offset := range m.LayoutAt(source).Refs {
			m.retain(m.Heap[source+word(offset)])
		}
	case sched.Update:
		copy(r[in.A:], old)
	}
	m.Host.Accessed(ref, age, access, value)
}

// acquire takes a free lock. Its value moves to the holder, so that a held lock
// has just one state whatever is done under it.
func (m *Machine) acquire(ref word) {
	lock := m.Address(ref)
	if m.Heap[m.Thread+mem.ThreadPins] != 0 {
		m.Host.Acquiring(ref, lock)
	}
	link := m.hold(ref, m.Heap[lock+mem.OwnedValue], mem.MarkLock)
	m.Heap[link+mem.LinkPins], m.Heap[lock+mem.LockPins] = m.Heap[lock+mem.LockPins], 0
	m.Heap[lock+mem.OwnedValue], m.Heap[lock+mem.LockHeld], m.Heap[m.Thread+mem.ThreadWaitsOn] = 0, 1, 0
	m.Host.Synchronise(ref, Acquire)
}

func (m *Machine) unlock(ref word) {
	lock, link := m.Address(ref), m.unhold(ref, mem.MarkLock)
	if link == 0 {
		m.Limit("a lock is released by a thread that does not hold it")
	}
	m.Heap[lock+mem.OwnedValue], m.Heap[lock+mem.LockPins], m.Heap[lock+mem.LockHeld] = m.Heap[link+mem.LinkValue], m.Heap[link+mem.LinkPins], 0
	m.Host.Synchronise(ref, Release)
}

// Link adds an entry at the front of the list whose head is at heap offset head.
func (m *Machine) Link(head, object, value, mark word) word {
	link := m.Allocate(m.Own.Link)
	entry := m.Heap[link:]
	entry[mem.LinkNext], entry[mem.LinkObject], entry[mem.LinkValue], entry[mem.LinkMark] = m.Heap[head], object, value, mark
	m.Heap[head] = link
	return link
}

func (m *Machine) hold(object, value, mark word) word {
	link := m.Link(m.Thread+mem.ThreadHolds, object, value, mark)
	m.Heap[link+mem.LinkFiber] = m.Heap[m.Thread+mem.ThreadFiber]
	return link
}

// FindHold returns the offset of the word that refers to the caller's hold on
// object with one of marks, or 0.
func (m *Machine) FindHold(object, marks word) word {
	heap := m.Heap
	for at := m.Thread + mem.ThreadHolds; heap[at] != 0; at = heap[at] + mem.LinkNext {
		link := heap[heap[at]:]
		if link[mem.LinkObject] == object && link[mem.LinkMark]&marks != 0 && link[mem.LinkFiber] == heap[m.Thread+mem.ThreadFiber] {
			return at
		}
	}
	return 0
}

// unhold removes one of the caller's holds and returns it, or null.
func (m *Machine) unhold(object, mark word) (link word) {
	if at := m.FindHold(object, mark); at != 0 {
		link = m.Heap[at]
		m.Heap[at] = m.Heap[link+mem.LinkNext]
	}
	return link
}

// Holds visits the locks and marks of a thread, and of its fibers.
func Holds(heap []word, thread word) func(func(object, mark word) bool) {
	return func(visit func(object, mark word) bool) {
		for link := heap[thread+mem.ThreadHolds]; link != 0 && visit(heap[link+mem.LinkObject], heap[link+mem.LinkMark]); {
			link = heap[link+mem.LinkNext]
		}
	}
}

// AwaitedHold returns the object, or null, whose holders keep a blocked thread from going on,
// and the marks by which they do.
func (m *Machine) AwaitedHold() (object, marks word) {
	if m.Pending() == sched.Action {
		return m.awaited.cell, m.awaited.marks
	}
	return m.Wanted(), mem.MarkLock
}
