package linearize

import "slices"

const (
	// maxRadius bounds, in ticks, how far refuteNear looks to either side.
	maxRadius = 512
	// windowSteps bounds the search of one window.
	windowSteps = 1 << 20
)

// project keeps the calls that move the items' values, those that are wanted, and
// those that closing and losing a value rest on.
//
// Leaving a value out of a legal order only makes more room and more emptiness.
// So if the history is legal, the projection is, provided that each wanted call
// which saw no room comes with every item that may have been inside during it.
func (q *fifo) project(items []*item, wanted func(callID) bool) []*Op {
	kept := make([]bool, len(q.values))
	spare := 0 // items that a pending receive may have taken
	for _, it := range items {
		if v := q.values[it.value]; !kept[it.value] {
			kept[it.value] = true
			for _, copy := range q.items[v.first : v.first+v.count] {
				if copy.receiver == noCall {
					spare++
				}
			}
		}
	}
	var ops []*Op
	for _, id := range q.byCall {
		c := q.calls[id]
		switch {
		case c.role == mayTake && spare > 0:
			spare-- // the earliest can stand in for any later one
		case c.role.movesValue() && kept[c.value], wanted(id), id == q.firstClose, id == q.closeProof:
		default:
			continue
		}
		ops = append(ops, q.ops[id])
	}
	return ops
}

// refuteNear searches ever wider projections around a tick, and
// returns the first violation. Finding none proves nothing.
func (c *checker) refuteNear(q *fifo, at tick) *Violation {
	for radius := tick(2); radius <= maxRadius && radius < q.never; radius *= 2 {
		near := span{at - radius, at + radius}
		// Widen it to cover whole the calls that need every item around them.
		wide := near
		for _, call := range q.calls {
			if call.role == sawNoRoom && call.overlaps(near) {
				wide = span{min(wide.from, call.from), max(wide.to, call.to)}
			}
		}
		ops := q.project(q.itemsDuring(wide, q.maybeIn), func(id callID) bool {
			call := q.calls[id]
			return call.overlaps(near) && !slices.Contains([]role{puts, takes, mayTake}, call.role)
		})
		if len(ops) > 8*maxRadius {
			return nil
		}
		// Times alone order these, since one call may stand in for another client's.
		if v, err := c.general(newProblem(q.model, timeline{ops: ops}), windowSteps); v != nil || err != nil {
			return v
		}
	}
	return nil
}
