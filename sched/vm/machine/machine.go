package machine

import (
	"cmp"
	"slices"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/prim"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/mem"
	"pepcheck/sched/vm/opaque"
)

// Options are the settings of a machine.
type Options struct {
	Config sched.Config

	// MaxHeap bounds the program's own data, in bytes; 0 means 1 GiB.
	MaxHeap uint64

	// PageWords is about how much of a long buffer a search keeps in one piece; 0 is a good size.
	PageWords int

	// Poison fills the registers that are dead with junk whenever a stack is restored.
	Poison bool

	// Interrupt, if set, is called now and then during a long step. An error
	// abandons the step, and comes back inside a *Limit.
	Interrupt func() error

	// Claim, if set, is called before the heap grows by much, with about how many more
	// bytes the machine will then need. It refuses by making Interrupt fail.
	Claim func(bytes uint64)

	// Overdue, if set, is called when a thread's local code has run for so long that it may never end.
	Overdue func()
}

// A Host is the driver's side of the operations that reach beyond one thread.
type Host interface {
	// Locate returns the heap offset of a named object that can change.
	Locate(name word) word
	// Lend is Locate for a look ahead, which changes nothing.
	Lend(name word) Loan
	// Synchronise passes views between the running thread and an object.
	Synchronise(object word, order Order)
	// Source returns the offset of the value that an atomic operation reads.
	Source(atomic word, age int32) word
	// Accessed finishes an atomic operation; value is nil if it writes nothing.
	Accessed(atomic word, age int32, access Access, value []word)
	// Spawned registers a new thread, and returns its handle.
	Spawned(record, name word) word
	Joined(handle word)
	// Runs reports whether a handle is that of the running thread.
	Runs(handle word) bool
	Notify(condition word, all bool, choice int32)
	Print(stream word, text []byte)
	Passed(bytecode.Pass)
	// Acquiring is called when a thread that has pins takes a lock; see CheckNotPinned.
	Acquiring(name, lock word)
	// UsesLeaked tells of a use of a field of an object that has FlagLeaked.
	UsesLeaked(header, offset word, writes bool)
	// StrayUnmark tells that the running thread gives up a mark that it does not have.
	StrayUnmark()
	// Collect frees garbage. The running thread's stack has been saved.
	Collect()
}

// A Machine runs one thread at a time on one heap.
type Machine struct {
	*bytecode.Program
	Options Options
	Host    Host

	Code      []bytecode.Instr // the program's, or the host's copy
	Heap      []word
	Texts     [][]byte
	TextBytes int
	flat      *flatTexts
	CollectAt int // the size at which to collect garbage
	Globals   word
	Frozen    []word // the module variables, once they cannot change

	// The running thread. While it is paused these are in its record.
	Thread word
	Position
	Parent word // paused while a thread that it spawned runs its first local code
	Child  word // spawned, and yet to run its first local code

	Trapped    bool
	Trial      bool                // the code is being followed only to see where it leads
	Tried      []*bytecode.Stretch // that trials have come to and no run has, since this was cleared
	InAction   bool
	Probe      word // during a trial of an action, the end of the heap when it began
	probeFrame word // and its frame pointer
	awaited    awaited
	TimedOut   bool
	Hot        bool // the heap may have a long buffer that is not all frozen
	MetTimer   bool // since this was cleared, a timer was used that time moves on by itself
	MetClock   bool // since this was cleared; local code can, by starting a timer

	Needs     func(Need) // if set, is told which times the program tells apart
	Latest    word       // since this was cleared, the latest reading as an Instant
	Moved     word       // since this was cleared, the milliseconds by which Instants were moved, if Needs is set
	Started   word       // since this was cleared, the milliseconds of the shortest timer that was started
	stall     word       // the milliseconds that the clock allows; see CountsStalls
	lookahead *lookahead

	Additions int // to opaque sums, since this was cleared

	Fuel       int
	Burnt      int // see passes
	watchdog   Watchdog
	Copier     copier
	routines   []routine                      // for Program.builtins
	Observer   func(bytecode.Builtin, []word) // see Variant.Rehearsal
	Copies     map[word]word                  // an index of the running thread's ThreadCopies
	Resumed    []string                       // see World.Resumed
	NamesTasks bool                           // after their functions; all objects must be in the heap or constant
	Noting     func(*ir.Type, []word)
	registers  []word  // scratch for GuardHolds
	offsets    []int32 // scratch for RefsOf
	counting   []int32 // see consecutive
	gathered   []word  // scratch for a buffer's elements
	value      []word  // scratch for an atomic's new value
}

// A Position is the registers of a thread, and where it is in its code.
type Position struct {
	Stack []word
	PC    int32
	FP    int32
	Depth int32
	Spare int32 // how much deeper than sched.MaxDepth its calls may go; negative for a small stack
}

// LeastStack is the length that a Stack starts with.
const LeastStack = 256

// awaited is what an action was waiting for when it gave up.
type awaited struct {
	cell, marks, timer word
}

const MinimumHeap = 1 << 14

func (m *Machine) Init(p *bytecode.Program, options Options, host Host) {
	if options.MaxHeap == 0 {
		options.MaxHeap = 1 << 30
	}
	options.PageWords = cmp.Or(options.PageWords, defaultPageWords)
	options.MaxHeap = min(options.MaxHeap, 1<<33) // offsets and sizes must fit in 31 bits
	*m = Machine{
		Program: p, Code: p.Code, Options: options, Host: host, flat: &flatTexts{},
		Heap: make([]word, 1, 1024), Position: Position{Stack: make([]word, LeastStack)}, CollectAt: MinimumHeap, Fuel: PollInterval,
	}
	m.Copier.Machine, m.stall = m, allowedStall(p, options.Config.Clock)
	for _, key := range p.Builtins {
		if run := opaqueBuiltin(key.Op); run != nil {
			m.routines = append(m.routines, routine{run: run})
		} else {
			m.routines = append(m.routines, routineFor(key))
		}
	}
}

// Boot makes the module variables and the main thread, and enters that.
func (m *Machine) Boot() {
	m.Globals = m.Allocate(m.Own.Globals)
	m.Heap[m.Globals] |= mem.FlagOpen
	if m.HasClock() {
		clock := m.Allocate(m.Own.Clock)
		m.Heap[m.Globals+bytecode.GlobalsClock] = clock
	}
	m.Enter(m.newThread(m.StartMain, 0))
	m.Heap[m.Thread+mem.ThreadBuilding] = 1
}

func (m *Machine) newThread(start *bytecode.Function, body word) word {
	stack := m.newStack(start, body)
	record := m.Allocate(m.Own.Thread)
	copy(m.Heap[record:], m.ThreadTemplate)
	m.Heap[record+mem.ThreadStack] = stack
	m.inherit(record, body)
	return record
}

func (m *Machine) reserve(size int) word {
	at := len(m.Heap)
	if size > cap(m.Heap)-at {
		m.CheckSize(word(at) + word(size))
		m.claim(at + max(size, at))
		m.Heap = slices.Grow(m.Heap, max(size, at))
	}
	m.Heap = m.Heap[:at+size]
	clear(m.Heap[at:])
	return word(at)
}

// claim asks for room for a heap of this many words, and for the copier's tables beside it.
func (m *Machine) claim(words int) {
	const claimFrom, bytesPerWord = 1 << 17, 32
	if words >= claimFrom && m.Options.Claim != nil {
		m.Options.Claim(uint64(words) * bytesPerWord)
		m.CheckInterrupt()
	}
}

// CheckSize abandons the step if this many words are too many. A trial of an action
// is exempt from that and from interrupts: it is short, and Ready cannot fail.
func (m *Machine) CheckSize(words word) {
	if words > m.Options.MaxHeap/8 && m.Probe == 0 {
		m.Limit("the program's own data outgrew the memory budget")
	}
}

func (m *Machine) Allocate(l *bytecode.Layout) word {
	object := m.reserve(l.Size)
	m.Heap[object] = bytecode.Header(l, l.Size)
	if l.Counted {
		m.Heap[object+mem.Identity] = 1
	}
	return object
}

func (m *Machine) LayoutAt(object word) *bytecode.Layout {
	return m.Layouts[m.Heap[object]&mem.LayoutMask]
}

// RefsOf returns the offsets of the references in object, until the next call.
func (m *Machine) RefsOf(object []word) []int32 {
	l := m.Layouts[object[0]&mem.LayoutMask]
	switch l.Shape {
	case bytecode.ShapeArray:
		if l.Size == 1 || len(l.Refs) == 0 {
			return m.consecutive(len(l.Refs) * (mem.SizeOf(object[0]) - mem.ArrayStart))
		}
		offsets := m.offsets[:0]
		for at := mem.ArrayStart; at < mem.SizeOf(object[0]); at += l.Size {
			for _, ref := range l.Refs {
				offsets = append(offsets, int32(at)+ref)
			}
		}
		m.offsets = offsets
		return offsets
	case bytecode.ShapeStack:
		return m.consecutive(int(object[mem.StackRefs]))
	}
	return l.Refs
}

// consecutive returns the first offsets of an array's elements, which are those of a stack's references too.
func (m *Machine) consecutive(count int) []int32 {
	for len(m.counting) < count {
		m.counting = append(m.counting, int32(mem.ArrayStart+len(m.counting)))
	}
	return m.counting[:count]
}

// Address returns the heap offset of an object that is not null and can change.
func (m *Machine) Address(ref word) word {
	if mem.InHeap(ref) {
		return ref
	}
	m.CheckNotPinned(ref)
	return m.Host.Locate(ref)
}

// Object returns the words of an object that is not null, until the heap grows.
func (m *Machine) Object(ref word) []word {
	if mem.InHeap(ref) {
		return m.Heap[ref:]
	}
	m.CheckNotPinned(ref)
	if entry := m.Entry(ref); entry.Words != nil {
		return entry.Words
	}
	at := m.Host.Locate(ref)
	return m.Heap[at:]
}

// LayoutOf returns the layout of an object that is not null.
func (m *Machine) LayoutOf(ref word) *bytecode.Layout {
	if mem.InHeap(ref) {
		return m.LayoutAt(ref)
	}
	m.CheckNotPinned(ref)
	return m.Entry(ref).Layout
}

// Counted reports whether counting applies to ref.
func (m *Machine) Counted(ref word) bool {
	return ref != 0 && ref&mem.TagMask != mem.TagText && ref&mem.TagMask != mem.TagLocalText &&
		m.LayoutOf(ref).Counted && m.Object(ref)[mem.Identity]&mem.LowHalf != 0
}

func (m *Machine) retain(ref word) {
	if m.Probe == 0 && m.Counted(ref) {
		at := m.Address(ref)
		m.Heap[at+mem.Identity]++
	}
}

// release returns ref if it must now be dropped.
func (m *Machine) release(ref word) word {
	at := m.Address(ref)
	m.Heap[at+mem.Identity]--
	if m.Heap[at+mem.Identity]&mem.LowHalf != 0 || m.LayoutAt(at).Drop == nil {
		return 0
	}
	return ref
}

func (m *Machine) upgrade(ref word) word {
	if !m.Counted(ref) || m.Object(ref)[0]&mem.FlagOpen != 0 {
		return 0
	}
	m.retain(ref)
	return ref
}

func (m *Machine) Text(t word) []byte {
	switch t & mem.TagMask {
	case mem.TagLocalText:
		return m.Texts[uint32(t)]
	case mem.TagText:
		if opaque.Is(t) {
			return prim.Text("?")
		}
		if bytecode.IsRope(t) {
			return m.flat.text(m.Program, t)
		}
		return prim.Text(m.Program.Texts.Texts.At(uint32(t)))
	}
	return nil
}

// newText registers text, of which fresh bytes are newly allocated.
func (m *Machine) newText(text []byte, fresh int) word {
	if len(text) == 0 {
		return 0
	}
	m.CheckSize(word(len(text)) / 4)
	m.Texts = append(m.Texts, text)
	if m.TextBytes += fresh + 24; m.TextBytes/8 > m.CollectAt {
		m.refuel(0)
	}
	return mem.TagLocalText | word(len(m.Texts)-1)
}

// newStack returns the saved stack of a call that has not begun.
func (m *Machine) newStack(start *bytecode.Function, body word) word {
	words := [...]word{mem.StackRefs: 1, body, 1, 0, word(start.Entry)}
	saved := words[:]
	if body == 0 {
		saved = []word{mem.StackRefs: 0, 1, 0, word(start.Entry)}
	}
	saved[0] = bytecode.Header(m.Own.Stack, len(saved))
	at := m.reserve(len(saved))
	copy(m.Heap[at:], saved)
	return at
}

// Frames visits each frame of the running stack, innermost first.
func (m *Machine) Frames(visit func(pc, fp int32) bool) {
	for pc, fp := m.PC, m.FP; visit(pc, fp) && fp > 1; {
		pc = int32(m.Stack[fp-1]) - 1
		fp -= m.Code[pc].A
	}
}

// saveStack copies the live registers to the heap: the references, the frame
// pointer and depth, then each frame's pc and other words, innermost first.
func (m *Machine) saveStack() word {
	at := len(m.Heap)
	heap := append(m.Heap, 0, 0)
	for pc, fp := range m.Frames {
		for _, r := range m.LiveIn(pc, fp).Refs {
			heap = append(heap, m.Stack[fp+r])
		}
	}
	heap[at+mem.StackRefs] = word(len(heap) - at - mem.StackStart)
	heap = append(heap, word(m.FP), word(m.Depth)|word(m.Spare)<<32)
	for pc, fp := range m.Frames {
		heap = append(heap, word(pc))
		for _, r := range m.LiveIn(pc, fp).Scalars {
			heap = append(heap, m.Stack[fp+r])
		}
	}
	heap[at] = bytecode.Header(m.Own.Stack, len(heap)-at)
	m.Heap = heap
	return word(at)
}

func (m *Machine) restoreStack(saved []word) {
	refs, rest := saved[mem.StackStart:], saved[mem.StackStart+saved[mem.StackRefs]:mem.SizeOf(saved[0])]
	m.FP, m.Depth, m.Spare, m.PC = int32(rest[0]), int32(rest[1]), int32(rest[1]>>32), int32(rest[2])
	rest = rest[2:]
	if m.Options.Poison {
		m.poison()
	}
	for fp, callee := m.FP, int32(0); len(rest) > 0; callee = fp {
		pc := int32(rest[0])
		if callee != 0 {
			m.Stack[callee-1] = word(pc + 1)
			fp -= m.Code[pc].A
		}
		m.growStack(fp + m.Sites[pc].Function.Size)
		frame := m.LiveIn(pc, fp)
		for i, r := range frame.Refs {
			m.Stack[fp+r] = refs[i]
		}
		for i, r := range frame.Scalars {
			m.Stack[fp+r] = rest[1+i]
		}
		refs, rest = refs[len(frame.Refs):], rest[1+len(frame.Scalars):]
	}
}

// poison fills the stack that is about to be restored, so that a register which was left
// out as dead holds neither its old value nor a reference to anything.
func (m *Machine) poison() {
	const deadWord = 0xdeaddeaddeaddead
	top := m.FP + m.Sites[m.PC].Function.Size
	m.growStack(top)
	for i := range m.Stack[:top] {
		m.Stack[i] = deadWord
	}
}

func (m *Machine) growStack(size int32) {
	if int(size)+1 >= len(m.Stack) {
		m.CheckSize(word(size))
		m.Stack = append(m.Stack, make([]word, int(size)+1)...)
	}
}

// Enter makes a paused thread the running one. Its record stays as it was
// until pause, so a step that changes nothing can simply be abandoned.
func (m *Machine) Enter(thread word) {
	m.Thread, m.Copies = thread, nil
	m.flat.age()
	if saved := m.Heap[thread+mem.ThreadStack]; saved != 0 {
		m.restoreStack(m.Heap[saved:])
	} else {
		m.PC, m.FP, m.Depth = 0, 1, 0 // it has no operands, but they can be read
	}
}

func (m *Machine) Pause() {
	if m.Status() == mem.StatusRunning {
		saved := m.saveStack()
		m.Heap[m.Thread+mem.ThreadStack] = saved
	}
}

func (m *Machine) Status() word { return m.Heap[m.Thread+mem.ThreadStatus] }

// end gives the running thread a status from which it runs no more code.
func (m *Machine) end(status, message word) {
	pc, record := m.UserPC(), m.Heap[m.Thread:]
	record[mem.ThreadStatus], record[mem.ThreadMessage], record[mem.ThreadSite], record[mem.ThreadStack] = status, message, word(pc), 0
	m.InAction = false
}

func (m *Machine) panicWith(message string) {
	m.end(mem.StatusPanicked, m.Program.Texts.Intern([]byte(message)))
}

// UserPC returns the innermost pc of the running stack that is in the user's code.
func (m *Machine) UserPC() int32 {
	for pc := range m.Frames {
		if m.Sites[pc].Span.IsValid() {
			return pc
		}
	}
	return m.PC
}

func (m *Machine) UserSpan() source.Span {
	if m.Status() != mem.StatusRunning {
		return m.Sites[m.Heap[m.Thread+mem.ThreadSite]].Span
	}
	return m.Sites[m.UserPC()].Span
}

// Limit abandons the step.
func (m *Machine) Limit(reason string) {
	panic(&bytecode.Limit{Reason: reason, Span: m.UserSpan()})
}

// LiveIn returns the map of one of the running stack's frames. The innermost has yet
// to execute its instruction, and the others are in the middle of a call.
func (m *Machine) LiveIn(pc, fp int32) *bytecode.FrameMap {
	if fp == m.FP {
		return m.FrameAt(pc)
	}
	return m.FrameAt(pc).Calling
}

// Body returns the outermost function on the running stack that the user wrote and named.
func (m *Machine) Body() (name string) {
	if m.Status() != mem.StatusRunning {
		return ""
	}
	for pc := range m.Frames {
		if f := m.Sites[pc].Function.Source; m.Sites[pc].Span.IsValid() && f != nil && !f.Library && !bytecode.IsClosure(f) {
			name = f.Short
		}
	}
	return name
}

// A Failure is an assertion or panic that a thread is about to report.
type Failure struct {
	Kind    sched.Kind
	Message string
	Span    source.Span
}

func (m *Machine) FailureOf(record []word) Failure {
	kind := sched.Panic
	if record[mem.ThreadStatus] == mem.StatusAsserted {
		kind = sched.Assertion
	}
	return Failure{kind, string(m.Text(record[mem.ThreadMessage])), m.Sites[record[mem.ThreadSite]].Span}
}

// excuse turns the running thread's failure into an exit, if a test expects it or a stall or a fault explains it.
func (m *Machine) excuse() bool {
	if m.Probe != 0 || m.Status() != mem.StatusPanicked && m.Status() != mem.StatusAsserted {
		return false
	}
	expected, message := m.Source.ExpectedPanic, string(m.Text(m.Heap[m.Thread+mem.ThreadMessage]))
	if (expected == nil || message == ir.NoPanic || !strings.Contains(message, *expected)) && !m.excusedByStall() && !m.excusedByFault(message) {
		return false
	}
	m.EndWell()
	return true
}

// EndWell sends the running thread to code that exits with the status 0.
func (m *Machine) EndWell() {
	record := m.Heap[m.Thread:]
	record[mem.ThreadStatus], record[mem.ThreadMessage], record[mem.ThreadSite] = mem.StatusRunning, 0, 0
	m.PC, m.FP, m.Depth = m.ExitWell.Entry, 1, 0
}
