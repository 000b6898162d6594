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
	all     []past
	scratch []pastUse
	ids     map[pastKey]pastID

	// Recent results of extend and common.
	extended, shared *cache
}

// A cache keeps the latest result in each of its lines.
type cache [1 << cacheBits]cacheLine

const cacheBits = 15

type cacheLine struct {
	operands uint64 // 0 if it is empty
	result   pastID
}

// line returns where the result for two operands goes, and whether it is there.
func (c *cache) line(a, b uint32) (_ *pastID, known bool) {
	operands := uint64(a)<<32 | uint64(b) + 1
	line := &c[operands*0x9e3779b97f4a7c15>>(64-cacheBits)]
	known, line.operands = line.operands == operands, operands
	return &line.result, known
}

type pastKey struct {
	threads steps.ThreadSet
	uses    string
}

func newPasts() pasts {
	return pasts{ids: map[pastKey]pastID{}, extended: &cache{}, shared: &cache{}}
}

func (p *pasts) threadsOf(id pastID) steps.ThreadSet { return p.all[id].threads }

func (p *pasts) intern(new past) pastID {
	id, known := p.ids[pastKey{new.threads, bytesOf(new.uses)}]
	if !known {
		new.uses = slices.Clone(new.uses)
		id, p.all = pastID(len(p.all)), append(p.all, new)
		p.ids[pastKey{new.threads, bytesOf(new.uses)}] = id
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
	result, known := p.extended.line(uint32(id), e.id)
	if !known {
		*result = p.grow(id, e)
	}
	return *result
}

func (p *pasts) grow(id pastID, e *effect) pastID {
	old := p.all[id]
	needs := old.needs(e)
	if !needs && e.creates == nil {
		return id
	}
	grown := past{old.threads, append(p.scratch[:0], old.uses...)}
	if needs {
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
	p.scratch = grown.uses
	return p.intern(grown)
}

// common returns what two pasts share.
func (p *pasts) common(a, b pastID) pastID {
	result, known := p.shared.line(uint32(min(a, b)), uint32(max(a, b)))
	if !known {
		x, y := p.all[a], p.all[b]
		both := past{x.threads & y.threads, p.scratch[:0]}
		for _, u := range x.uses {
			if i, found := y.find(u.slot); found {
				v := y.uses[i]
				both.uses = append(both.uses, pastUse{u.slot, u.as & v.as, [2]uint8{min(u.consumed[0], v.consumed[0]), min(u.consumed[1], v.consumed[1])}})
			}
		}
		*result, p.scratch = p.intern(both), both.uses
	}
	return *result
}
