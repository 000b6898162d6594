package vm

import (
	"errors"
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// An Env answers all that a step asks of the state that it starts from. Equal
// answers give equal outcomes, which is what lets the search memoise. A step has at
// most one question with several answers, but may start over and ask it again.
type Env interface {
	// Part returns what is in a slot.
	Part(slot Slot) *Part
	// Visible returns one of the writes in the history of a Weak atomic.
	Visible(slot Slot) *Part
	// Choose returns a number below n.
	Choose(n int) int
	// Fresh returns the first index, from this one on, that the state does not use.
	Fresh(family *Family, from int) int
}

// An Outcome is the effect of one fused step.
type Outcome struct {
	// A blocked thread waits for the holders of Marks on Awaited, if that is a
	// slot, or for TimeLeft nanoseconds, if that is not 0.
	Blocked  bool
	Awaited  Slot
	Marks    uint32
	TimeLeft uint64

	// Joins lists threads that must all have finished, or the step is blocked
	// instead. The step frees their slots.
	Joins []Slot

	// NeedsSlot says that the thread asked whether it is a certain member of its own
	// Family. The answer was no, and is right only if that is Asymmetric.
	NeedsSlot bool

	Limit    *Limit // the step could not be completed
	Spurious bool   // it begins with a spurious wakeup
	Gate     Slot   // the lock or cell that its first operation can wait for, or NoSlot
	Tangled  bool   // whether it can go on depends on more than that
	Work     int    // roughly how many nanoseconds it took
	Ops      int    // the kernel operations in it

	Thread   *Part
	Changes  []Change // of shared objects, new ones and new threads included
	Stored   *Part    // what it adds to the history of its Weak atomic; not in Changes
	Counts   []Count  // to atomics that it did not need to read
	Notifies []Notify
	Printed  string
	Passes   []Pass   // of pooled loops, and the leaving of others
	Resumed  []string // the tasks that have a turn in it, if the program is endless
	Drops    bool     // some slot may no longer be reachable

	Touched     []Slot // every shared object that it reads or changes, atomics aside
	Back, Front Slot   // the one among them, if any, of which it uses only that end, or NoSlot
	Events      []Effect
	Nested      [][2]Slot // it takes the second lock while it holds the first, which it also took

	NewLocks, NewAtomics []Slot // that it publishes
}

// A Change puts a part in a slot.
type Change struct {
	Slot Slot
	Part *Part
}

// A Count adds to an atomic; see Stepper.Counted.
type Count struct {
	Slot   Slot
	Amount uint64
}

// A Notify wakes one or all of the threads that are Asleep on a condition.
type Notify struct {
	Condition Slot
	All       bool
}

// An Effect is what the memory model, and the checks of a Guess, see of an operation.
type Effect struct {
	Kind     EffectKind
	Order    Order  // Synchronises
	Access   Access // Accesses
	Compares bool   // Accesses: a compare_exchange, which may read an old value even where it would otherwise succeed
	Blind    bool   // Accesses: it adds or subtracts, and the result is not used
	Moved    bool   // Accesses: it was fused on the guess that it commutes with all others
	Slot     Slot
	Locks    []Slot // Accesses: the locks held

	Stream sched.Stream // Logs
	Text   string
}

// EffectKind classifies an Effect.
type EffectKind uint8

// The kinds of effect.
const (
	Synchronises EffectKind = iota
	Accesses
	Spawns
	Tries    // a try_lock, or an action with that role
	Observes // its place among other threads' steps matters, but it passes no views
	Logs     // a line of the log of calls
)

// A Stepper computes steps. It is not safe for concurrent use.
type Stepper struct {
	machine
	space *Space
	guess *Guess

	env     Env
	outcome Outcome
	class   word
	booting bool
	start   *Part // what the step began from
	pinned  bool
	roots   []root
	fusion  fusion
	taken   map[*Family]int // the next index to try in this step
	printed []byte

	begun     *Part    // the image that the heap starts with
	recopied  []extent // in the current split
	collected bool     // in this step, so parts no longer lie as they were put

	handed []handover // in this step

	aliased []uint8 // by heap offset: how many references an object has, up to 2
	reached []word

	images []word // the result of a split, one image after another
	relocs []int32
	recent [1 << 12]*Part
	found  map[Name]bool
	work   []word
	kept   []word
	cores  map[int32]*coreCode
	spawns map[int32]bool // see spawnsFrom
}

// A root is a shared object or new thread that the step has in its heap.
type root struct {
	slot   Slot
	object word
	owner  word  // word 0 of its image
	before *Part // nil if it is new
	weak   bool
	end    [2]int // of its image and relocations, after a split
}

// NewStepper returns a stepper that fuses what guess allows.
func (s *Space) NewStepper(guess *Guess) *Stepper {
	stepper := &Stepper{space: s, guess: guess, taken: map[*Family]int{}, found: map[Name]bool{}, cores: map[int32]*coreCode{}, spawns: map[int32]bool{}}
	stepper.init(s.program, s.options, stepper)
	stepper.leaks = &leaks{space: s, known: map[fieldKey]leakFacts{}}
	stepper.copier.named = map[word]word{}
	return stepper
}

// Poison makes the stepper fill dead registers with junk, and take no shortcut in saving parts.
func (s *Stepper) Poison() { s.poisons = true }

// SetInterrupt replaces the Options.Interrupt of the space, for this stepper.
func (s *Stepper) SetInterrupt(interrupt func() error) { s.options.Interrupt = interrupt }

// Boot runs the program as far as it is deterministic and has one thread. The
// outcome's Changes are the first state, with Thread in MainSlot. Call it before
// any Step in this space, and not beside one.
func (s *Stepper) Boot(env Env) *Outcome {
	s.reset(env, word(MainSlot))
	s.heap, s.frozen, s.booting = s.heap[:1], nil, true
	defer func() { s.booting = false }()
	s.attempt(func() {
		s.boot()
		s.runLocal()
		s.fuse(false)
		s.pause()
		s.space.globals = s.publish(s.globals, true)
		s.split()
	})
	return &s.outcome
}

// Every part holds its thread's whole stack, so a recursion with a step at each
// level takes memory that grows as the square of its depth.
const mostSavedDepth = 2000

// ErrDeep is in the Limit of a step that ends with too deep a stack. A World has no such limit.
var ErrDeep = errors.New("a thread meets others from more than 2,000 calls deep")

// Step runs a thread that is Running. The outcome, and the slices in it, are
// valid until the stepper is next used.
func (s *Stepper) Step(thread *Part, env Env) *Outcome {
	if s.step(thread, env, 0); s.fusion.overran {
		s.step(thread, env, s.outcome.Ops)
	}
	return &s.outcome
}

func (s *Stepper) step(thread *Part, env Env, mostOps int) {
	s.reset(env, thread.image[0])
	s.start, s.fusion.mostOps = thread, mostOps
	s.attempt(func() {
		s.begin(thread)
		if s.fuse(true); s.outcome.Blocked || s.fusion.overran {
			return
		}
		if s.depth > mostSavedDepth && s.status() == statusRunning {
			panic(&Limit{Reason: ErrDeep.Error(), Span: s.userSpan(), Err: ErrDeep})
		}
		s.pause()
		s.split()
		s.outcome.Drops = s.outcome.Drops || s.outcome.Thread.Status == Finished || drops(thread, s.outcome.Thread)
	})
}

func (s *Stepper) attempt(step func()) {
	var err error
	defer func() {
		if err != nil {
			if s.outcome.Limit = err.(*Limit); s.outcome.Ops > longStep {
				s.outcome.Limit = new(*s.outcome.Limit) // other workers may have the same one
				s.outcome.Limit.Long = true
			}
		}
		for _, r := range s.roots {
			if r.before != nil && !s.space.Slot(r.slot).Atomic {
				s.touch(r.slot)
			}
		}
		s.outcome.Printed, s.outcome.Resumed, s.resumed = string(s.printed), s.resumed, nil
		s.outcome.Work = 400 + 60*s.outcome.Ops + 8*len(s.heap) + 30*max(0, s.passes())
	}()
	defer catchLimit(&err)
	step()
}

func (s *Stepper) reset(env Env, class word) {
	o := &s.outcome
	*o = Outcome{
		Awaited: NoSlot, Gate: NoSlot, Back: NoSlot, Front: NoSlot,
		Joins: o.Joins[:0], Changes: o.Changes[:0], Notifies: o.Notifies[:0], Counts: o.Counts[:0],
		Passes:  o.Passes[:0],
		Touched: o.Touched[:0], Events: o.Events[:0], Nested: o.Nested[:0], NewLocks: o.NewLocks[:0], NewAtomics: o.NewAtomics[:0],
	}
	s.fuel, s.burnt, s.begun, s.collected = pollInterval, 0, nil, false
	s.env, s.class, s.roots, s.printed = env, class, s.roots[:0], s.printed[:0]
	s.fusion = fusion{taken: s.fusion.taken[:0], locks: s.fusion.locks[:0]}
	s.parent, s.child, s.inAction, s.start, s.pinned = 0, 0, false, nil, false
	s.metTimer, s.handed = false, s.handed[:0]
	if len(s.taken) > 0 {
		clear(s.taken)
		clear(s.copier.named)
	}
}

// begin makes a thread's image the heap, and enters the thread.
func (s *Stepper) begin(thread *Part) {
	s.heap, s.texts, s.textBytes = append(s.heap[:0], thread.image...), s.texts[:0], 0
	s.begun, s.collectAt, s.hot = thread, max(minimumHeap, 3*len(s.heap)), thread.hot
	if s.globals != s.space.globals {
		s.globals = s.space.globals
		s.frozen = s.entry(s.globals).words
	}
	s.enter(1)
}

func (s *Stepper) locate(name word) word {
	slot := s.entry(name).slot
	if slot == NoSlot {
		s.limit("a [Shared] object is changed after its constructor has returned")
	}
	for i := range s.roots {
		if s.roots[i].slot == slot {
			return s.roots[i].object
		}
	}
	r := root{slot: slot, owner: word(slot), weak: s.guess.Of(slot).Weak && s.code[s.pc].op == opKernel}
	if r.weak {
		r.before = s.env.Visible(slot)
	} else {
		r.before = s.env.Part(slot)
	}
	if r.before.ID == 0 {
		s.limit("a shared object is used that the state does not have")
	}
	shift := word(len(s.heap) - 1)
	s.heap = append(s.heap, r.before.image[1:]...)
	for _, at := range r.before.relocs {
		s.heap[shift+word(at)] += shift
	}
	r.object, s.hot = shift+1, s.hot || r.before.hot
	s.roots = append(s.roots, r)
	if i := s.countOf(slot); i >= 0 {
		s.add(s.heap[r.object:], s.outcome.Counts[i].Amount)
		s.outcome.Counts = slices.Delete(s.outcome.Counts, i, i+1)
	}
	return r.object
}

func (s *Stepper) countOf(slot Slot) int {
	return slices.IndexFunc(s.outcome.Counts, func(c Count) bool { return c.Slot == slot })
}

func (s *Stepper) add(atomic []word, amount word) {
	atomic[atomicValue] = narrow(s.layouts[atomic[0]&layoutMask].typ.Elem.Kind, atomic[atomicValue]+amount)
}

// count does a pending blind update without reading the atomic, if it can, so
// that the step is the same whatever the atomic holds.
func (s *Stepper) count() bool {
	atomic, amount := s.operands()
	slot := s.slotOf(atomic)
	if slot == NoSlot || !s.commutes(slot) || !s.blind[s.pc] || s.guess.Synchronous ||
		slices.ContainsFunc(s.roots, func(r root) bool { return r.slot == slot }) {
		return false
	}
	if s.code[s.pc].l == updateSub {
		amount = -amount
	}
	if i := s.countOf(slot); i >= 0 {
		s.outcome.Counts[i].Amount += amount
	} else {
		s.outcome.Counts = append(s.outcome.Counts, Count{slot, amount})
	}
	s.recordAccess(slot, Update)
	s.pc++
	s.runLocal()
	return true
}

// Counted returns an atomic after a Count.
func (s *Stepper) Counted(atomic *Part, amount uint64) *Part {
	s.kept = append(s.kept[:0], atomic.image...)
	s.add(s.kept[1:], amount)
	return s.intern(s.kept, nil)
}

func (s *Stepper) slotOf(ref word) Slot {
	if ref&tagMask != tagName {
		return NoSlot
	}
	return s.entry(ref).slot
}

func (s *Stepper) record(effect Effect) { s.outcome.Events = append(s.outcome.Events, effect) }

func (s *Stepper) touch(slot Slot) {
	if slot != NoSlot && !slices.Contains(s.outcome.Touched, slot) {
		s.outcome.Touched = append(s.outcome.Touched, slot)
	}
}

func (s *Stepper) synchronise(object word, order Order) {
	if slot := s.slotOf(object); slot != NoSlot {
		s.record(Effect{Kind: Synchronises, Slot: slot, Order: order})
		if order&Release != 0 {
			s.leakToObject()
			s.handOver(s.address(object))
		}
		if order != Acquire|Release && s.layoutOf(object).shape != shapeLock {
			s.record(Effect{Kind: Observes, Slot: slot})
		}
	}
}

func (s *Stepper) source(atomic word, _ int32) word { return s.address(atomic) }

func (s *Stepper) accessed(atomic word, _ int32, access Access, value []word) {
	copy(s.valueAt(s.address(atomic)), value)
	if slot := s.slotOf(atomic); slot != NoSlot {
		if s.recordAccess(slot, access); access.Writes() {
			s.leakToObject()
			s.handOver(s.address(atomic))
		}
	}
}

func (s *Stepper) recordAccess(slot Slot, access Access) {
	s.frameAt(s.pc) // for blind
	s.record(Effect{
		Kind: Accesses, Slot: slot, Access: access, Compares: s.pending() == sched.CompareExchange,
		Locks: s.heldLocks(), Blind: s.blind[s.pc], Moved: s.commutes(slot),
	})
}

// heldLocks returns the shared locks and cells by which the running thread keeps
// others from conflicting with its pending access.
func (s *Stepper) heldLocks() []Slot {
	start := len(s.fusion.locks)
	protects := word(markLock | ir.MarkExclusive)
	if s.pending() == sched.Load {
		protects |= ir.MarkShared
	}
	for object, mark := range holds(s.heap, s.thread) {
		if slot := s.slotOf(object); mark&protects != 0 && slot != NoSlot {
			s.fusion.locks = append(s.fusion.locks, slot)
		}
	}
	return s.fusion.locks[start:len(s.fusion.locks):len(s.fusion.locks)]
}

func (s *Stepper) joined(handle word) { s.outcome.Joins = append(s.outcome.Joins, s.slotOf(handle)) }

func (s *Stepper) runs(handle word) bool {
	slot := s.slotOf(handle)
	if s.parent != 0 {
		return false // a new thread has taken no step in which to learn its handle
	}
	if family := s.space.Slot(slot).Family; s.class == word(family.Member(0).Slot|symmetricClass) {
		s.outcome.NeedsSlot = true
	}
	return s.class == word(slot)
}

func (s *Stepper) notify(condition word, all bool, _ int32) {
	if slot := s.slotOf(condition); slot != NoSlot {
		s.outcome.Notifies = append(s.outcome.Notifies, Notify{slot, all})
	}
}

func (s *Stepper) print(stream word, text []byte) {
	if stream >= word(sched.MadeStream) {
		s.record(Effect{Kind: Logs, Slot: OutputSlot, Stream: sched.Stream(stream), Text: string(text)})
	} else if s.guess.Outputs && stream == 1 {
		s.printed = append(s.printed, text...)
		s.checkSize(word(len(s.printed)) / 8)
		s.touch(OutputSlot)
		s.record(Effect{Kind: Observes, Slot: OutputSlot})
	}
}

func (s *Stepper) collect() {
	c := &s.copier
	c.begin(toCollect)
	s.collected = true
	s.globals = c.forward(s.globals, 0)
	c.forwardRunning()
	for i := range s.roots {
		s.roots[i].object = c.forward(s.roots[i].object, 0)
	}
	for i, h := range s.handed {
		s.handed[i] = handover{c.forward(h.object, 0), c.forward(h.by, 0)}
	}
	c.scan()
	c.flip()
}

// drops reports whether before refers to a slot that after does not.
func drops(before, after *Part) bool {
	for _, slot := range before.Slots {
		if _, kept := slices.BinarySearch(after.Slots, slot); !kept {
			return true
		}
	}
	return false
}
