package acyclic

import (
	"cmp"
	"math"
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
)

// A past sums up some steps by their threads and their uses. To leave any out is safe.
type past struct {
	threads steps.ThreadSet
	uses    []pastUse // by slot
}

type pastUse struct {
	slot     parts.Slot
	as       modes
	consumed [2]uint8 // from each queue, while the past has nothing that fills it
}

func (p *pastUse) add(u use) {
	if p.as |= u.as; u.queue == 0 {
		return
	}
	switch count := &p.consumed[u.queue-1]; {
	case p.as&(modes(u.queue)*pushes) != 0: // which no earlier push lets pass
		*count = 0
	case u.needs == 0 && *count < math.MaxUint8:
		*count++
	}
}

type pastID uint32

// pasts interns them.
type pasts struct {
	all      []past
	ids      map[pastKey]pastID
	extended map[[2]uint32]pastID
	shared   map[[2]pastID]pastID
}

type pastKey struct {
	threads steps.ThreadSet
	uses    string
}

func newPasts() pasts {
	return pasts{ids: map[pastKey]pastID{}, extended: map[[2]uint32]pastID{}, shared: map[[2]pastID]pastID{}}
}

func (p *pasts) threadsOf(id pastID) steps.ThreadSet { return p.all[id].threads }

func (p *pasts) intern(new past) pastID {
	key := pastKey{new.threads, bytesOf(new.uses)}
	id, known := p.ids[key]
	if !known {
		id, p.all = pastID(len(p.all)), append(p.all, new)
		p.ids[key] = id
	}
	return id
}

func (p past) find(slot parts.Slot) (int, bool) {
	return slices.BinarySearchFunc(p.uses, slot, func(u pastUse, slot parts.Slot) int { return cmp.Compare(u.slot, slot) })
}

// needs reports whether one of its steps must come after an earlier step.
func (p past) needs(e *effect) bool {
	return p.threads&(1<<e.thread|e.spawns) != 0 || slices.ContainsFunc(e.uses, func(u use) bool {
		i, found := p.find(u.slot)
		return found && (p.uses[i].as&u.stops != 0 || u.needs > 0 && int(p.uses[i].consumed[u.queue-1]) >= u.needs)
	})
}

// extend returns a past as it is before an earlier step.
func (p *pasts) extend(id pastID, e *effect) pastID {
	result, known := p.extended[[2]uint32{uint32(id), e.id}]
	if known {
		return result
	}
	old := p.all[id]
	grown := past{old.threads, slices.Clone(old.uses)}
	if old.needs(e) {
		grown.threads = old.threads&^e.spawns | 1<<e.thread | e.joins
		for _, u := range e.uses {
			i, found := grown.find(u.slot)
			if !found {
				grown.uses = slices.Insert(grown.uses, i, pastUse{slot: u.slot})
			}
			grown.uses[i].add(u)
		}
	}
	grown.uses = slices.DeleteFunc(grown.uses, func(u pastUse) bool { return slices.Contains(e.creates, u.slot) })
	result = p.intern(grown)
	p.extended[[2]uint32{uint32(id), e.id}] = result
	return result
}

// common returns what two pasts share.
func (p *pasts) common(a, b pastID) pastID {
	if a == b {
		return a
	}
	key := [2]pastID{min(a, b), max(a, b)}
	result, known := p.shared[key]
	if !known {
		x, y := p.all[a], p.all[b]
		both := past{threads: x.threads & y.threads}
		for _, u := range x.uses {
			if i, found := y.find(u.slot); found {
				v := y.uses[i]
				both.uses = append(both.uses, pastUse{u.slot, u.as & v.as, [2]uint8{min(u.consumed[0], v.consumed[0]), min(u.consumed[1], v.consumed[1])}})
			}
		}
		result = p.intern(both)
		p.shared[key] = result
	}
	return result
}
