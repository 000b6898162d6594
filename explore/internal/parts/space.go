package parts

import (
	"slices"
	"sync"
	"sync/atomic"

	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// A Space interns the parts that states are made of. Pepper's threads share only
// synchronisation objects, so a state is one Part for each thread and each shared
// object that can change. Steppers on several goroutines may share a Space.
type Space struct {
	Program *bytecode.Program
	options machine.Options
	globals word // their name

	mu       sync.Mutex
	families map[string]*Family
	leaked   map[fieldKey]leakFacts
	lateAt   map[fieldKey]source.Span // where a field is assignedLate
	race     *bytecode.Limit

	slots bytecode.Table[SlotInfo] // grows under Program.naming

	untimed sync.Map // by Hash, the first *Part, if the program reads the clock

	numbering sync.Mutex
	parts     bytecode.Table[*Part]
	shards    [64]struct {
		sync.Mutex
		parts map[[2]uint64]*Part
	}
}

// NewSpace returns an empty space.
func NewSpace(p *bytecode.Program, options machine.Options) *Space {
	s := &Space{
		Program: p, options: options, families: map[string]*Family{},
		leaked: map[fieldKey]leakFacts{}, lateAt: map[fieldKey]source.Span{},
	}
	s.parts.Add(&Part{Asleep: NoSlot, Joining: NoSlot}) // PartID 0: the slot is empty
	s.slots.Add(SlotInfo{Thread: true, Immortal: true})
	s.slots.Add(SlotInfo{Immortal: true})
	return s
}

// PartID numbers a space's parts in the order they were first met.
type PartID = uint32

// Status is what a thread is about to do, where the search must know.
type Status uint8

// The statuses.
const (
	NotThread Status = iota
	Running
	Exiting
	Failing
	Spinning
	Finished
)

// A Part is the state of one thread, with all that it alone can reach, or of one
// shared object. Its contents never change.
type Part struct {
	// What a search reads at each move comes first, to share a cache line.
	Hash     [2]uint64 // of the image, which includes its slot or class, without its Times
	like     *Part     // whose rank it shares, if any
	rank     atomic.Int64
	NameBits uint64 // a bit for each of Names, modulo 64
	SlotBits uint64 // a bit for each of Slots below 64
	ID       PartID
	Status   Status

	key     [2]uint64 // of the whole image
	PC      int32     // where a running thread is paused
	Asleep  Slot      // the condition that the thread sleeps on, or NoSlot
	Joining Slot      // the thread that it waits to join, or NoSlot
	Holds   []Hold    // the thread's locks and marks

	HoldsWhileParked bool // one of its tasks holds a lock and is parked for one

	Times *Times // nil in a program that takes no Tick

	Names []Name // the names it refers to that are not immortal, sorted
	Slots []Slot // the slots among them

	// Image is a heap whose first object is the thread or shared object. Word 0
	// is the slot, or for a thread its class: threads of one class can swap slots.
	Image    []word
	relocs   []int32
	hot      bool // see machine.hot
	notified atomic.Pointer[Part]
}

// Rank is the search's to set; 0 until it does. Parts with one Hash have one rank.
func (p *Part) Rank() *atomic.Int64 {
	if p.like != nil {
		return &p.like.rank
	}
	return &p.rank
}

// A Hold is a lock that a thread holds, or a mark that it has on a cell.
type Hold struct {
	Slot Slot
	Mark uint32
}

// Part returns the part with this id.
func (s *Space) Part(id PartID) *Part { return s.parts.At(id) }

// Parts returns how many parts there are so far.
func (s *Space) Parts() int { return int(s.parts.Filled.Load()) }

// Intern returns the one part with this image, which it copies if it is new.
func (s *Stepper) Intern(image []word, relocs []int32) *Part {
	sum := machine.HashWords(image)
	hash := [2]uint64{sum.Lo, sum.Hi}
	recent := &s.recent[hash[1]%uint64(len(s.recent))]
	if *recent == nil || (*recent).key != hash {
		*recent = s.internShared(hash, image, relocs)
	}
	if !machine.EqualWords((*recent).Image, image) {
		panic(&bytecode.Limit{Reason: "two parts of the state have the same 128-bit hash"})
	}
	return *recent
}

func (s *Stepper) internShared(hash [2]uint64, image []word, relocs []int32) *Part {
	space := s.Space
	shard := &space.shards[hash[0]%uint64(len(space.shards))]
	shard.Lock()
	defer shard.Unlock()
	part := shard.parts[hash]
	if part == nil {
		part = &Part{Hash: hash, key: hash, Asleep: NoSlot, Joining: NoSlot, Image: slices.Clone(image), relocs: slices.Clone(relocs)}
		s.summarise(part)
		s.surveyTimes(part)
		space.numbering.Lock()
		part.ID = PartID(space.Parts())
		space.parts.Add(part)
		space.numbering.Unlock()
		if shard.parts == nil {
			shard.parts = map[[2]uint64]*Part{}
		}
		shard.parts[hash] = part
	}
	return part
}

// summarise fills in what the search reads of a new part.
func (s *Stepper) summarise(part *Part) {
	if part.Image[0] == word(OutputSlot) {
		return
	}
	s.surveyObjects(part)
	record := part.Image[1:]
	if part.Image[0]&PartialClass != 0 {
		part.Status = Running
		return
	}
	if s.M.Layouts[record[0]&mem.LayoutMask].Shape != bytecode.ShapeThread {
		return
	}
	switch record[mem.ThreadStatus] {
	case mem.StatusFinished:
		part.Status = Finished
	case mem.StatusSpinning:
		part.Status = Spinning
	case mem.StatusRunning:
		part.Status = Running
		saved := part.Image[record[mem.ThreadStack]:]
		part.PC = savedPC(saved)
		switch pc := part.PC; s.M.Code[pc].KernelOp() {
		case sched.Exit:
			part.Status = Exiting
		case sched.Join:
			part.Joining = s.SlotOf(saved[mem.StackStart+slices.Index(s.M.FrameAt(pc).Refs, s.M.Code[pc].B)])
		}
	default:
		part.Status = Failing
	}
	if condition := record[mem.ThreadAsleep]; condition != 0 {
		part.Asleep = s.M.Entry(condition).Slot
	}
	for object, mark := range machine.Holds(part.Image, 1) {
		part.Holds = append(part.Holds, Hold{s.M.Entry(object).Slot, uint32(mark)})
	}
	part.HoldsWhileParked = machine.HoldsWhileParked(part.Image, 1)
}

func savedPC(saved []word) int32 { return int32(saved[mem.StackStart+saved[mem.StackRefs]+2]) }

// surveyObjects fills in Names, Slots and hot.
func (s *Stepper) surveyObjects(part *Part) {
	clear(s.found)
	visit := func(object []word) {
		for _, offset := range s.M.RefsOf(object) {
			if ref := object[offset]; ref&mem.TagMask == mem.TagName && !s.M.Entry(ref).Immortal && !s.found[Name(ref)] {
				s.found[Name(ref)] = true
				part.Names, part.NameBits = append(part.Names, Name(ref)), part.NameBits|1<<(Name(ref)%64)
			}
		}
	}
	s.M.EachObject(part.Image, func(at int, l *bytecode.Layout) {
		visit(part.Image[at:])
		part.hot = part.hot || s.isHot(part.Image[at:], l)
	})
	for i := 0; i < len(part.Names); i++ {
		if entry := s.M.Entry(word(part.Names[i])); entry.Words != nil {
			visit(entry.Words)
		} else {
			part.Slots, part.SlotBits = append(part.Slots, entry.Slot), part.SlotBits|1<<entry.Slot
		}
	}
	slices.Sort(part.Names)
	slices.Sort(part.Slots)
}

// Notified returns a sleeping thread as it is once it has been notified.
func (s *Stepper) Notified(thread *Part) *Part {
	woken := thread.notified.Load()
	if woken == nil {
		image := slices.Clone(thread.Image)
		image[1+mem.ThreadAsleep] = 0
		woken = s.Intern(image, thread.relocs)
		thread.notified.Store(woken)
	}
	return woken
}

// Failure describes a thread that is Failing.
func (s *Stepper) Failure(thread *Part) machine.Failure { return s.M.FailureOf(thread.Image[1:]) }

// ExitStatus returns the status of a thread that is Exiting.
func (s *Stepper) ExitStatus(thread *Part) int {
	s.Begin(thread)
	status, _ := s.M.Operands()
	return int(int32(status))
}

// Place returns where a thread that has not finished is in the user's code.
func (s *Stepper) Place(thread *Part) source.Span {
	s.Begin(thread)
	return s.M.UserSpan()
}

// PartialClass marks the class of a thread that lacks some of its variables, and so is never part of a state.
const PartialClass = 1 << 31

// CopyThread returns the image of the running thread, which is paused, as if it
// shared nothing that lacks a name.
func (s *Stepper) CopyThread(class word) []word {
	c := &s.M.Copier
	c.Begin(machine.ToSave)
	c.Out[0] = class
	c.Take(s.M.Thread)
	c.Scan()
	return c.Out
}
