package steps

import "pepcheck/explore/internal/parts"

// mostTails is how many misses show that a projection leaves as many tails as there were
// steps, and so saves nothing.
const mostTails = 24

func (x *Expander) considerHalves(thread *parts.Part) {
	if x.Halves == nil || x.KeepDetails {
		return
	}
	if projected, counts := x.Halves.Project(thread, x.threads[thread.ID].misses+1, x.serial); counts {
		if x.threads[thread.ID].misses++; projected != nil {
			x.entry(projected.ID)
			x.threads[thread.ID].projected = projected.ID
		}
	}
}

// followHalves adds the thread's move as a head and a tail, if it can.
func (x *Expander) followHalves(thread parts.Slot, projected parts.PartID) bool {
	s := x.From
	at := x.threads[projected].root
	for at.index >= 0 {
		switch {
		case at.index == 0:
			x.computeHead(projected)
			at = x.threads[projected].root
		case at.slot == parts.NoSlot:
			return false
		default:
			at = x.find(edgeKey(at, s.At(at.slot))).to
		}
	}
	head := &x.steps[-at.index-1]
	if head.Thread == 0 {
		return false
	}
	key := edgeKey(node{index: -int32(s.Parts[thread])}, head.Thread) // no question is negative
	rest := x.find(key).to
	if rest.index == 0 {
		rest = x.computeTail(thread, head.Thread, key)
		head = &x.steps[-at.index-1]
	}
	tail := &x.steps[-rest.index-1]
	if !tail.simple {
		return false
	}
	x.HalvedMoves++
	if x.hits++; !head.simple {
		x.tail = tail
		x.take(thread, head)
		x.tail = nil
		return true
	}
	if head.watched {
		x.show(thread, head, true)
	}
	x.addSimple(thread, head, tail.Thread, head.delta[0]+tail.delta[0], head.delta[1]+tail.delta[1], head.rise+tail.rise > 0)
	return true
}

func (x *Expander) computeHead(projected parts.PartID) {
	x.path, x.Work = x.path[:0], x.Work+MissWork
	var leaf Step
	if o := x.Halves.Head(x.Space.Part(projected), env{x}); o != nil {
		leaf = x.leafOf(o)
		x.weigh(&leaf, o.Changes, parts.NoSlot, nil, nil)
		x.listStep(&leaf, o, nil)
		x.insert(projected, leaf, o)
	} else {
		x.insert(projected, leaf, nil)
	}
}

func (x *Expander) computeTail(thread parts.Slot, cut parts.PartID, key uint64) node {
	x.Work += MissWork
	var leaf Step
	before := x.Part(thread)
	if after := x.Halves.Tail(before, x.Space.Part(cut)); after != nil {
		leaf = Step{Thread: after.ID, simple: true, weighed: true, delta: Fingerprint{}.replace(before, after)}
		x.weigh(&leaf, nil, thread, before, after)
		x.listEffect(Cause{Kind: Tail, Of: uint64(cut)}, before.ID, after.ID)
	}
	if entry := &x.threads[before.ID]; entry.misses > mostTails {
		entry.projected = 0
	} else {
		entry.misses++
	}
	x.reserve(1)
	added := x.add(leaf)
	*x.claim(key) = added
	return added
}
