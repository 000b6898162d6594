package states

import (
	"slices"

	"pepcheck/sched/vm"
)

// The memo holds a decision tree for each thread part. Inner nodes are the
// questions that the step asks of the state, and leaves are its outcomes. Each
// worker has its own, so that a hit takes no lock.
type memo struct {
	threads   []threadEntry // by PartID
	rooted    []vm.PartID   // those that have a tree
	edges     []edge        // open addressing; the size is a power of two
	used      int
	questions []question // 0 is unused
	steps     []step
	changes   []change // the storage that steps slice
	sums      map[sum]vm.PartID

	hits, misses int // since it was last emptied
	serial       uint64
}

// A node is a question if positive, a step if negative, and unknown if 0.
type node struct {
	index int32
	slot  vm.Slot // if the question is what a slot holds; else NoSlot
}

type threadEntry struct {
	root     node
	status   vm.Status // NotThread until it is filled in
	holds    bool
	notified bool // the flow analysis knows what that makes of it
	surveyed bool // spawns is filled in
	spawns   bool // see vm.Stepper.MaySpawn
	asleep   vm.Slot
	core     vm.PartID // see vm.Stepper.Core; 0 if it is not used
	misses   int32
	seen     uint32 // the expansion that last met this part
}

type edge struct {
	key uint64 // the question and the answer
	to  node
}

type question struct {
	kind   questionKind
	slot   vm.Slot
	count  int // of choices, or the first index to try
	family *vm.Family
}

type questionKind uint8

const (
	asksPart questionKind = iota
	asksVisible
	asksChoice
	asksFresh
)

// A step is a memoised outcome.
type step struct {
	delta     fingerprint // what it adds to the sum of the parts' hashes
	changes   []change
	detail    *vm.Outcome // nil if nothing else is needed
	flow      *stepFlow   // nil until the flow analysis has it
	footprint footprint
	serial    uint64
	rise      int64 // what it adds to the potential
	thread    vm.PartID
	simple    bool // thread and changes are all that it does
	drains    bool // it receives from a channel
	waits     bool // the thread is blocked, or wakes only to wait as before
	unchecked bool // the facts may not have all that it shows
	unlearnt  bool // its thread's reach may not have its footprint
	seenAlone bool // but they have what it shows when the thread is alone
}

// A sum is an atomic and what is added to it.
type sum struct{ atomic, amount uint64 }

type change struct {
	slot vm.Slot
	part vm.PartID
}

const largeMemo = 1 << 20

// tidy empties a memo that is large, or that is mostly missing and so costs more in
// cache misses than it saves.
func (x *expander) tidy() {
	m := &x.memo
	if len(m.steps) < x.limits.smallMemo || len(m.steps) < largeMemo && m.hits > 3*m.misses {
		return
	}
	m.empty()
}

func (m *memo) empty() {
	for _, id := range m.rooted {
		m.threads[id].root = node{}
	}
	m.rooted = m.rooted[:0]
	clear(m.edges)
	clear(m.sums)
	m.used, m.hits, m.misses = 0, 0, 0
	m.questions, m.steps, m.changes = m.questions[:1], m.steps[:0], m.changes[:0]
}

func edgeKey(from node, answer uint32) uint64 { return uint64(from.index)<<32 | uint64(answer) }

// find returns the edge with this key, or the empty one where it belongs.
func (m *memo) find(key uint64) *edge {
	mask := uint64(len(m.edges) - 1)
	// Parts that were met together are asked for together, so neighbours stay near.
	for i := (key>>3)*0x9e3779b97f4a7c15>>32 + key&7; ; i++ {
		if e := &m.edges[i&mask]; e.key == key || e.key == 0 {
			return e
		}
	}
}

// asked is a question that a run of the stepper asked, and its answer.
type asked struct {
	question
	answer uint32
}

// insert adds the path of one run of the stepper, and the leaf at its end.
func (m *memo) insert(thread vm.PartID, path []asked, leaf step) {
	m.reserve(len(path))
	at := &m.threads[thread].root
	if at.index == 0 {
		m.rooted = append(m.rooted, thread)
	}
	for _, a := range path {
		if at.index == 0 {
			*at = node{int32(len(m.questions)), vm.NoSlot}
			if a.kind == asksPart {
				at.slot = a.slot
			}
			m.questions = append(m.questions, a.question)
		}
		at = m.claim(edgeKey(*at, a.answer))
	}
	*at = m.add(leaf)
}

// reserve makes room for more edges.
func (m *memo) reserve(more int) {
	for 2*(m.used+more) > len(m.edges) {
		old := m.edges
		m.edges = make([]edge, 2*len(old))
		for _, e := range old {
			if e.key != 0 {
				*m.find(e.key) = e
			}
		}
	}
}

func (m *memo) claim(key uint64) *node {
	e := m.find(key)
	if e.key == 0 {
		e.key = key
		m.used++
	}
	return &e.to
}

func (m *memo) add(leaf step) node {
	m.serial++
	m.misses++
	leaf.serial = m.serial
	m.steps = append(m.steps, leaf)
	return node{-int32(len(m.steps)), vm.NoSlot}
}

// entry returns what the memo has on a part.
func (x *expander) entry(id vm.PartID) *threadEntry {
	if int(id) < len(x.threads) && x.threads[id].status != vm.NotThread {
		return &x.threads[id]
	}
	return x.newEntry(id)
}

func (x *expander) newEntry(id vm.PartID) *threadEntry {
	if missing := int(id) + 1 - len(x.threads); missing > 0 {
		x.threads = append(x.threads, make([]threadEntry, missing)...)
	}
	part := x.space.Part(id)
	x.threads[id] = threadEntry{status: part.Status, holds: len(part.Holds) > 0, asleep: part.Asleep}
	return &x.threads[id]
}

// compute runs the stepper for the thread in a slot of x.from, and memoises the result.
func (x *expander) compute(slot vm.Slot) {
	before := x.space.Part(x.from.parts[slot])
	x.path = x.path[:0]
	o := x.stepper.Step(before, x)
	x.work += missWork + o.Work
	leaf := step{waits: o.Blocked && o.TimeLeft == 0 && x.age == 0 && !slices.ContainsFunc(x.path, asked.branches)}
	if o.Blocked || o.Limit != nil {
		leaf.footprint, leaf.unlearnt = x.footprintOf(o, false), !x.guess.ownMonitor
	} else {
		leaf = x.leafOf(o)
		leaf.waits = o.Spurious && leaf.thread == before.ID && len(leaf.changes)+len(o.Notifies)+len(o.Counts)+len(o.Passes) == 0 &&
			o.Printed == "" && !logs(o) && o.TimeLeft == 0 && !x.guess.recordsMemory() && !x.keepDetails
		leaf.delta = leaf.delta.replace(before, o.Thread)
		x.weigh(&leaf, o.Changes, slot, before, o.Thread)
	}
	if !leaf.simple || leaf.unchecked || x.keepDetails || x.flows {
		leaf.detail = cloneOutcome(o)
	}
	x.insert(before.ID, x.path, leaf)
	x.considerCore(before)
}

func (a asked) branches() bool { return a.kind == asksVisible || a.kind == asksChoice }

// weigh finds the rise of a step from x.from, if it is simple. Others are weighed as they are built.
func (x *expander) weigh(leaf *step, changes []vm.Change, thread vm.Slot, before, after *vm.Part) {
	if !leaf.simple {
		return
	}
	for _, c := range changes {
		x.scale.replace(c.Slot, x.space.Part(x.from.at(c.Slot)), c.Part)
	}
	if before != after {
		x.scale.replace(thread, before, after)
	}
	leaf.rise = x.scale.settle()
}

// leafOf returns the step for an outcome, so far without the change to its thread.
func (x *expander) leafOf(o *vm.Outcome) step {
	leaf := step{thread: o.Thread.ID, drains: o.Front != vm.NoSlot, footprint: x.footprintOf(o, false)}
	leaf.unlearnt = !x.guess.ownMonitor && (leaf.footprint != footprint{} || slices.ContainsFunc(o.Events, spawns))
	start := len(x.changes)
	for _, c := range o.Changes {
		leaf.delta = leaf.delta.replace(x.space.Part(x.from.at(c.Slot)), c.Part)
		x.changes = append(x.changes, change{c.Slot, c.Part.ID})
	}
	leaf.changes = x.changes[start:]
	leaf.simple = !x.guess.recordsMemory() && !o.Spurious && (!o.Drops || x.keepSlots) &&
		len(o.Joins)+len(o.Notifies)+len(o.Counts)+len(o.Passes) == 0 && o.Printed == "" && !logs(o)
	leaf.unchecked = o.NeedsSlot || len(o.Joins) > 0 || len(o.Nested) > 0 || len(o.NewLocks) > 0 ||
		slices.ContainsFunc(o.Events, func(e vm.Effect) bool { return e.Kind != vm.Synchronises })
	return leaf
}

func spawns(e vm.Effect) bool { return e.Kind == vm.Spawns }

func cloneOutcome(o *vm.Outcome) *vm.Outcome {
	c := *o
	c.Changes, c.Joins, c.Notifies = nil, slices.Clone(o.Joins), slices.Clone(o.Notifies)
	c.Counts, c.NewLocks, c.NewAtomics = slices.Clone(o.Counts), slices.Clone(o.NewLocks), slices.Clone(o.NewAtomics)
	c.Touched, c.Events, c.Nested, c.Passes = slices.Clone(o.Touched), slices.Clone(o.Events), slices.Clone(o.Nested), slices.Clone(o.Passes)
	for i := range c.Events {
		c.Events[i].Locks = slices.Clone(c.Events[i].Locks)
	}
	return &c
}

// The expander is the vm.Env of its stepper: it answers from x.from, and records.

func (x *expander) Part(slot vm.Slot) *vm.Part {
	id := x.from.at(slot)
	x.path = append(x.path, asked{question{kind: asksPart, slot: slot}, id})
	return x.space.Part(id)
}

func (x *expander) Visible(slot vm.Slot) *vm.Part {
	id := x.views.written(x.from, slot, x.age)
	x.askOnce(asked{question{kind: asksVisible, slot: slot}, id})
	return x.space.Part(id)
}

func (x *expander) Choose(n int) int {
	x.askOnce(asked{question{kind: asksChoice, count: n}, uint32(x.choice)})
	return x.choice
}

func (x *expander) askOnce(a asked) {
	if !slices.Contains(x.path, a) {
		x.path = append(x.path, a)
	}
}

func (x *expander) Fresh(family *vm.Family, from int) int {
	index := x.firstUnused(family, from)
	x.path = append(x.path, asked{question{kind: asksFresh, family: family, count: from}, uint32(index)})
	return index
}
