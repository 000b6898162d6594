package parts

import (
	"errors"
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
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

// Rules say how a stepper represents what it meets. The zero value tells all threads
// apart, reads each atomic's newest write, and forgets what is printed.
type Rules struct {
	Outputs   bool               // what is printed is part of the state
	Weak      func(Slot) bool    // the atomic has a history, and is read through Env.Visible
	Symmetric func(*Family) bool // its threads have one class, so that they can swap slots
}

// A Driver decides how many kernel operations make one step, and has its Stepper take them.
type Driver interface {
	// Drive takes at least one, unless the thread is blocked or the stepper is booting, and
	// no more than most, unless that is 0. If it finds that it has gone too far, it returns
	// how many it should have taken, and the step starts again. Otherwise it returns 0.
	Drive(most int) (again int)
	// Committed reports whether the step so far can be followed by nothing that might wait.
	Committed() bool
	// Extends reports whether a committed step would go on through the pending operation.
	Extends() bool
}

// A Stepper computes steps: it runs one thread against the few shared objects that it
// touches, and splits the result into parts. It is not safe for concurrent use.
type Stepper struct {
	M      machine.Machine
	Rules  Rules
	Driver Driver
	Space  *Space

	// Of the step under way:
	env        Env
	Out        Outcome
	Class      word
	Booting    bool
	Start      *Part // what it began from
	Roots      []root
	taken      map[*Family]int // the next index to try
	Stdout     []byte
	locks      []Slot // storage for Effect.Locks
	handed     []handover
	pinned     bool
	Unmarked   bool // objects may have escaped since markEscapes
	MetMate    bool // it has started a mate, or used what mates share
	acting     Slot // the cell of the latest action
	passesOpen bool // it may have passed on an object that is under construction
	collected  bool // so parts no longer lie as they were put

	begun    *Part    // the image that the heap starts with
	recopied []extent // in the current split
	leaks    leaks

	aliased []uint8 // by heap offset: how many references an object has, up to 2
	reached []word

	images []word // the result of a split, one image after another
	relocs []int32
	recent [1 << 12]*Part
	work   []word
	Kept   []word

	// For new parts:
	summary Summary
	times   Times
	masked  []word
	surveys uint32   // so far; fewer than there are parts
	metIn   []uint32 // by Name, the latest survey that met it
	packer  packer
	opened  openImages
}

// A root is a shared object or new thread that the step has in its heap.
type root struct {
	Slot      Slot
	Object    word
	owner     word  // word 0 of its image
	before    *Part // nil if it is new
	Weak      bool
	shares    bool // the thread can reach an object that this one keeps
	ofMates   bool
	conflicts int    // how many a split has found in it and the roots before it
	end       [2]int // of its image and relocations, after a split
}

// NewStepper returns a stepper, which needs a Driver before it can step.
func (s *Space) NewStepper() *Stepper {
	stepper := &Stepper{Space: s, taken: map[*Family]int{}, leaks: leaks{s, map[fieldKey]leakFacts{}}}
	stepper.opened.size, stepper.packer.ropes = s.Packing.Open, &s.packed.ropes
	stepper.M.Init(s.Program, s.options, stepperHost{stepper})
	stepper.M.Copier.Named = map[word]word{}
	return stepper
}

// Boot runs the program as far as it is deterministic and has one thread. The
// outcome's Changes are the first state, with Thread in MainSlot. Call it before
// any Step in this space, and not beside one.
func (s *Stepper) Boot(env Env) *Outcome {
	s.Reset(env, word(MainSlot))
	s.M.Heap, s.M.Frozen, s.Booting = s.M.Heap[:1], nil, true
	defer func() { s.Booting = false }()
	s.Attempt(func() {
		s.M.Boot()
		s.M.RunLocal()
		s.Driver.Drive(0)
		s.M.Pause()
		s.Space.globals = s.publish(s.M.Globals, true)
		s.Split()
	})
	return &s.Out
}

// Every part holds its thread's whole stack, so a recursion with a step at each
// level takes memory that grows as the square of its depth.
const MostSavedDepth = 2000

// ErrDeep is in the Limit of a step that ends with too deep a stack. A World has no such limit.
var ErrDeep = errors.New("a thread meets others from more than 2,000 calls deep")

// Step runs a thread that is Running. The outcome, and the slices in it, are
// valid until the stepper is next used.
func (s *Stepper) Step(thread *Part, env Env) *Outcome {
	if again := s.step(thread, env, 0); again > 0 {
		s.step(thread, env, again)
	}
	return &s.Out
}

func (s *Stepper) step(thread *Part, env Env, mostOps int) (again int) {
	s.Reset(env, thread.Owner)
	s.Start = thread
	s.Attempt(func() {
		s.Begin(thread)
		if again = s.Driver.Drive(mostOps); s.Out.Blocked || again > 0 {
			return
		}
		if s.M.Depth > MostSavedDepth && s.M.Status() == mem.StatusRunning {
			panic(&bytecode.Limit{Reason: ErrDeep.Error(), Span: s.M.UserSpan(), Err: ErrDeep})
		}
		s.M.Pause()
		s.Split()
		s.Out.Drops = s.Out.Drops || s.Out.Thread.Status == Finished || Drops(thread, s.Out.Thread)
	})
	return again
}

// Reset prepares for a step of a thread of some class.
func (s *Stepper) Reset(env Env, class word) {
	o := &s.Out
	*o = Outcome{
		Wait:    Wait{Awaited: NoSlot, Gate: NoSlot, Joins: o.Joins[:0]},
		Result:  Result{Changes: o.Changes[:0], Notifies: o.Notifies[:0], Counts: o.Counts[:0], Passes: o.Passes[:0]},
		Touched: o.Touched[:0], Events: o.Events[:0], Notes: o.Notes[:0],
	}
	s.M.Fuel, s.M.Burnt, s.M.Parent, s.M.Child, s.M.InAction, s.M.MetTimer = machine.PollInterval, 0, 0, 0, false, false
	s.env, s.Class, s.Start, s.begun, s.M.Latest, s.M.Moved, s.M.Started = env, class, nil, nil, 0, 0, 0
	s.Roots, s.Stdout, s.locks, s.handed = s.Roots[:0], s.Stdout[:0], s.locks[:0], s.handed[:0]
	s.pinned, s.Unmarked, s.passesOpen, s.collected, s.MetMate = false, false, false, false, false
	if len(s.taken) > 0 {
		clear(s.taken)
		clear(s.M.Copier.Named)
	}
}

// Named reports whether the step has given out a name or a pin.
func (s *Stepper) Named() bool { return len(s.taken) > 0 || s.pinned }

// Attempt runs part of a step, and completes the outcome, with a Limit if one was met.
func (s *Stepper) Attempt(step func()) {
	var err error
	defer func() {
		if err != nil {
			if s.Out.Limit = err.(*bytecode.Limit); s.Out.Ops > machine.LongStep {
				s.Out.Limit = new(*s.Out.Limit) // other workers may have the same one
				s.Out.Limit.Long = true
			}
		}
		for _, r := range s.Roots {
			if r.before != nil && !s.Space.Slot(r.Slot).Atomic {
				s.touch(r.Slot)
			}
		}
		s.Out.Printed, s.Out.Resumed, s.M.Resumed = string(s.Stdout), s.M.Resumed, nil
		s.Out.Starts = s.M.Started
		if s.Out.Adds = s.M.Additions > 0; s.Out.Adds {
			s.M.Variant.Opaque.Stepped(s.M.Additions, false)
			s.M.Additions = 0
		}
		s.Out.Work = 400 + 60*s.Out.Ops + 8*len(s.M.Heap) + 30*max(0, s.M.Passes())
	}()
	defer bytecode.CatchLimit(&err)
	step()
}

// Begin makes a thread's image the heap, and enters the thread.
func (s *Stepper) Begin(thread *Part) {
	s.M.Heap, s.M.Texts, s.M.TextBytes = append(s.M.Heap[:0], s.Image(thread)...), s.M.Texts[:0], 0
	s.begun, s.M.CollectAt, s.M.Hot = thread, max(machine.MinimumHeap, 3*len(s.M.Heap)), thread.hot
	if s.M.Globals != s.Space.globals {
		s.M.Globals = s.Space.globals
		s.M.Frozen = s.M.Entry(s.M.Globals).Words
	}
	s.M.Enter(1)
}

func (s *Stepper) countOf(slot Slot) int {
	return slices.IndexFunc(s.Out.Counts, func(c Count) bool { return c.Slot == slot })
}

func (s *Stepper) add(atomic []word, amount word) {
	atomic[mem.AtomicValue] = machine.Narrow(s.M.Layouts[atomic[0]&mem.LayoutMask].Type.Elem.Kind, atomic[mem.AtomicValue]+amount)
}

// Counted returns an atomic after a Count.
func (s *Stepper) Counted(atomic *Part, amount uint64) *Part {
	s.Kept = append(s.Kept[:0], s.Image(atomic)...)
	s.add(s.Kept[1:], amount)
	return s.Intern(s.Kept, nil)
}

func (s *Stepper) SlotOf(ref word) Slot {
	if ref&mem.TagMask != mem.TagName {
		return NoSlot
	}
	return s.M.Entry(ref).Slot
}

func (s *Stepper) Record(effect Effect) { s.Out.Events = append(s.Out.Events, effect) }

func (s *Stepper) Note(n Note) { s.Out.Notes = append(s.Out.Notes, n) }

func (s *Stepper) touch(slot Slot) {
	if slot != NoSlot && !slices.Contains(s.Out.Touched, slot) {
		s.Out.Touched = append(s.Out.Touched, slot)
	}
}

func (s *Stepper) recordAccess(slot Slot, access machine.Access) {
	s.M.FrameAt(s.M.PC) // for blind
	s.Record(Effect{
		Kind: Accesses, Slot: slot, Access: access, Compares: s.M.Pending() == sched.CompareExchange,
		Locks: s.HeldLocks(), Blind: s.M.Blind[s.M.PC],
	})
}

// HeldLocks returns the shared locks and cells by which the running thread keeps
// others from conflicting with its pending access.
func (s *Stepper) HeldLocks() []Slot {
	start := len(s.locks)
	protects := word(mem.MarkLock | ir.MarkExclusive)
	if s.M.Pending() == sched.Load {
		protects |= ir.MarkShared
	}
	for object, mark := range machine.Holds(s.M.Heap, s.M.Thread) {
		if slot := s.SlotOf(object); mark&protects != 0 && slot != NoSlot {
			s.locks = append(s.locks, slot)
		}
	}
	return s.locks[start:len(s.locks):len(s.locks)]
}

// Drops reports whether before refers to a slot that after does not.
func Drops(before, after *Part) bool {
	for _, slot := range before.Slots {
		if _, kept := slices.BinarySearch(after.Slots, slot); !kept {
			return true
		}
	}
	return false
}
