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
	edges     []edge        // open addressing; the size is a power of two
	used      int
	questions []question // 0 is unused
	steps     []step
	changes   []change // the storage that steps slice

	hits, misses int // since it was last emptied
	serial       uint64
}

// A node is a question if positive, a step if negative, and unknown if 0.
type node struct {
	index int32
	slot  vm.Slot // if the question is what a slot holds; else NoSlot
}

type threadEntry struct {
	root   node
	status vm.Status // NotThread until it is filled in
	holds  bool
	asleep vm.Slot
	seen   uint32 // the expansion that last met this part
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
	serial    uint64
	thread    vm.PartID
	simple    bool // thread and changes are all that it does
	rises     bool // it is simple, and raises the potential
	unchecked bool // the facts may not have all that it shows
}

type change struct {
	slot vm.Slot
	part vm.PartID
}

// The memo is emptied at the smaller size if it is mostly missing, as it then
// costs more in cache misses than it saves.
const (
	smallMemo = 1 << 13
	largeMemo = 1 << 20
)

func (m *memo) tidy() {
	if len(m.steps) < smallMemo || len(m.steps) < largeMemo && m.hits > 3*m.misses {
		return
	}
	clear(m.edges)
	for i := range m.threads {
		m.threads[i].root = node{}
	}
	m.used, m.hits, m.misses = 0, 0, 0
	m.questions, m.steps, m.changes = m.questions[:1], m.steps[:0], m.changes[:0]
}

func edgeKey(from node, answer uint32) uint64 { return uint64(from.index)<<32 | uint64(answer) }

// find returns the edge with this key, or the empty one where it belongs.
func (m *memo) find(key uint64) *edge {
	mask := uint64(len(m.edges) - 1)
	for i := key * 0x9e3779b97f4a7c15 >> 32; ; i++ {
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
	for 2*(m.used+len(path)) > len(m.edges) {
		old := m.edges
		m.edges = make([]edge, 2*len(old))
		for _, e := range old {
			if e.key != 0 {
				*m.find(e.key) = e
			}
		}
	}
	at := &m.threads[thread].root
	for _, a := range path {
		if at.index == 0 {
			*at = node{int32(len(m.questions)), vm.NoSlot}
			if a.kind == asksPart {
				at.slot = a.slot
			}
			m.questions = append(m.questions, a.question)
		}
		key := edgeKey(*at, a.answer)
		e := m.find(key)
		if e.key == 0 {
			e.key = key
			m.used++
		}
		at = &e.to
	}
	m.serial++
	leaf.serial = m.serial
	m.steps = append(m.steps, leaf)
	*at = node{-int32(len(m.steps)), vm.NoSlot}
	m.misses++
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
	x.work += missWork + opWork*o.Ops
	leaf := step{}
	if !o.Blocked && o.Limit == nil {
		leaf = x.leafOf(slot, before, o)
	}
	if !leaf.simple || leaf.unchecked || x.keepDetails {
		leaf.detail = cloneOutcome(o)
	}
	x.insert(before.ID, x.path, leaf)
}

func (x *expander) leafOf(slot vm.Slot, before *vm.Part, o *vm.Outcome) step {
	leaf := step{thread: o.Thread.ID}
	rise := weight(slot, o.Thread) - weight(slot, before)
	leaf.delta = leaf.delta.replace(before, o.Thread)
	start := len(x.changes)
	for _, c := range o.Changes {
		old := x.space.Part(x.from.at(c.Slot))
		rise += weight(c.Slot, c.Part) - weight(c.Slot, old)
		leaf.delta = leaf.delta.replace(old, c.Part)
		x.changes = append(x.changes, change{c.Slot, c.Part.ID})
	}
	leaf.changes, leaf.rises = x.changes[start:], rise > 0
	leaf.simple = x.guess.tier == interleavingTier && !o.Spurious && (!o.Drops || x.keepSlots) &&
		len(o.Joins) == 0 && len(o.Notifies) == 0 && o.Printed == ""
	leaf.unchecked = len(o.Joins) > 0 || len(o.Nested) > 0 ||
		slices.ContainsFunc(o.Events, func(e vm.Effect) bool { return e.Kind != vm.Synchronises })
	return leaf
}

func cloneOutcome(o *vm.Outcome) *vm.Outcome {
	c := *o
	c.Changes, c.Joins, c.Notifies = nil, slices.Clone(o.Joins), slices.Clone(o.Notifies)
	c.Touched, c.Events, c.Nested = slices.Clone(o.Touched), slices.Clone(o.Events), slices.Clone(o.Nested)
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
	x.path = append(x.path, asked{question{kind: asksVisible, slot: slot}, id})
	return x.space.Part(id)
}

func (x *expander) Choose(n int) int {
	x.path = append(x.path, asked{question{kind: asksChoice, count: n}, uint32(x.choice)})
	return x.choice
}

func (x *expander) Fresh(family *vm.Family, from int) int {
	index := x.firstUnused(family, from)
	x.path = append(x.path, asked{question{kind: asksFresh, family: family, count: from}, uint32(index)})
	return index
}
