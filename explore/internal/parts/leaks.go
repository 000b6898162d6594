package parts

import (
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// Reading a field of a [Shared] object, or a module variable, is no step, because
// they never change. But a constructor or initialiser can hand its object to
// another thread and go on assigning. The search would then try only one order of
// that write and the other thread's reads, so it gives up instead of claiming a
// proof: when a field that is assigned after such a leak is also read by a thread
// that may have had the object at the time.
//
// That is any thread that started during a construction. It is any thread at all
// once such a thread, or a constructor, has put an object of the type where
// running threads can find it.

// A fieldKey is a field of a layout. Offset 0 stands for its objects as a whole.
type fieldKey struct{ layout, offset word }

// leakFacts is what has been done with a field of the objects that have leaked.
type leakFacts uint8

const (
	assignedLate leakFacts = 1 << iota
	readAtAll
	readEarly // by a thread that started during a construction
	passedOn  // only at offset 0
)

// leaks is one Stepper's view of the facts in its Space.
type leaks struct {
	space *Space
	known map[fieldKey]leakFacts // already reported
}

// leakToThread notes that a new thread starts while something is under construction.
func (s *Stepper) leakToThread(record word) {
	parent := s.M.Heap[s.M.Thread:]
	s.M.Heap[record+mem.ThreadEarly] = mem.Truth(parent[mem.ThreadBuilding] != 0) | parent[mem.ThreadEarly]
	if s.M.Frozen == nil && s.M.Object(s.M.Globals)[0]&mem.FlagOpen != 0 {
		globals := s.M.Address(s.M.Globals)
		s.M.Heap[globals] |= mem.FlagLeaked
	}
	if s.M.Heap[s.M.Thread+mem.ThreadBuilding] != 0 {
		s.markEscapes()
	}
}

// leakToObject notes that a shared object has just been changed. It must come
// before the local code that follows, which may finish a constructor.
func (s *Stepper) leakToObject() {
	record := s.M.Heap[s.M.Thread:]
	s.passesOpen = s.passesOpen || record[mem.ThreadBuilding]|record[mem.ThreadEarly] != 0
	if record[mem.ThreadBuilding] != 0 {
		s.markEscapes()
	}
}

// pass notes what a step that may have passed a leaked object on left in a shared one.
func (k *leaks) pass(m *machine.Machine, image []word, names []Name) {
	m.EachObject(image, func(at int, l *bytecode.Layout) {
		if image[at]&mem.FlagLeaked != 0 && at > 1 {
			k.note(m, fieldKey{layout: word(l.ID)}, passedOn)
		}
	})
	for _, name := range names {
		if entry := m.Entry(word(name)); entry.Layout.CanLeak() && (entry.Words == nil || entry.Words[0]&mem.FlagLeaked != 0) {
			k.note(m, fieldKey{layout: word(entry.Layout.ID)}, passedOn)
		}
	}
}

// read notes a use of an object that has FlagLeaked.
func (k *leaks) read(m *machine.Machine, header, offset word) {
	facts := readAtAll
	if m.Heap[m.Thread+mem.ThreadEarly] != 0 {
		facts |= readEarly
	}
	k.note(m, fieldKey{header & mem.LayoutMask, offset}, facts)
}

// write notes a change of an object that has FlagLeaked.
func (k *leaks) write(m *machine.Machine, header, offset word) {
	k.note(m, fieldKey{header & mem.LayoutMask, offset}, assignedLate)
}

func (k *leaks) note(m *machine.Machine, key fieldKey, facts leakFacts) {
	if k.known[key]&facts == facts {
		return
	}
	k.known[key] |= facts
	s := k.space
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leaked[key] |= facts
	if facts == assignedLate {
		s.lateAt[key] = m.UserSpan()
	}
	l, racingRead := m.Layouts[key.layout], readEarly
	if s.leaked[fieldKey{layout: key.layout}]&passedOn != 0 {
		racingRead = readAtAll
	}
	for field := (fieldKey{key.layout, 1}); field.offset < word(l.Size) && s.race == nil; field.offset++ {
		if s.leaked[field]&assignedLate == 0 || s.leaked[field]&racingRead == 0 {
			continue
		}
		what := "a module variable"
		if l.Type != nil {
			what = "a field of '" + l.Type.Name + "'"
		}
		s.race = &bytecode.Limit{
			Reason: what + " is assigned after another thread can reach it, and such a thread reads it; that may be a data race",
			Span:   s.lateAt[field],
			Err:    machine.ErrRace,
		}
	}
}

// Race returns why no search of this space is a proof, or nil.
func (s *Space) Race() *bytecode.Limit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.race
}
