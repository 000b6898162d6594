package parts

import (
	"slices"

	"github.com/zeebo/xxh3"

	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

const notConfined = "a value that is not thread-safe can be reached from two threads"

// Split divides the heap among the running thread and the roots, and interns
// the parts. What two of them can reach is published or pinned first.
func (s *Stepper) Split() {
	s.forgetHandovers()
	s.shelve()
	record := s.M.Thread
	for link := s.M.Heap[record+mem.ThreadHolds]; link != 0; link = s.M.Heap[link+mem.LinkNext] {
		s.publish(s.M.Heap[link+mem.LinkObject], false)
	}
	s.publish(s.M.Heap[record+mem.ThreadAsleep], false)
	s.publish(s.M.Heap[record+mem.ThreadWaitsOn], false)
	for !s.copyParts() {
	}

	o, c := &s.Out, &s.M.Copier
	o.Thread = s.Intern(c.Out, c.Relocs)
	var start [2]int
	for _, r := range s.Roots {
		part, image := r.before, s.images[start[0]:r.end[0]]
		if part == nil || !machine.EqualWords(image, part.whole.words) {
			part = s.Intern(image, s.relocs[start[1]:r.end[1]])
		}
		if part != r.before {
			o.Drops = o.Drops || r.before != nil && Drops(r.before, part)
			if s.passesOpen && part.Status == NotThread {
				s.leaks.pass(&s.M, image, part.Names)
			}
		}
		if r.Weak {
			o.Stored, o.Drops = part, o.Drops || len(part.Slots) > 0
		} else if part != r.before {
			o.Changes = append(o.Changes, Change{r.Slot, part})
		}
		start = r.end
	}
}

// copyParts copies each root to s.images and the thread to the copier. If they
// overlap it mends that instead, and returns false.
func (s *Stepper) copyParts() bool {
	// What any thread can read without a step of its own must have a name.
	for i := 0; i < len(s.Roots); i++ {
		object := s.Roots[i].Object
		if l := s.M.LayoutAt(object); l.Shape == bytecode.ShapeObject && !s.Roots[i].ofMates || l.Shape == bytecode.ShapeAtomic {
			for _, offset := range l.Refs {
				s.publish(s.M.Heap[object+word(offset)], false)
			}
		}
	}

	c := &s.M.Copier
	amongRoots := s.copyEach(true)
	if len(s.recopied) > 0 && (len(c.Conflicts) > 0 || s.reachesRecopied(s.work)) {
		amongRoots = s.copyEach(false)
	}
	if len(c.Conflicts) == 0 {
		return true
	}
	s.resolve(c.Conflicts, amongRoots)
	return false
}

// copyEach makes the copies, and returns how many conflicts are among the roots. With
// shortcuts it recopies what it can, and lists the other parts' objects in s.work.
func (s *Stepper) copyEach(shortcuts bool) (amongRoots int) {
	c := &s.M.Copier
	copyPart := func(owner word, before *Part, object word) {
		if c.Out[0] = owner; !shortcuts || !s.recopy(before, object) {
			c.Take(object)
			c.Scan()
			s.work = append(s.work, c.Sources...)
		}
	}
	s.images, s.relocs, s.recopied, s.work = s.images[:0], s.relocs[:0], s.recopied[:0], s.work[:0]
	c.Begin(machine.ToSave)
	for i := range s.Roots {
		r := &s.Roots[i]
		copyPart(r.owner, r.before, r.Object)
		s.images, s.relocs = append(s.images, c.Out...), append(s.relocs, c.Relocs...)
		r.end, r.conflicts = [2]int{len(s.images), len(s.relocs)}, len(c.Conflicts)
		c.BeginRival()
	}
	amongRoots = len(c.Conflicts)
	copyPart(s.Class, s.begun, s.M.Thread)
	return amongRoots
}

// resolve mends conflicts; those from index own on are the running thread's.
func (s *Stepper) resolve(conflicts []machine.Conflict, own int) {
	pinnable := func(i int) bool {
		return i >= own && s.M.LayoutAt(s.Roots[conflicts[i].Owner].Object).Shape == bytecode.ShapeLock
	}
	published := false
	for i, c := range conflicts {
		object := s.M.Heap[c.At]
		waiting := pinnable(i) && s.nameOf(s.M.Heap[s.M.Thread+mem.ThreadWaitsOn]) == s.rootName(c.Owner)
		if s.M.LayoutAt(object).Shared && !waiting {
			s.Roots[c.Owner].shares = true
			s.publish(object, false)
			published = true
		} else if s.publishAmongMates(i, c) {
			published = true
		}
	}
	if published {
		return // that may have moved the rest to other owners
	}
	for i, c := range conflicts {
		if !pinnable(i) {
			s.M.Race(notConfined)
		}
		s.pinned = true
		s.pin(c.At, s.rootName(c.Owner), s.Roots[c.Owner].Object)
	}
}

func (s *Stepper) rootName(i int) word { return mem.TagName | word(s.Space.Slot(s.Roots[i].Slot).name) }

// nameOf returns ref, or its name if it was published in this step.
func (s *Stepper) nameOf(ref word) word {
	if mem.InHeap(ref) && s.M.Heap[ref]&mem.FlagNamed != 0 {
		return s.M.Copier.Named[ref]
	}
	return ref
}

// publish gives an object a name, if it has none, and returns that.
func (s *Stepper) publish(ref word, immortal bool) word {
	switch ref = s.nameOf(ref); {
	case ref&mem.TagMask == mem.TagLocalText:
		return s.M.Program.Texts.Intern(s.M.Text(ref))
	case !mem.InHeap(ref):
		s.M.CheckNotPinned(ref)
		return ref
	case !s.M.LayoutAt(ref).Shared:
		s.M.Race(notConfined)
	}
	head, l := s.M.Heap[ref], s.M.LayoutAt(ref)
	key := []word{s.Class, mem.Truth(immortal), word(l.ID)}
	if l.Mutable(head) || head&mem.FlagVisiting != 0 { // contents cannot name an object that is among them
		if head&mem.FlagOpen != 0 && l.CanLeak() { // markEscapes does not follow names
			s.M.Heap[ref] |= mem.FlagLeaked
		}
		label := s.M.LabelOf(s.M.Heap[ref:])
		if l.Shape >= bytecode.ShapeCondition {
			key = append(key, s.M.Heap[ref+mem.Identity])
		}
		keeper := s.keeperOf(ref)
		if keeper != NoSlot {
			key[0] = word(keeper) | keeperClass
		}
		member := s.fresh(s.Space.family(key, func(f *Family) {
			f.like.Layout, f.like.Immortal, f.label, f.kept = l, immortal, label, keeper != NoSlot
		}))
		s.Roots = append(s.Roots, root{Slot: member.Slot, Object: ref, owner: word(member.Slot)})
		switch l.Shape {
		case bytecode.ShapeLock, bytecode.ShapeCell:
			s.Note(Note{Kind: NewLock, Slot: member.Slot})
		case bytecode.ShapeAtomic:
			s.Note(Note{Kind: NewAtomic, Slot: member.Slot})
		}
		return s.name(ref, member)
	}

	s.M.Heap[ref] |= mem.FlagVisiting
	words := slices.Clone(s.M.Heap[ref : ref+word(l.Size)])
	words[0] &^= mem.TransientFlags
	for _, offset := range l.Refs {
		words[offset] = s.publish(words[offset], immortal)
	}
	if s.M.Heap[ref]&mem.FlagNamed != 0 {
		return s.nameOf(ref)
	}
	key[0] = 0 // equal contents are one family, whichever thread made them
	family := s.Space.family(append(key, words...), func(f *Family) { f.like.Layout, f.like.Immortal, f.like.Words = l, immortal, words })
	return s.name(ref, s.fresh(family))
}

// keeperOf returns the shared object that has had an object in its part since before the step, and
// now shares it; or NoSlot. Were the object named after the thread that came to it first, all later
// states would differ by which that was. Whoever could name it instead touches the keeper too, so
// steps that do not conflict still take no names from each other. A keeper that is itself named in
// this way does not count, or a list that moves on would never use a slot again.
func (s *Stepper) keeperOf(object word) Slot {
	for _, r := range s.Roots {
		if r.shares && r.before != nil && !s.collected && r.Object <= object && object < r.Object+word(len(s.Image(r.before))-1) &&
			!s.Space.Slot(r.Slot).Family.kept {
			return r.Slot
		}
	}
	return NoSlot
}

// keeperClass marks a slot that stands for a keeper in the key of a Family.
const keeperClass = 1 << 29

func (s *Stepper) name(object word, member Member) word {
	s.M.Heap[object] |= mem.FlagNamed
	s.M.Copier.Named[object] = mem.TagName | word(member.Name)
	return mem.TagName | word(member.Name)
}

func (s *Stepper) fresh(family *Family) Member {
	index := s.env.Fresh(family, s.taken[family])
	s.taken[family] = index + 1
	return family.Member(index)
}

// Each thread in a line of descent has a slot of its own, even after it has finished.
const mostLineage = 1000

// Spawned names a new thread. Those that one class of threads starts on bodies
// that look alike are a Family, and where the Rules say that nothing tells their
// slots apart they are also one class.
func (s stepperHost) Spawned(record, name word) word {
	body, _ := s.M.Operands()
	mate := s.spawnsMate()
	key := []word{s.Class, s.likeness(body)<<1 | mem.Truth(mate)}
	family := s.Space.family(key, func(f *Family) {
		f.like.Layout, f.threads, f.label = s.M.Own.Thread, true, bytecode.Label{Name: string(s.M.Text(name)), Span: s.M.UserSpan()}
		f.ofMates, f.worker = mate, s.worker()
		if parent := s.Space.Slot(Slot(s.Class &^ (symmetricClass | PartialClass))).Family; parent != nil {
			f.lineage = parent.lineage + 1
		}
	})
	if family.lineage >= mostLineage {
		s.M.Limit("threads start one another in a line more than 1,000 long")
	}
	member := s.fresh(family)
	if s.taken[family] > vm.MaxThreads || len(s.Roots) > 2*vm.MaxThreads {
		s.M.Limit(vm.TooManyThreads)
	}
	class := member.Slot
	if s.Rules.Symmetric != nil && s.Rules.Symmetric(family) {
		class = family.Member(0).Slot | symmetricClass
	}
	s.Roots = append(s.Roots, root{Slot: member.Slot, Object: record, owner: word(class), ofMates: mate})
	s.Record(Effect{Kind: Spawns, Slot: member.Slot})
	s.leakToThread(record)
	if s.MetMate = s.MetMate || mate; !mate {
		s.handOver(record)
	}
	return mem.TagName | word(member.Name)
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
		case ref&mem.TagMask == mem.TagLocalText:
			seen = append(seen, xxh3.Hash(s.M.Text(ref)))
		case !mem.InHeap(ref):
			seen = append(seen, ref)
		default:
			start := len(seen)
			seen = append(seen, s.M.Heap[ref:ref+word(mem.SizeOf(s.M.Heap[ref]))]...)
			seen[start] &= mem.LayoutMask
			for _, offset := range s.M.RefsOf(s.M.Heap[ref:]) {
				s.work = append(s.work, s.M.Heap[ref+word(offset)])
				seen[start+int(offset)] = 0
			}
		}
	}
	return machine.HashWords(seen).Lo
}
