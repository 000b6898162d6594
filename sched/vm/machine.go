package vm

import (
	"cmp"
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/prim"
)

// Options are the settings of a World or Stepper.
type Options struct {
	Config sched.Config

	// MaxHeap bounds the program's own data, in bytes; 0 means 1 GiB.
	MaxHeap uint64

	// PageWords is about how much of a long buffer a Stepper keeps in one piece; 0 is a good size.
	PageWords int

	// Interrupt, if set, is called now and then during a long step. An error
	// abandons the step, and comes back inside a *Limit.
	Interrupt func() error

	// Claim, if set, is called before the heap grows by much, with about how many more
	// bytes the machine will then need. It refuses by making Interrupt fail.
	Claim func(bytes uint64)

	// Overdue, if set, is called when a thread's local code has run for so long that it may never end.
	Overdue func()
}

// A host is the driver's side of the operations that reach beyond one thread.
type host interface {
	// locate returns the heap offset of a named object that can change.
	locate(name word) word
	// synchronise passes views between the running thread and an object.
	synchronise(object word, order Order)
	// source returns the offset of the value that an atomic operation reads.
	source(atomic word, age int32) word
	// accessed finishes an atomic operation; value is nil if it writes nothing.
	accessed(atomic word, age int32, access Access, value []word)
	// spawned registers a new thread, and returns its handle.
	spawned(record, name word) word
	joined(handle word)
	// runs reports whether a handle is that of the running thread.
	runs(handle word) bool
	notify(condition word, all bool, choice int32)
	print(stream word, text []byte)
	passed(Pass)
	// collect frees garbage. The running thread's stack has been saved.
	collect()
}

// A machine runs one thread at a time on one heap.
type machine struct {
	*Program
	options Options
	host    host

	code      []instr // the program's, or a core's
	heap      []word
	texts     [][]byte
	textBytes int
	collectAt int // the size at which to collect garbage
	globals   word
	frozen    []word // the module variables, once they cannot change

	// The running thread. While it is paused these are in its record.
	thread word
	stack  []word
	pc     int32
	fp     int32
	depth  int32
	spare  int32 // how much deeper than sched.MaxDepth its calls may go; negative for a small stack
	parent word  // paused while a thread that it spawned runs its first local code
	child  word  // spawned, and yet to run its first local code

	poisons    bool // see poison
	trapped    bool
	trial      bool // the code is being followed only to see where it leads
	inAction   bool
	probe      word // during a trial of an action, the end of the heap when it began
	probeFrame word // and its frame pointer
	awaited    awaited
	timedOut   bool
	hot        bool // the heap may have a long buffer that is not all frozen
	metTimer   bool // since this was cleared, a timer was used that time moves on by itself
	metClock   bool // since this was cleared; local code can, by starting a timer

	fuel      int
	burnt     int // see passes
	watchdog  watchdog
	copier    copier
	leaks     *leaks        // nil in a World
	copies    map[word]word // an index of the running thread's threadCopies
	resumed   []string      // see World.Resumed
	noting    func(*ir.Type, []word)
	registers []word  // scratch for guardHolds
	offsets   []int32 // scratch for refsOf
	gathered  []word  // scratch for a buffer's elements
	value     []word  // scratch for an atomic's new value
}

// awaited is what an action was waiting for when it gave up.
type awaited struct {
	cell, marks, timer word
}

const minimumHeap = 1 << 14

func (m *machine) init(p *Program, options Options, host host) {
	if options.MaxHeap == 0 {
		options.MaxHeap = 1 << 30
	}
	options.PageWords = cmp.Or(options.PageWords, defaultPageWords)
	options.MaxHeap = min(options.MaxHeap, 1<<33) // offsets and sizes must fit in 31 bits
	*m = machine{
		Program: p, code: p.code, options: options, host: host,
		heap: make([]word, 1, 1024), stack: make([]word, 256), collectAt: minimumHeap, fuel: pollInterval,
	}
	m.copier.machine = m
}

// boot makes the module variables and the main thread, and enters that.
func (m *machine) boot() {
	m.globals = m.allocate(m.own.globals)
	m.heap[m.globals] |= flagOpen
	if m.readsClock {
		clock := m.allocate(m.own.clock)
		m.heap[m.globals+globalsClock] = clock
	}
	m.enter(m.newThread(m.startMain, 0))
	m.heap[m.thread+threadBuilding] = 1
}

func (m *machine) newThread(start *function, body word) word {
	stack := m.newStack(start, body)
	record := m.allocate(m.own.thread)
	copy(m.heap[record:], m.threadTemplate)
	m.heap[record+threadStack] = stack
	return record
}

func (m *machine) reserve(size int) word {
	at := len(m.heap)
	if size > cap(m.heap)-at {
		m.checkSize(word(at) + word(size))
		m.claim(at + max(size, at))
		m.heap = slices.Grow(m.heap, max(size, at))
	}
	m.heap = m.heap[:at+size]
	clear(m.heap[at:])
	return word(at)
}

// claim asks for room for a heap of this many words, and for the copier's tables beside it.
func (m *machine) claim(words int) {
	const claimFrom, bytesPerWord = 1 << 17, 32
	if words >= claimFrom && m.options.Claim != nil {
		m.options.Claim(uint64(words) * bytesPerWord)
		m.checkInterrupt()
	}
}

// checkSize abandons the step if this many words are too many. A trial of an action
// is exempt from that and from interrupts: it is short, and Ready cannot fail.
func (m *machine) checkSize(words word) {
	if words > m.options.MaxHeap/8 && m.probe == 0 {
		m.limit("the program's own data outgrew the memory budget")
	}
}

func (m *machine) allocate(l *layout) word {
	object := m.reserve(l.size)
	m.heap[object] = header(l, l.size)
	if l.counted {
		m.heap[object+identity] = 1
	}
	return object
}

func (m *machine) layoutAt(object word) *layout { return m.layouts[m.heap[object]&layoutMask] }

// refsOf returns the offsets of the references in object, until the next call.
func (m *machine) refsOf(object []word) []int32 {
	l := m.layouts[object[0]&layoutMask]
	switch l.shape {
	case shapeArray:
		m.offsets = m.offsets[:0]
		for at := arrayStart; at < sizeOf(object[0]) && len(l.refs) > 0; at += l.size {
			for _, ref := range l.refs {
				m.offsets = append(m.offsets, int32(at)+ref)
			}
		}
	case shapeStack:
		m.offsets = m.offsets[:0]
		for i := range int32(object[stackRefs]) {
			m.offsets = append(m.offsets, stackStart+i)
		}
	default:
		return l.refs
	}
	return m.offsets
}

// eachObject visits the objects of a heap or image, garbage included.
func (p *Program) eachObject(heap []word, visit func(at int, l *layout)) {
	for at := 1; at < len(heap); {
		l := p.layouts[heap[at]&layoutMask]
		visit(at, l)
		if l.shape == shapeArray {
			at += int(heap[at+arrayCapacity])
		} else {
			at += sizeOf(heap[at])
		}
	}
}

// address returns the heap offset of an object that is not null and can change.
func (m *machine) address(ref word) word {
	if inHeap(ref) {
		return ref
	}
	m.checkNotPinned(ref)
	return m.host.locate(ref)
}

// object returns the words of an object that is not null, until the heap grows.
func (m *machine) object(ref word) []word {
	if inHeap(ref) {
		return m.heap[ref:]
	}
	m.checkNotPinned(ref)
	if entry := m.entry(ref); entry.words != nil {
		return entry.words
	}
	at := m.host.locate(ref)
	return m.heap[at:]
}

// layoutOf returns the layout of an object that is not null.
func (m *machine) layoutOf(ref word) *layout {
	if inHeap(ref) {
		return m.layoutAt(ref)
	}
	m.checkNotPinned(ref)
	return m.entry(ref).layout
}

// counted reports whether counting applies to ref.
func (m *machine) counted(ref word) bool {
	return ref != 0 && ref&tagMask != tagText && ref&tagMask != tagLocalText &&
		m.layoutOf(ref).counted && m.object(ref)[identity]&lowHalf != 0
}

func (m *machine) retain(ref word) {
	if m.probe == 0 && m.counted(ref) {
		at := m.address(ref)
		m.heap[at+identity]++
	}
}

// release returns ref if it must now be dropped.
func (m *machine) release(ref word) word {
	at := m.address(ref)
	m.heap[at+identity]--
	if m.heap[at+identity]&lowHalf != 0 || m.layoutAt(at).drop == nil {
		return 0
	}
	return ref
}

func (m *machine) upgrade(ref word) word {
	if !m.counted(ref) || m.object(ref)[0]&flagOpen != 0 {
		return 0
	}
	m.retain(ref)
	return ref
}

func (m *machine) text(t word) []byte {
	switch t & tagMask {
	case tagLocalText:
		return m.texts[uint32(t)]
	case tagText:
		return prim.Text(m.Program.texts.texts.at(uint32(t)))
	}
	return nil
}

// newText registers text, of which fresh bytes are newly allocated.
func (m *machine) newText(text []byte, fresh int) word {
	if len(text) == 0 {
		return 0
	}
	m.checkSize(word(len(text)) / 4)
	m.texts = append(m.texts, text)
	if m.textBytes += fresh + 24; m.textBytes/8 > m.collectAt {
		m.refuel(0)
	}
	return tagLocalText | word(len(m.texts)-1)
}

// newStack returns the saved stack of a call that has not begun.
func (m *machine) newStack(start *function, body word) word {
	words := [...]word{stackRefs: 1, body, 1, 0, word(start.entry)}
	saved := words[:]
	if body == 0 {
		saved = []word{stackRefs: 0, 1, 0, word(start.entry)}
	}
	saved[0] = header(m.own.stack, len(saved))
	at := m.reserve(len(saved))
	copy(m.heap[at:], saved)
	return at
}

// frames visits each frame of the running stack, innermost first.
func (m *machine) frames(visit func(pc, fp int32) bool) {
	for pc, fp := m.pc, m.fp; visit(pc, fp) && fp > 1; {
		pc = int32(m.stack[fp-1]) - 1
		fp -= m.code[pc].a
	}
}

// saveStack copies the live registers to the heap: the references, the frame
// pointer and depth, then each frame's pc and other words, innermost first.
func (m *machine) saveStack() word {
	at := len(m.heap)
	heap := append(m.heap, 0, 0)
	for pc, fp := range m.frames {
		for _, r := range m.liveIn(pc, fp).refs {
			heap = append(heap, m.stack[fp+r])
		}
	}
	heap[at+stackRefs] = word(len(heap) - at - stackStart)
	heap = append(heap, word(m.fp), word(m.depth)|word(m.spare)<<32)
	for pc, fp := range m.frames {
		heap = append(heap, word(pc))
		for _, r := range m.liveIn(pc, fp).scalars {
			heap = append(heap, m.stack[fp+r])
		}
	}
	heap[at] = header(m.own.stack, len(heap)-at)
	m.heap = heap
	return word(at)
}

func (m *machine) restoreStack(saved []word) {
	refs, rest := saved[stackStart:], saved[stackStart+saved[stackRefs]:sizeOf(saved[0])]
	m.fp, m.depth, m.spare, m.pc = int32(rest[0]), int32(rest[1]), int32(rest[1]>>32), int32(rest[2])
	rest = rest[2:]
	if m.poisons {
		m.poison()
	}
	for fp, callee := m.fp, int32(0); len(rest) > 0; callee = fp {
		pc := int32(rest[0])
		if callee != 0 {
			m.stack[callee-1] = word(pc + 1)
			fp -= m.code[pc].a
		}
		m.growStack(fp + m.sites[pc].function.size)
		frame := m.liveIn(pc, fp)
		for i, r := range frame.refs {
			m.stack[fp+r] = refs[i]
		}
		for i, r := range frame.scalars {
			m.stack[fp+r] = rest[1+i]
		}
		refs, rest = refs[len(frame.refs):], rest[1+len(frame.scalars):]
	}
}

// poison fills the stack that is about to be restored, so that a register which was left
// out as dead holds neither its old value nor a reference to anything.
func (m *machine) poison() {
	const deadWord = 0xdeaddeaddeaddead
	top := m.fp + m.sites[m.pc].function.size
	m.growStack(top)
	for i := range m.stack[:top] {
		m.stack[i] = deadWord
	}
}

func (m *machine) growStack(size int32) {
	if int(size)+1 >= len(m.stack) {
		m.checkSize(word(size))
		m.stack = append(m.stack, make([]word, int(size)+1)...)
	}
}

// enter makes a paused thread the running one. Its record stays as it was
// until pause, so a step that changes nothing can simply be abandoned.
func (m *machine) enter(thread word) {
	m.thread, m.copies = thread, nil
	if saved := m.heap[thread+threadStack]; saved != 0 {
		m.restoreStack(m.heap[saved:])
	} else {
		m.pc, m.fp, m.depth = 0, 1, 0 // it has no operands, but they can be read
	}
}

func (m *machine) pause() {
	if m.status() == statusRunning {
		saved := m.saveStack()
		m.heap[m.thread+threadStack] = saved
	}
}

func (m *machine) status() word { return m.heap[m.thread+threadStatus] }

// end gives the running thread a status from which it runs no more code.
func (m *machine) end(status, message word) {
	pc, record := m.userPC(), m.heap[m.thread:]
	record[threadStatus], record[threadMessage], record[threadSite], record[threadStack] = status, message, word(pc), 0
	m.inAction = false
}

func (m *machine) panicWith(message string) {
	m.end(statusPanicked, m.Program.texts.intern([]byte(message)))
}

// userPC returns the innermost pc of the running stack that is in the user's code.
func (m *machine) userPC() int32 {
	for pc := range m.frames {
		if m.sites[pc].span.IsValid() {
			return pc
		}
	}
	return m.pc
}

func (m *machine) userSpan() source.Span {
	if m.status() != statusRunning {
		return m.sites[m.heap[m.thread+threadSite]].span
	}
	return m.sites[m.userPC()].span
}

// limit abandons the step.
func (m *machine) limit(reason string) {
	panic(&Limit{Reason: reason, Span: m.userSpan()})
}
