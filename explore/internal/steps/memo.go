package steps

import (
	"slices"

	"pepcheck/explore/internal/conflict"
	"pepcheck/explore/internal/parts"
)

// The memo holds a decision tree for each thread part. Inner nodes are the
// questions that the step asks of the state, and leaves are its outcomes. Each
// worker has its own, so that a hit takes no lock.
type memo struct {
	threads   []threadEntry  // by PartID
	rooted    []parts.PartID // those that have a tree
	edges     []edge         // open addressing; the size is a power of two
	used      int
	questions []question // 0 is unused
	steps     []Step
	changes   []Change      // the storage that steps slice
	sums      *[1 << 10]sum // the latest, by their hashes
	extras    []*extras     // the first few
	details   parts.Details
	path      []asked // by the step that is being computed

	hits, misses int // since it was last emptied
	serial       uint64
}

// A node is a question if positive, a step if negative, and unknown if 0.
type node struct {
	index int32
	slot  parts.Slot // if the question is what a slot holds; else NoSlot
}

type threadEntry struct {
	root      node
	status    parts.Status // NotThread until it is filled in
	holds     bool
	asleep    parts.Slot
	projected parts.PartID // see Halves; 0 if its step is taken whole
	misses    int32
	seen      uint32 // the expansion that last met this part
}

type edge struct {
	key uint64 // the question and the answer
	to  node
}

// A Step is a memoised outcome.
type Step struct {
	delta     Fingerprint  // what Thread and Changes add to the sum of the parts' hashes
	rise      int64        // and to the potential, if it is weighed
	Thread    parts.PartID // 0 if it is blocked
	simple    bool         // Thread and Changes are all that it does
	weighed   bool         // nothing else that it does is in their slots
	waits     bool         // the thread is blocked, or wakes only to wait as before
	watched   bool         // one of numbers is not 0
	extras    *extras      // if it is taken, and is not simple
	Changes   []Change
	Detail    *parts.Outcome // nil if nothing else is needed; the step's own only with KeepDetails, see parts.Details
	Footprint conflict.Footprint
	Serial    uint64 // no other step of its expander has it
	numbers   [MostWatchers]int32
	Drains    bool // it receives from a channel
}

// The extras of a step are what building its state always needs of its Detail. Many steps have
// the same, so they stay in the cache when the details do not.
type extras struct {
	counts          []parts.Count
	notifies        []parts.Notify
	spurious, drops bool
	suffice         bool // building needs nothing else
	light           bool // and there is nothing to build, unless a notify wakes someone
}

// A sum is an atomic before and after an amount is added to it.
type sum struct {
	amount        uint64
	before, after parts.PartID
	delta         Fingerprint
	rise          int64
}

// A Change puts a part in a slot.
type Change struct {
	Slot parts.Slot
	Part parts.PartID
}

const largeMemo = 1 << 20

// Tidy empties a memo that is large, or that is mostly missing and so costs more in
// cache misses than it saves. The moves found so far are then of no use.
func (x *Expander) Tidy() {
	if !x.aside && (len(x.steps) >= largeMemo || len(x.steps) >= x.SmallMemo && x.hits <= 3*x.misses) {
		x.EmptyMemo()
	}
}

// EmptyMemo forgets every step.
func (m *memo) EmptyMemo() {
	for _, id := range m.rooted {
		m.threads[id].root = node{}
	}
	clear(m.edges)
	m.sums, m.used, m.hits, m.misses = nil, 0, 0, 0
	m.rooted, m.questions, m.steps, m.changes = m.rooted[:0], m.questions[:1], m.steps[:0], m.changes[:0]
}

func edgeKey(from node, answer uint32) uint64 { return uint64(from.index)<<32 | uint64(answer) }

// find returns the edge with this key, or the empty one where it belongs.
func (m *memo) find(key uint64) *edge {
	mask := uint64(len(m.edges) - 1)
	// Parts that were met together are asked for together, so neighbours share a cache line.
	for i := (key>>2)*0x9e3779b97f4a7c15>>32 ^ key&3; ; i++ {
		if e := &m.edges[i&mask]; e.key == key || e.key == 0 {
			return e
		}
	}
}

// insert adds the path of the latest run of the stepper, and at its end the leaf for its outcome.
func (x *Expander) insert(thread parts.PartID, leaf Step, o *parts.Outcome) {
	x.reserve(len(x.path))
	at := &x.threads[thread].root
	if at.index == 0 {
		x.rooted = append(x.rooted, thread)
	}
	for _, a := range x.path {
		if at.index == 0 {
			*at = node{int32(len(x.questions)), parts.NoSlot}
			if a.kind == asksPart {
				at.slot = a.slot
			}
			x.questions = append(x.questions, a.question)
		}
		at = x.claim(edgeKey(*at, a.answer))
	}
	*at = x.add(leaf)
	if step := &x.steps[len(x.steps)-1]; o != nil && (x.offer(step, o) || !step.simple || x.KeepDetails) {
		step.Detail = x.keep(o)
	}
}

// keep returns the Detail for an outcome.
func (x *Expander) keep(o *parts.Outcome) *parts.Outcome {
	if x.KeepDetails {
		return o.Clone()
	}
	return x.details.Share(o)
}

// reserve makes room for more edges.
func (m *memo) reserve(more int) {
	// While the table fits the cache, a second probe costs more than the room that avoids it.
	const small = 1 << 16
	for 2*(m.used+more) > len(m.edges) || 8*m.used > len(m.edges) && len(m.edges) < small {
		old := m.edges
		m.edges = make([]edge, 2*len(old))
		clear(m.edges) // fresh pages that are read first would fault twice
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

func (m *memo) add(leaf Step) node {
	m.serial++
	m.misses++
	leaf.Serial = m.serial
	m.steps = append(m.steps, leaf)
	return node{-int32(len(m.steps)), parts.NoSlot}
}

// entry returns what the memo has on a part.
func (x *Expander) entry(id parts.PartID) *threadEntry {
	if int(id) < len(x.threads) && x.threads[id].status != parts.NotThread {
		return &x.threads[id]
	}
	return x.newEntry(id)
}

func (x *Expander) newEntry(id parts.PartID) *threadEntry {
	if missing := int(id) + 1 - len(x.threads); missing > 0 {
		x.threads = append(x.threads, make([]threadEntry, missing)...)
	}
	part := x.Space.Part(id)
	x.threads[id] = threadEntry{status: part.Status, holds: len(part.Holds) > 0, asleep: part.Asleep}
	return &x.threads[id]
}

// compute runs the stepper for the thread in a slot of From, and memoises the result.
func (x *Expander) compute(slot parts.Slot) {
	before := x.Part(slot)
	x.path = x.path[:0]
	o := x.Stepper.Step(before, env{x})
	x.Work += MissWork + o.Work
	leaf := Step{waits: o.Blocked && o.TimeLeft == 0 && x.Age == 0 && !slices.ContainsFunc(x.path, asked.readsHistory)}
	if o.Blocked || o.Limit != nil {
		leaf.Footprint = conflict.Of(x.Space, o, false)
	} else {
		leaf = x.leafOf(o)
		leaf.waits = o.Spurious && leaf.Thread == before.ID && len(leaf.Changes) == 0 && onlyReplaces(o) &&
			o.TimeLeft == 0 && x.Memory == nil && !x.KeepDetails && !o.Adds
		leaf.delta = leaf.delta.replace(before, o.Thread)
		x.weigh(&leaf, o.Changes, slot, before, o.Thread)
		if !leaf.waits {
			x.listStep(&leaf, o, before)
		}
	}
	x.insert(before.ID, leaf, o)
	x.considerHalves(before)
}

// onlyReplaces reports whether a step changes no part that it has not read.
func onlyReplaces(o *parts.Outcome) bool {
	return len(o.Joins)+len(o.Notifies)+len(o.Counts)+len(o.Passes) == 0 && o.Printed == "" && !o.Has(parts.Logs)
}

// weigh finds the rise of a step from From, if that is the same from any state. Others are weighed as they are built.
func (x *Expander) weigh(leaf *Step, changes []parts.Change, thread parts.Slot, before, after *parts.Part) {
	if !leaf.weighed {
		return
	}
	for _, c := range changes {
		x.scale.Replace(c.Slot, x.Part(c.Slot), c.Part)
	}
	if before != after {
		x.scale.Replace(thread, before, after)
	}
	leaf.rise = x.scale.Settle()
}

// leafOf returns the step for an outcome, so far without the change to its thread.
func (x *Expander) leafOf(o *parts.Outcome) Step {
	leaf := Step{Thread: o.Thread.ID, Drains: o.Noted(parts.UsesFront, parts.NoSlot), Footprint: conflict.Of(x.Space, o, false)}
	start := len(x.changes)
	for _, c := range o.Changes {
		leaf.delta = leaf.delta.replace(x.Part(c.Slot), c.Part)
		x.changes = append(x.changes, Change{c.Slot, c.Part.ID})
	}
	leaf.Changes = x.changes[start:]
	leaf.weighed = x.Memory == nil && len(o.Joins) == 0
	leaf.simple = leaf.weighed && !x.Space.Program.ReadsClock && o.Starts == 0 && !o.Spurious && (!o.Drops || x.KeepSlots) && onlyReplaces(o)
	if !leaf.simple {
		leaf.extras = x.extrasOf(o, leaf.weighed)
	}
	return leaf
}

func (x *Expander) extrasOf(o *parts.Outcome, weighed bool) *extras {
	const few = 16
	suffice := weighed && o.TimeLeft == 0 && o.Leap == 0 && o.Printed == "" && len(o.Passes) == 0 && !o.Has(parts.Logs)
	light := suffice && !o.Spurious && !o.Drops && len(o.Counts) <= 1 && o.Starts == 0 && !x.Space.Program.ReadsClock
	for _, e := range x.extras {
		if e.suffice == suffice && e.light == light && e.spurious == o.Spurious && e.drops == o.Drops && slices.Equal(e.counts, o.Counts) && slices.Equal(e.notifies, o.Notifies) {
			return e
		}
	}
	e := &extras{slices.Clone(o.Counts), slices.Clone(o.Notifies), o.Spurious, o.Drops, suffice, light}
	if len(x.extras) < few {
		x.extras = append(x.extras, e)
	}
	return e
}

// Probe returns a thread's step from a state that is made up for the purpose. Nothing is
// memoised or learnt from it.
func (x *Expander) Probe(s *State, thread parts.Slot) *parts.Outcome {
	x.begin(s)
	x.path = x.path[:0]
	return x.Stepper.Step(x.Part(thread), env{x})
}

// Passes reports whether Probe would find the thread not blocked. It needs KeepDetails.
func (x *Expander) Passes(s *State, thread parts.Slot) bool {
	if at := x.threads[s.Parts[thread]].root; at.index > 0 && at.slot != parts.NoSlot {
		if at = x.find(edgeKey(at, s.At(at.slot))).to; at.index < 0 {
			x.begin(s)
			return !x.steps[-at.index-1].Detail.Blocked
		}
	}
	x.Work += MissWork
	return !x.Probe(s, thread).Blocked
}
