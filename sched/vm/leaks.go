package vm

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

// canLeak reports whether objects of this layout need watching. The library's
// constructors are written not to race.
func (l *layout) canLeak() bool {
	return l.shared && l.shape == shapeObject && (l.typ == nil || !l.typ.Library)
}

// leakToThread notes that a new thread starts while something is under construction.
func (s *Stepper) leakToThread(record word) {
	parent := s.heap[s.thread:]
	s.heap[record+threadEarly] = truth(parent[threadBuilding] != 0) | parent[threadEarly]
	if s.frozen == nil && s.object(s.globals)[0]&flagOpen != 0 {
		globals := s.address(s.globals)
		s.heap[globals] |= flagLeaked
	}
	if s.heap[s.thread+threadBuilding] != 0 {
		s.markEscapes()
	}
}

// leakToObject notes that a shared object has just been changed. It must come
// before the local code that follows, which may finish a constructor.
func (s *Stepper) leakToObject() {
	record := s.heap[s.thread:]
	s.fusion.passes = s.fusion.passes || record[threadBuilding]|record[threadEarly] != 0
	if record[threadBuilding] != 0 {
		s.markEscapes()
	}
}

// pass notes what a step that may have passed a leaked object on left in a shared one.
func (k *leaks) pass(m *machine, part *Part) {
	m.eachObject(part.image, func(at int, l *layout) {
		if part.image[at]&flagLeaked != 0 && at > 1 {
			k.note(m, fieldKey{layout: word(l.id)}, passedOn)
		}
	})
	for _, name := range part.Names {
		if entry := m.entry(word(name)); entry.layout.canLeak() && (entry.words == nil || entry.words[0]&flagLeaked != 0) {
			k.note(m, fieldKey{layout: word(entry.layout.id)}, passedOn)
		}
	}
}

// read notes a use of an object that has flagLeaked.
func (k *leaks) read(m *machine, header, offset word) {
	facts := readAtAll
	if m.heap[m.thread+threadEarly] != 0 {
		facts |= readEarly
	}
	k.note(m, fieldKey{header & layoutMask, offset}, facts)
}

// write notes a change of an object that has flagLeaked.
func (k *leaks) write(m *machine, header, offset word) {
	k.note(m, fieldKey{header & layoutMask, offset}, assignedLate)
}

func (k *leaks) note(m *machine, key fieldKey, facts leakFacts) {
	if k.known[key]&facts == facts {
		return
	}
	k.known[key] |= facts
	s := k.space
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leaked[key] |= facts
	if facts == assignedLate {
		s.lateAt[key] = m.userSpan()
	}
	l, racingRead := m.layouts[key.layout], readEarly
	if s.leaked[fieldKey{layout: key.layout}]&passedOn != 0 {
		racingRead = readAtAll
	}
	for field := (fieldKey{key.layout, 1}); field.offset < word(l.size) && s.race == nil; field.offset++ {
		if s.leaked[field]&assignedLate == 0 || s.leaked[field]&racingRead == 0 {
			continue
		}
		what := "a module variable"
		if l.typ != nil {
			what = "a field of '" + l.typ.Name + "'"
		}
		s.race = &Limit{
			Reason: what + " is assigned after another thread can reach it, and such a thread reads it; that may be a data race",
			Span:   s.lateAt[field],
			Err:    ErrRace,
		}
	}
}

// Race returns why no search of this space is a proof, or nil.
func (s *Space) Race() *Limit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.race
}
