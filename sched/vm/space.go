package vm

import (
	"slices"
	"sync"
	"sync/atomic"

	"pepcheck/internal/source"
	"pepcheck/sched"
)

// A Space interns the parts that states are made of. Pepper's threads share only
// synchronisation objects, so a state is one Part for each thread and each shared
// object that can change. Steppers on several goroutines may share a Space.
type Space struct {
	program *Program
	options Options
	globals word // their name

	mu       sync.Mutex
	families map[string]*Family
	leaked   map[fieldKey]leakFacts
	lateAt   map[fieldKey]source.Span // where a field is assignedLate
	race     *Limit

	slots table[SlotInfo] // grows under Program.naming

	numbering sync.Mutex
	parts     table[*Part]
	shards    [64]struct {
		sync.Mutex
		parts map[[2]uint64]*Part
	}
}

// NewSpace returns an empty space.
func NewSpace(p *Program, options Options) *Space {
	s := &Space{
		program: p, options: options, families: map[string]*Family{},
		leaked: map[fieldKey]leakFacts{}, lateAt: map[fieldKey]source.Span{},
	}
	s.parts.add(&Part{Asleep: NoSlot, Joining: NoSlot}) // PartID 0: the slot is empty
	s.slots.add(SlotInfo{Thread: true, Immortal: true})
	s.slots.add(SlotInfo{Immortal: true})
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
	Hash [2]uint64 // of the image, which includes its slot or class
	ID   PartID

	Status  Status
	Asleep  Slot   // the condition that the thread sleeps on, or NoSlot
	Joining Slot   // the thread that it waits to join, or NoSlot
	Holds   []Hold // the thread's locks and marks

	Entangled bool // one of its tasks holds a lock and is parked for one

	Rank atomic.Int64 // is the search's to set; 0 until it does

	Names []Name // the names it refers to that are not immortal, sorted
	Slots []Slot // the slots among them

	// image is a heap whose first object is the thread or shared object. Word 0
	// is the slot, or for a thread its class: threads of one class can swap slots.
	image    []word
	relocs   []int32
	hot      bool // see machine.hot
	notified atomic.Pointer[Part]
}

// A Hold is a lock that a thread holds, or a mark that it has on a cell.
type Hold struct {
	Slot Slot
	Mark uint32
}

// Part returns the part with this id.
func (s *Space) Part(id PartID) *Part { return s.parts.at(id) }

// Parts returns how many parts there are so far.
func (s *Space) Parts() int { return int(s.parts.filled.Load()) }

// intern returns the one part with this image, which it copies if it is new.
func (s *Stepper) intern(image []word, relocs []int32) *Part {
	sum := hashWords(image)
	hash := [2]uint64{sum.Lo, sum.Hi}
	recent := &s.recent[hash[1]%uint64(len(s.recent))]
	if *recent == nil || (*recent).Hash != hash {
		*recent = s.internShared(hash, image, relocs)
	}
	if !equalWords((*recent).image, image) {
		panic(&Limit{Reason: "two parts of the state have the same 128-bit hash"})
	}
	return *recent
}

func (s *Stepper) internShared(hash [2]uint64, image []word, relocs []int32) *Part {
	space := s.space
	shard := &space.shards[hash[0]%uint64(len(space.shards))]
	shard.Lock()
	defer shard.Unlock()
	part := shard.parts[hash]
	if part == nil {
		part = &Part{Hash: hash, Asleep: NoSlot, Joining: NoSlot, image: slices.Clone(image), relocs: slices.Clone(relocs)}
		s.summarise(part)
		space.numbering.Lock()
		part.ID = PartID(space.Parts())
		space.parts.add(part)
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
	if part.image[0] == word(OutputSlot) {
		return
	}
	s.surveyObjects(part)
	record := part.image[1:]
	if part.image[0]&coreClass != 0 {
		part.Status = Running
		return
	}
	if s.layouts[record[0]&layoutMask].shape != shapeThread {
		return
	}
	switch record[threadStatus] {
	case statusFinished:
		part.Status = Finished
	case statusSpinning:
		part.Status = Spinning
	case statusRunning:
		part.Status = Running
		saved := part.image[record[threadStack]:]
		switch pc := savedPC(saved); s.code[pc].kernelOp() {
		case sched.Exit:
			part.Status = Exiting
		case sched.Join:
			part.Joining = s.slotOf(saved[stackStart+slices.Index(s.frameAt(pc).refs, s.code[pc].b)])
		}
	default:
		part.Status = Failing
	}
	if condition := record[threadAsleep]; condition != 0 {
		part.Asleep = s.entry(condition).slot
	}
	for object, mark := range holds(part.image, 1) {
		part.Holds = append(part.Holds, Hold{s.entry(object).slot, uint32(mark)})
	}
	part.Entangled = entangled(part.image, 1)
}

func savedPC(saved []word) int32 { return int32(saved[stackStart+saved[stackRefs]+2]) }

// surveyObjects fills in Names, Slots and hot.
func (s *Stepper) surveyObjects(part *Part) {
	clear(s.found)
	visit := func(object []word) {
		for _, offset := range s.refsOf(object) {
			if ref := object[offset]; ref&tagMask == tagName && !s.entry(ref).immortal && !s.found[Name(ref)] {
				s.found[Name(ref)] = true
				part.Names = append(part.Names, Name(ref))
			}
		}
	}
	s.eachObject(part.image, func(at int, l *layout) {
		visit(part.image[at:])
		part.hot = part.hot || s.isHot(part.image[at:], l)
	})
	for i := 0; i < len(part.Names); i++ {
		if entry := s.entry(word(part.Names[i])); entry.words != nil {
			visit(entry.words)
		} else {
			part.Slots = append(part.Slots, entry.slot)
		}
	}
	slices.Sort(part.Names)
	slices.Sort(part.Slots)
}

// Notified returns a sleeping thread as it is once it has been notified.
func (s *Stepper) Notified(thread *Part) *Part {
	woken := thread.notified.Load()
	if woken == nil {
		image := slices.Clone(thread.image)
		image[1+threadAsleep] = 0
		woken = s.intern(image, thread.relocs)
		thread.notified.Store(woken)
	}
	return woken
}

// Later returns a thread, or the clock, as it is after a Tick from now.
func (s *Stepper) Later(part *Part, now, span uint64) *Part {
	image := slices.Clone(part.image)
	s.passTime(image, now, span)
	return s.intern(image, part.relocs)
}

// ClockReading returns the time in a part, if that is the virtual clock.
func (s *Stepper) ClockReading(part *Part) (now uint64, ok bool) {
	if part.ID == 0 || part.image[0] == word(OutputSlot) || s.layouts[part.image[1]&layoutMask].shape != shapeClock {
		return 0, false
	}
	return part.image[1+clockNow], true
}

// Failure describes a thread that is Failing.
func (s *Stepper) Failure(thread *Part) Failure { return s.failure(thread.image[1:]) }

// ExitStatus returns the status of a thread that is Exiting.
func (s *Stepper) ExitStatus(thread *Part) int {
	s.begin(thread)
	status, _ := s.operands()
	return int(int32(status))
}

// Place returns where a thread that has not finished is in the user's code.
func (s *Stepper) Place(thread *Part) source.Span {
	s.begin(thread)
	return s.userSpan()
}
