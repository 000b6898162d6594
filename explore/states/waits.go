package states

import (
	"slices"

	"pepcheck/sched/vm"
)

// A waitGraph leads from each blocked thread to the blocked threads without which it
// cannot go on. It is built for many states, so it keeps its storage.
type waitGraph struct {
	latest []int32 // by slot: 1 + the index in claims of the last one on it, or 0
	claims []claim
	marks  []mark // by index in expander.blocked
	path   []int32
}

// A claim says that a blocked thread holds a slot, or with no marks that it is in it.
type claim struct {
	slot    vm.Slot
	marks   uint32
	blocked int32
	earlier int32 // as in waitGraph.latest
}

type mark uint8

const (
	unvisited mark = iota
	onPath
	leadsNowhere
)

func (g *waitGraph) add(slot vm.Slot, marks uint32, blocked int) {
	for int(slot) >= len(g.latest) {
		g.latest = append(g.latest, 0)
	}
	g.claims = append(g.claims, claim{slot, marks, int32(blocked), g.latest[slot]})
	g.latest[slot] = int32(len(g.claims))
}

func (g *waitGraph) reset(threads int) {
	for _, c := range g.claims {
		g.latest[c.slot] = 0
	}
	g.claims, g.path, g.marks = g.claims[:0], g.path[:0], append(g.marks[:0], make([]mark, threads)...)
}

// waitCycle returns blocked threads that each wait for the next, and the last for the first, or nil.
func (x *expander) waitCycle() (cycle []vm.Slot) {
	g := &x.waits
	g.reset(len(x.blocked))
	for i, b := range slices.Backward(x.blocked) { // so that each list of claims is in order
		g.add(b.thread, 0, i)
		for _, hold := range x.space.Part(x.from.parts[b.thread]).Holds {
			g.add(hold.Slot, hold.Mark, i)
		}
	}
	for i := range x.blocked {
		if x.reachesCycle(int32(i)) {
			last := len(g.path) - 1
			for _, index := range g.path[slices.Index(g.path, g.path[last]):last] {
				cycle = append(cycle, x.blocked[index].thread)
			}
			break
		}
	}
	return cycle
}

// reachesCycle searches from a blocked thread. If it succeeds, the path ends with one that it already has.
func (x *expander) reachesCycle(index int32) bool {
	g, b := &x.waits, x.blocked[index]
	if g.marks[index] == leadsNowhere {
		return false
	}
	if g.path = append(g.path, index); g.marks[index] == onPath {
		return true
	}
	g.marks[index] = onPath
	joining := x.space.Part(x.from.parts[b.thread]).Joining
	for _, slot := range [...]vm.Slot{joining, b.step.Awaited} {
		if slot == vm.NoSlot || int(slot) >= len(g.latest) {
			continue
		}
		for at := g.latest[slot]; at != 0; at = g.claims[at-1].earlier {
			if c := g.claims[at-1]; (slot == joining || c.marks&b.step.Marks != 0) && x.reachesCycle(c.blocked) {
				return true
			}
		}
	}
	g.marks[index], g.path = leadsNowhere, g.path[:len(g.path)-1]
	return false
}
