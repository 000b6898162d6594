package parts

import (
	"slices"
	"sync"
	"sync/atomic"

	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/intern"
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

	numbering sync.Mutex
	parts     bytecode.Table[*Part]
	byImage   intern.Index
	untimed   intern.Index // by Hash, the first part, if the program reads the clock

	Packing Packing // may be set before the first part is interned
	packed  packedParts
}

// NewSpace returns an empty space.
func NewSpace(p *bytecode.Program, options machine.Options) *Space {
	s := &Space{
		Program: p, options: options, Packing: UsualPacking, families: map[string]*Family{},
		leaked: map[fieldKey]leakFacts{}, lateAt: map[fieldKey]source.Span{},
	}
	s.parts.Add(&Part{Summary: &Summary{Asleep: NoSlot, Joining: NoSlot}}) // PartID 0: the slot is empty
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
// shared object. Its contents never change, and are its image; see Stepper.Image.
type Part struct {
	// What a search reads at each move comes first, to share a cache line.
	*Summary
	Hash    [2]uint64 // of the image, which includes its slot or class, without its Times
	clocked *clocked  // nil unless the program reads the clock
	rank    atomic.Int64
	ID      PartID

	rope     intern.Rope // its image, if that is packed
	Times    *Times      // nil in a program that takes no Tick
	notified atomic.Pointer[Part]
}

// clocked is what a part needs if others may have its Hash.
type clocked struct {
	key  [2]uint64     // the hash of the whole image
	rank *atomic.Int64 // that of the first of them
}

// key returns the hash of the whole image.
func (p *Part) key() [2]uint64 {
	if p.clocked != nil {
		return p.clocked.key
	}
	return p.Hash
}

// A Summary is what a search needs to know of a part without its image. Packed parts share theirs.
type Summary struct {
	whole image // unless the part is packed
	Owner word  // word 0 of the image

	Names []Name // the names it refers to that are not immortal, sorted
	Slots []Slot // the slots among them
	Holds []Hold // the thread's locks and marks

	PC      int32 // where a running thread is paused
	Asleep  Slot  // the condition that the thread sleeps on, or NoSlot
	Joining Slot  // the thread that it waits to join, or NoSlot

	HoldsWhileParked bool // one of its tasks holds a lock and is parked for one
	hot              bool // see machine.hot

	Status   Status
	NameBits uint64 // a bit for each of Names, modulo 64
	SlotBits uint64 // a bit for each of Slots below 64
}

// A wholePart is a part that is not packed, with the end of its summary beside its own start.
type wholePart struct {
	summary Summary
	part    Part
}

// Rank is the search's to set; 0 until it does. Parts with one Hash have one rank.
func (p *Part) Rank() *atomic.Int64 {
	if p.clocked != nil {
		return p.clocked.rank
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
func (s *Stepper) Intern(words []word, relocs []int32) *Part {
	sum := machine.HashWords(words)
	key := [2]uint64{sum.Lo, sum.Hi}
	recent := &s.recent[key[1]%uint64(len(s.recent))]
	if space := s.Space; *recent == nil || (*recent).key() != key {
		*recent = space.Part(space.byImage.Intern(key[0],
			func(id PartID) bool { return space.Part(id).key() == key },
			func() PartID { return s.newPart(key, image{words, relocs}) }))
	}
	switch part := *recent; {
	case part.rope == 0 && !machine.EqualWords(part.whole.words, words):
		panic(&bytecode.Limit{Reason: "two parts of the state have the same 128-bit hash"})
	case part.rope != 0 && s.M.Options.Poison:
		s.auditPacked(part, words)
	}
	return *recent
}

func (s *Stepper) newPart(key [2]uint64, im image) PartID {
	space, summary := s.Space, &s.summary
	s.summarise(summary, im.words)
	var part *Part
	if rope := s.pack(im); rope != 0 {
		part = &Part{Summary: s.shareSummary(summary), rope: rope}
	} else {
		whole := &wholePart{summary: summary.clone()}
		whole.summary.whole = image{slices.Clone(im.words), slices.Clone(im.relocs)}
		part, whole.part.Summary = &whole.part, &whole.summary
	}
	part.Hash = key
	s.surveyTimes(part, im.words)
	space.number(part)
	if part.rope != 0 {
		s.opened.room(part.ID, len(im.words)).copyFrom(im)
	}
	if part.clocked != nil {
		part.clocked.rank = &space.Part(space.untimed.Intern(part.Hash[0],
			func(id PartID) bool { return space.Part(id).Hash == part.Hash },
			func() PartID { return part.ID })).rank
	}
	return part.ID
}

func (s *Space) number(part *Part) {
	s.numbering.Lock()
	defer s.numbering.Unlock()
	part.ID = PartID(s.Parts())
	s.parts.Add(part)
}

// clone returns a copy with lists of its own.
func (s *Summary) clone() Summary {
	c := *s
	c.Names, c.Slots, c.Holds = cloned(s.Names), cloned(s.Slots), cloned(s.Holds)
	return c
}

// cloned is slices.Clone, but keeps no hold on the storage of an empty list.
func cloned[T any](list []T) []T { return append([]T(nil), list...) }

// summarise makes part the summary of an image, and reuses its lists.
func (s *Stepper) summarise(part *Summary, image []word) {
	*part = Summary{Owner: image[0], Asleep: NoSlot, Joining: NoSlot, Names: part.Names[:0], Slots: part.Slots[:0], Holds: part.Holds[:0]}
	if part.Owner == word(OutputSlot) {
		return
	}
	s.surveyObjects(part, image)
	record := image[1:]
	if part.Owner&PartialClass != 0 {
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
		saved := image[record[mem.ThreadStack]:]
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
	for object, mark := range machine.Holds(image, 1) {
		part.Holds = append(part.Holds, Hold{s.M.Entry(object).Slot, uint32(mark)})
	}
	part.HoldsWhileParked = machine.HoldsWhileParked(image, 1)
}

func savedPC(saved []word) int32 { return int32(saved[mem.StackStart+saved[mem.StackRefs]+2]) }

// surveyObjects fills in Names, Slots and hot.
func (s *Stepper) surveyObjects(part *Summary, image []word) {
	s.surveys++
	visit := func(object []word) {
		for _, offset := range s.M.RefsOf(object) {
			if ref := object[offset]; ref&mem.TagMask == mem.TagName && s.firstMeets(Name(ref)) && !s.M.Entry(ref).Immortal {
				part.Names, part.NameBits = append(part.Names, Name(ref)), part.NameBits|1<<(Name(ref)%64)
			}
		}
	}
	s.M.EachObject(image, func(at int, l *bytecode.Layout) {
		visit(image[at:])
		part.hot = part.hot || s.isHot(image[at:], l)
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

// firstMeets reports whether the survey under way has not met a name before.
func (s *Stepper) firstMeets(name Name) bool {
	if missing := int(name) + 1 - len(s.metIn); missing > 0 {
		s.metIn = append(s.metIn, make([]uint32, missing)...)
	}
	before := s.metIn[name]
	s.metIn[name] = s.surveys
	return before != s.surveys
}

// Notified returns a sleeping thread as it is once it has been notified.
func (s *Stepper) Notified(thread *Part) *Part {
	woken := thread.notified.Load()
	if woken == nil {
		asleep := s.open(thread)
		words := slices.Clone(asleep.words)
		words[1+mem.ThreadAsleep] = 0
		woken = s.Intern(words, asleep.relocs)
		thread.notified.Store(woken)
	}
	return woken
}

// Failure describes a thread that is Failing.
func (s *Stepper) Failure(thread *Part) machine.Failure { return s.M.FailureOf(s.Image(thread)[1:]) }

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
