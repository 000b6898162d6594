package states

import "pepcheck/sched/vm"

// A thread part that keeps missing the memo is stepped as a core and a tail
// instead; see vm.Stepper.Core. That gives the same moves, so it is only a cache.
const missesBeforeCore = 3

func (x *expander) considerCore(thread *vm.Part) {
	if x.serial < x.limits.missesBeforeCores && !x.options.EagerCores || x.keepDetails || x.audits || x.guess.tier != interleavingTier {
		return
	}
	if x.threads[thread.ID].misses++; x.threads[thread.ID].misses == missesBeforeCore || x.options.EagerCores {
		if core := x.stepper.Core(thread); core != nil {
			x.entry(core.ID)
			x.threads[thread.ID].core = core.ID
		}
	}
}

// followCore adds the thread's move by way of its core, if it can.
func (x *expander) followCore(thread vm.Slot, core vm.PartID) bool {
	s := x.from
	at := x.threads[core].root
	for at.index >= 0 {
		switch {
		case at.index == 0:
			x.computeCore(core)
			at = x.threads[core].root
		case at.slot == vm.NoSlot:
			return false
		default:
			at = x.find(edgeKey(at, s.at(at.slot))).to
		}
	}
	head := &x.steps[-at.index-1]
	if head.thread == 0 {
		return false
	}
	key := edgeKey(node{index: -int32(s.parts[thread])}, head.thread) // no question is negative
	rest := x.find(key).to
	if rest.index == 0 {
		rest = x.computeTail(thread, head.thread, key)
		head = &x.steps[-at.index-1]
	}
	tail := &x.steps[-rest.index-1]
	if !tail.simple {
		return false
	}
	if x.coreMoves++; head.unlearnt {
		x.learnReach(thread, head)
	}
	if x.hits++; !head.simple {
		x.tail = tail.thread
		x.take(thread, head)
		x.tail = 0
		return true
	}
	if head.unchecked {
		x.noteFacts(thread, head)
	}
	rises := head.rise+tail.rise > 0
	x.progress, x.rises = true, x.rises || rises
	x.moves = append(x.moves, move{s.hash.plus(head.delta).plus(tail.delta), head, thread, tail.thread, -1, rises, false})
	return true
}

func (x *expander) computeCore(core vm.PartID) {
	x.path, x.work = x.path[:0], x.work+missWork
	var leaf step
	if o := x.stepper.StepCore(x.space.Part(core), x); o != nil {
		if leaf = x.leafOf(o); leaf.unchecked || !leaf.simple {
			leaf.detail = cloneOutcome(o)
		}
		x.weigh(&leaf, o.Changes, vm.NoSlot, nil, nil)
	}
	x.insert(core, x.path, leaf)
}

func (x *expander) computeTail(thread vm.Slot, cut vm.PartID, key uint64) node {
	x.work += missWork
	var leaf step
	before := x.space.Part(x.from.parts[thread])
	if after := x.stepper.Tail(before, x.space.Part(cut)); after != nil {
		leaf = step{thread: after.ID, simple: true, delta: fingerprint{}.replace(before, after)}
		x.weigh(&leaf, nil, thread, before, after)
	}
	// A core that leaves as many tails as there were steps saves nothing.
	if entry := &x.threads[before.ID]; entry.misses > 8*missesBeforeCore {
		entry.core = 0
	} else {
		entry.misses++
	}
	x.reserve(1)
	added := x.add(leaf)
	*x.claim(key) = added
	return added
}
