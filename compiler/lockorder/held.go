package lockorder

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"pepcheck/compiler/types"
)

// Budgets that keep the number of holdings linear in the number of frames.
const (
	maxGates            = 16
	maxHoldingsPerFrame = 128

	// A lock is forgotten under this many others. Its edges to deeper locks would
	// add no cycle that the edges between the levels do not make already.
	maxInnerLocks = 4
)

// A gate is a lock that is certainly held.
type gate struct {
	lock   *object
	shared bool
}

// exclusive reports whether two threads cannot hold these sets of gates at once.
func exclusive(a, b []gate) bool {
	return slices.ContainsFunc(a, func(x gate) bool {
		return slices.ContainsFunc(b, func(y gate) bool { return x.lock == y.lock && (!x.shared || !y.shared) })
	})
}

// A holding is a lock that may be held on entry to a frame, or at an event.
type holding struct {
	lock  *event // that acquired it; nil for the holding that only tracks gates
	gates []gate // held on every path on which lock is
	inner int    // how many callees on the path have taken locks of their own

	frame  *frame
	caller *holding // one of those paths; nil in the frame that acquired it
}

// A cover is an event that happens while a lock is held.
type cover struct {
	*holding
	event *event
}

// A holdingKey merges the acquisitions that nothing later could tell apart.
type holdingKey struct {
	frame *frame
	locks string
	route route
}

// covered returns the acquisitions and the waits that happen under some lock.
func (g *graph) covered() (acquisitions, waits []cover) {
	p := propagation{at: map[holdingKey]*holding{}, keys: map[*event]holdingKey{}}
	for _, f := range g.entries {
		p.reach(f, &holding{})
	}
	for i := 0; i < len(p.queue); i++ {
		p.visit(p.at[p.queue[i]], func(c cover) {
			for _, target := range c.event.targets {
				if c.event.action != spawn {
					p.reach(target, c.holding)
				} else if c.lock == nil {
					p.reach(target, &holding{})
				}
			}
		})
	}
	for _, key := range p.order {
		p.visit(p.at[key], func(c cover) {
			if c.lock != nil && c.event.acquires() {
				acquisitions = append(acquisitions, c)
			} else if c.lock != nil && c.event.waits() {
				waits = append(waits, c)
			}
		})
	}
	return acquisitions, waits
}

type propagation struct {
	at    map[holdingKey]*holding
	keys  map[*event]holdingKey // without the frame
	order []holdingKey          // each key once
	queue []holdingKey          // again whenever its gates shrink
}

func (p *propagation) keyOf(lock *event) holdingKey {
	key, ok := p.keys[lock]
	if !ok && lock != nil {
		locks := []byte{0}
		if lock.shared {
			locks[0] = 1
		}
		for _, o := range lock.objects.all() {
			locks = binary.AppendUvarint(locks, uint64(o.id))
		}
		key = holdingKey{locks: string(locks), route: lock.route()}
		p.keys[lock] = key
	}
	return key
}

// reach records that a frame can be entered with the caller's holding.
func (p *propagation) reach(f *frame, caller *holding) {
	if !f.matters || caller.lock != nil && caller.inner > maxInnerLocks {
		return
	}
	key := p.keyOf(caller.lock)
	key.frame = f
	gates := caller.gates
	if known := p.at[key]; known == nil {
		if f.holdings++; f.holdings > maxHoldingsPerFrame && caller.lock != nil {
			return
		}
		p.order = append(p.order, key)
	} else {
		gates = slices.DeleteFunc(slices.Clone(known.gates), func(g gate) bool { return !slices.Contains(caller.gates, g) })
		if len(gates) == len(known.gates) {
			return
		}
	}
	p.at[key] = &holding{caller.lock, gates, caller.inner, f, caller}
	p.queue = append(p.queue, key)
}

// visit passes on each event of a frame with the holding that it was entered
// with and, once for the frame, with each lock that the frame itself holds there.
func (p *propagation) visit(entry *holding, found func(cover)) {
	for _, e := range entry.frame.events {
		if e.held == nil {
			found(cover{entry, e})
			continue
		}
		here := *entry
		here.gates = slices.Clip(entry.gates)
		var own []*event
		for s := e.held; s != nil; s = s.outer {
			for _, guard := range s.guards.all() {
				if guard.origin == nil || guard.origin.objects == nil {
					continue
				}
				own = append(own, guard.origin)
				certain := gate{guard.origin.objects.only(), guard.origin.shared}
				if certain.lock != nil && s.guards.only() != nil && len(here.gates) < maxGates && !slices.Contains(here.gates, certain) {
					here.gates = append(here.gates, certain)
				}
			}
		}
		if len(own) > 0 {
			here.inner++
		}
		found(cover{&here, e})
		if entry.lock == nil {
			for _, lock := range own {
				found(cover{&holding{lock: lock, gates: here.gates, frame: entry.frame}, e})
			}
		}
	}
}

// A route says how an acquisition finds its lock, if that is through a parameter.
type route struct {
	parameter bool
	field     *types.Field // the last one on the way, if any
}

func (e *event) route() (r route) {
	x := e.subject
	for field, ok := x.(*types.FieldRef); ok; field, ok = x.(*types.FieldRef) {
		r.field, x = cmp.Or(r.field, field.Field), field.X
	}
	if ref, ok := x.(*types.LocalRef); ok && e.frame.fn != nil && (ref.Local == e.frame.fn.This || slices.Contains(e.frame.fn.Params, ref.Local)) {
		r.parameter = true
		return r
	}
	return route{}
}

// name is what the user calls the object of an event.
func (e *event) name() string {
	if o := e.objects.only(); o != nil && o.name != "" && o.isUnique() {
		return o.name
	}
	return e.text()
}

// text returns the event's receiver as written.
func (e *event) text() string {
	at := e.subject.Pos()
	if !at.IsValid() {
		at = e.at
	}
	return strings.Join(strings.Fields(at.Text()), " ")
}

const maxPath = 1000

// path describes the calls from the start of a thread to the event.
func (e *event) path() string { return describePath(e.frame.stack(maxPath, false)) }

// path describes the calls from the start of a thread, through the held lock, to the event.
func (c cover) path() string {
	var frames []*frame
	h := c.holding
	for ; h.caller != nil; h = h.caller {
		frames = append(frames, h.frame)
	}
	return describePath(append(frames, h.frame.stack(maxPath, false)...))
}
