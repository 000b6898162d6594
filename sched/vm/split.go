package vm

import (
	"slices"

	"github.com/zeebo/xxh3"
)

const notConfined = "a value that is not thread-safe can be reached from two threads"

// split divides the heap among the running thread and the roots, and interns
// the parts. What two of them can reach is published or pinned first.
func (s *Stepper) split() {
	s.forgetHandovers()
	s.shelve()
	record := s.thread
	for link := s.heap[record+threadHolds]; link != 0; link = s.heap[link+linkNext] {
		s.publish(s.heap[link+linkObject], false)
	}
	s.publish(s.heap[record+threadAsleep], false)
	s.publish(s.heap[record+threadWaitsOn], false)
	for !s.copyParts() {
	}

	o, c := &s.outcome, &s.copier
	o.Thread = s.intern(c.out, c.relocs)
	var start [2]int
	for _, r := range s.roots {
		part, image := r.before, s.images[start[0]:r.end[0]]
		if part == nil || !equalWords(image, part.image) {
			part = s.intern(image, s.relocs[start[1]:r.end[1]])
			o.Drops = o.Drops || r.before != nil && drops(r.before, part)
			if s.fusion.passes && part.Status == NotThread {
				s.leaks.pass(&s.machine, part)
			}
		}
		if r.weak {
			o.Stored, o.Drops = part, o.Drops || len(part.Slots) > 0
		} else if part != r.before {
			o.Changes = append(o.Changes, Change{r.slot, part})
		}
		start = r.end
	}
}

// copyParts copies each root to s.images and the thread to the copier. If they
// overlap it mends that instead, and returns false.
func (s *Stepper) copyParts() bool {
	// What any thread can read without a step of its own must have a name.
	for i := 0; i < len(s.roots); i++ {
		object := s.roots[i].object
		if l := s.layoutAt(object); l.shape == shapeObject || l.shape == shapeAtomic {
			for _, offset := range l.refs {
				s.publish(s.heap[object+word(offset)], false)
			}
		}
	}

	c := &s.copier
	amongRoots := s.copyEach(true)
	if len(s.recopied) > 0 && (len(c.conflicts) > 0 || s.reachesRecopied(s.work)) {
		amongRoots = s.copyEach(false)
	}
	if len(c.conflicts) == 0 {
		return true
	}
	s.resolve(c.conflicts, amongRoots)
	return false
}

// copyEach makes the copies, and returns how many conflicts are among the roots. With
// shortcuts it recopies what it can, and lists the other parts' objects in s.work.
func (s *Stepper) copyEach(shortcuts bool) (amongRoots int) {
	c := &s.copier
	copyPart := func(owner word, before *Part, object word) {
		if c.out[0] = owner; !shortcuts || !s.recopy(before, object) {
			c.take(object)
			c.scan()
			s.work = append(s.work, c.sources...)
		}
	}
	s.images, s.relocs, s.recopied, s.work = s.images[:0], s.relocs[:0], s.recopied[:0], s.work[:0]
	c.begin(toSave)
	for i := range s.roots {
		r := &s.roots[i]
		copyPart(r.owner, r.before, r.object)
		s.images, s.relocs = append(s.images, c.out...), append(s.relocs, c.relocs...)
		r.end = [2]int{len(s.images), len(s.relocs)}
		c.beginRival()
	}
	amongRoots = len(c.conflicts)
	copyPart(s.class, s.begun, s.thread)
	return amongRoots
}

// resolve mends conflicts; those from index own on are the running thread's.
func (s *Stepper) resolve(conflicts []conflict, own int) {
	pinnable := func(i int) bool {
		return i >= own && s.layoutAt(s.roots[conflicts[i].owner].object).shape == shapeLock
	}
	published := false
	for i, c := range conflicts {
		object := s.heap[c.at]
		waiting := pinnable(i) && s.nameOf(s.heap[s.thread+threadWaitsOn]) == s.rootName(c.owner)
		if s.layoutAt(object).shared && !waiting {
			s.publish(object, false)
			published = true
		}
	}
	if published {
		return // that may have moved the rest to other owners
	}
	for i, c := range conflicts {
		if !pinnable(i) {
			s.race(notConfined)
		}
		s.pinned = true
		s.pin(c.at, s.rootName(c.owner), s.roots[c.owner].object)
	}
}

func (s *Stepper) rootName(i int) word { return tagName | word(s.space.Slot(s.roots[i].slot).name) }

// nameOf returns ref, or its name if it was published in this step.
func (s *Stepper) nameOf(ref word) word {
	if inHeap(ref) && s.heap[ref]&flagNamed != 0 {
		return s.copier.named[ref]
	}
	return ref
}

// publish gives an object a name, if it has none, and returns that.
func (s *Stepper) publish(ref word, immortal bool) word {
	switch ref = s.nameOf(ref); {
	case ref&tagMask == tagLocalText:
		return s.Program.texts.intern(s.text(ref))
	case !inHeap(ref):
		s.checkNotPinned(ref)
		return ref
	case !s.layoutAt(ref).shared:
		s.race(notConfined)
	}
	head, l := s.heap[ref], s.layoutAt(ref)
	key := []word{s.class, truth(immortal), word(l.id)}
	if l.mutable(head) || head&flagVisiting != 0 { // contents cannot name an object that is among them
		if head&flagOpen != 0 && l.canLeak() { // markEscapes does not follow names
			s.heap[ref] |= flagLeaked
		}
		label := s.labelOf(s.heap[ref:])
		if l.shape >= shapeCondition {
			key = append(key, s.heap[ref+identity])
		}
		member := s.fresh(s.space.family(key, func(f *Family) { f.like.layout, f.like.immortal, f.label = l, immortal, label }))
		s.roots = append(s.roots, root{slot: member.Slot, object: ref, owner: word(member.Slot)})
		switch o := &s.outcome; l.shape {
		case shapeLock, shapeCell:
			o.NewLocks = append(o.NewLocks, member.Slot)
		case shapeAtomic:
			o.NewAtomics = append(o.NewAtomics, member.Slot)
		}
		return s.name(ref, member)
	}

	s.heap[ref] |= flagVisiting
	words := slices.Clone(s.heap[ref : ref+word(l.size)])
	words[0] &^= transientFlags
	for _, offset := range l.refs {
		words[offset] = s.publish(words[offset], immortal)
	}
	if s.heap[ref]&flagNamed != 0 {
		return s.nameOf(ref)
	}
	key[0] = 0 // equal contents are one family, whichever thread made them
	family := s.space.family(append(key, words...), func(f *Family) { f.like.layout, f.like.immortal, f.like.words = l, immortal, words })
	return s.name(ref, s.fresh(family))
}

func (s *Stepper) name(object word, member Member) word {
	s.heap[object] |= flagNamed
	s.copier.named[object] = tagName | word(member.Name)
	return tagName | word(member.Name)
}

func (s *Stepper) fresh(family *Family) Member {
	index := s.env.Fresh(family, s.taken[family])
	s.taken[family] = index + 1
	return family.Member(index)
}

// Each thread in a line of descent has a slot of its own, even after it has finished.
const mostLineage = 1000

// spawned names a new thread. Those that one class of threads starts on bodies
// that look alike are a Family, and on the guess that nothing tells their slots
// apart they are also one class.
func (s *Stepper) spawned(record, _ word) word {
	body, _ := s.operands()
	key := []word{s.class, s.likeness(body)}
	family := s.space.family(key, func(f *Family) {
		f.like.layout, f.threads, f.label = s.own.thread, true, label{span: s.userSpan()}
		if parent := s.space.Slot(Slot(s.class &^ (symmetricClass | coreClass))).Family; parent != nil {
			f.lineage = parent.lineage + 1
		}
	})
	if family.lineage >= mostLineage {
		s.limit("threads start one another in a line more than 1,000 long")
	}
	member := s.fresh(family)
	if s.taken[family] > MaxThreads || len(s.roots) > 2*MaxThreads {
		s.limit(tooManyThreads)
	}
	class := member.Slot
	if !s.guess.Distinct && !s.guess.Asymmetric[family] {
		class = family.Member(0).Slot | symmetricClass
	}
	s.roots = append(s.roots, root{slot: member.Slot, object: record, owner: word(class)})
	s.record(Effect{Kind: Spawns, Slot: member.Slot})
	s.leakToThread(record)
	s.handOver(record)
	return tagName | word(member.Name)
}

// symmetricClass marks a class that stands for a Family rather than for one slot.
const symmetricClass = 1 << 30

// likeness hashes the first objects that a thread's body reaches. Any function
// of the body would be sound; this one tells apart threads that start differently.
func (s *Stepper) likeness(body word) word {
	const objects = 32
	var seen []word
	s.work = append(s.work[:0], body)
	for i := 0; i < len(s.work) && i < objects; i++ {
		switch ref := s.work[i]; {
		case ref&tagMask == tagLocalText:
			seen = append(seen, xxh3.Hash(s.text(ref)))
		case !inHeap(ref):
			seen = append(seen, ref)
		default:
			start := len(seen)
			seen = append(seen, s.heap[ref:ref+word(sizeOf(s.heap[ref]))]...)
			seen[start] &= layoutMask
			for _, offset := range s.refsOf(s.heap[ref:]) {
				s.work = append(s.work, s.heap[ref+word(offset)])
				seen[start+int(offset)] = 0
			}
		}
	}
	return hashWords(seen).Lo
}
