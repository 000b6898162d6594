package vm

// Reading a field of a [Shared] object, or a module variable, is no step, because
// they never change. But a constructor or initialiser can hand its object to
// another thread and go on assigning. The search would then try only one order of
// that write and the other thread's reads, so it gives up instead of claiming a
// proof: when a field that is assigned after such a leak is also read by a thread
// that may have been running at the time.

type fieldKey struct{ layout, offset word }

// leaks is one Stepper's view of the facts in its Space.
type leaks struct {
	space *Space
	known [][]word // by layout and offset: the kinds of read already reported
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
		s.heap[globals] |= flagSpawnLeak
	}
	if s.heap[s.thread+threadBuilding] != 0 {
		s.markEscapes()
	}
}

func (k *leaks) read(m *machine, header, offset word) {
	l := m.layouts[header&layoutMask]
	if !l.canLeak() {
		return
	}
	exposed := flagOtherLeak
	if m.heap[m.thread+threadEarly] != 0 {
		exposed |= flagSpawnLeak
	}
	if k.known == nil {
		k.known = make([][]word, len(m.layouts))
	}
	if k.known[l.id] == nil {
		k.known[l.id] = make([]word, l.size)
	}
	if known := &k.known[l.id][offset]; *known&exposed != exposed {
		*known |= exposed
		k.note(m, k.space.seen, fieldKey{word(l.id), offset}, exposed)
	}
}

func (k *leaks) write(m *machine, header, offset word) {
	if leak := header & (flagSpawnLeak | flagOtherLeak); leak != 0 && m.layouts[header&layoutMask].canLeak() {
		k.note(m, k.space.late, fieldKey{header & layoutMask, offset}, leak)
	}
}

func (k *leaks) note(m *machine, facts map[fieldKey]word, key fieldKey, kinds word) {
	s := k.space
	s.mu.Lock()
	defer s.mu.Unlock()
	facts[key] |= kinds
	if s.late[key]&s.seen[key] != 0 && s.race == nil {
		what := "a module variable"
		if t := m.layouts[key.layout].typ; t != nil {
			what = "a field of '" + t.Name + "'"
		}
		s.race = &Limit{
			Reason: what + " is assigned after another thread can reach it, and such a thread reads it; that may be a data race",
			Span:   m.userSpan(),
		}
	}
}

// Race returns why no search of this space is a proof, or nil.
func (s *Space) Race() *Limit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.race
}
