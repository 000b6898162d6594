package linearize

import (
	"math"
	"slices"
	"strings"
)

// A pushdown is the rules of a stack. Overlapping pushes would multiply the states if
// those were whole stacks, so a state is a frame: the top value, and the place where it
// was pushed. All that happens above a frame is the same whatever lies below it, and is
// searched once for them all, as in the graph-structured stack of a GLL parser (Scott
// and Johnstone, 2010).
//
// Frame 0 is the empty stack. The unknown state can only be at the bottom.
type pushdown struct {
	*problem
	pushers map[int64][]classID // by value
	poppers []classID
	taker   []callID // for each value that is pushed once and popped once, the pop; or else noCall

	// For each value that is pushed once, a call before which it cannot leave; or else nil.
	// For each push of a value with a taker, the overlapping pushes that must come first.
	leaves []*Op
	first  [][]callID

	frames  []frame
	numbers map[frameKey]int64
	belows  []link[state]
	exits   []link[place]
}

type frameKey struct {
	value int64
	place
}

type frame struct {
	value int64
	below int32 // the list of the states that it has been pushed on
	exits int32 // the list of the places that popping it has led to
}

// A link is part of a list in a slice, which index 0 ends.
type link[T state | place] struct {
	head T
	tail int32
}

func newPushdown(p *problem, classes []class) *pushdown {
	d := &pushdown{problem: p, pushers: map[int64][]classID{}, taker: make([]callID, len(p.values))}
	d.leaves, d.first = make([]*Op, len(p.values)), make([][]callID, len(p.ops))
	for i, c := range classes {
		if c.effect == pushes {
			d.pushers[c.operand] = append(d.pushers[c.operand], classID(i))
		} else {
			d.poppers = append(d.poppers, classID(i))
		}
	}
	forever := &Op{Call: math.MaxInt64}
	if len(d.poppers) > 0 {
		forever.Call = p.ops[classes[d.poppers[0]].calls[0]].Call
	}
	for value, m := range p.movers() {
		if d.taker[value] = noCall; m.pushes == 1 && m.pops == 1 {
			d.taker[value], d.leaves[value] = m.pop, p.ops[m.pop]
		} else if m.pushes == 1 && m.pops == 0 {
			d.leaves[value] = forever
		}
	}
	for x := range callID(len(p.ops)) {
		if p.actions[x].effect != pushes || d.taker[p.actions[x].operand] == noCall {
			continue
		}
		for y := max(0, x-nearby); y < min(x+nearby, callID(len(p.ops))) && p.ops[y].Call <= p.ops[x].end(); y++ {
			if push := p.ops[y]; p.actions[y].effect == pushes && !push.Pending && !push.precedes(p.ops[x]) &&
				push.precedes(d.leaves[p.actions[x].operand]) && d.outstays(p.actions[y].operand, p.actions[x].operand) {
				d.first[x] = append(d.first[x], y)
			}
		}
	}
	return d
}

// nearby is how many calls to either side of a push are searched for those that must come first.
const nearby = 48

// outstays reports whether a value is surely still inside when another has been popped.
func (d *pushdown) outstays(value, other int64) bool {
	return d.taker[other] != noCall && d.leaves[value] != nil && d.ops[d.taker[other]].precedes(d.leaves[value])
}

// dooms finds a push after which some value would come to lie on one that it outstays.
func (d *pushdown) dooms(s *search, from nodeID, push callID) bool {
	n := s.nodes[from]
	return d.outstays(d.actions[push].operand, d.top(n.state)) ||
		slices.ContainsFunc(d.first[push], func(y callID) bool { return s.cuts.lacks(n.cut, s.ready, y) })
}

// fresh is a copy of d for one search.
func (d pushdown) fresh() *pushdown {
	d.frames, d.numbers, d.belows, d.exits = make([]frame, 1), map[frameKey]int64{}, make([]link[state], 1), make([]link[place], 1)
	return &d
}

func (d *pushdown) top(at state) int64 { return d.frames[at.value].value }

func (d *pushdown) allows(at state, id callID) bool {
	return d.actions[id].allows(state{d.top(at), at.unknown})
}

// move gives nodes no parents, as the way to one may pass through another's frames.
func (d *pushdown) move(s *search, from nodeID, id callID, to place) {
	switch at, a := s.nodes[from].state, d.actions[id]; {
	case a.effect == keeps:
		s.visit(to, state{}, noNode, id)
	case a.effect == pushes:
		n := d.numbers[frameKey{a.operand, to}]
		if n == 0 {
			n = int64(len(d.frames))
			d.numbers[frameKey{a.operand, to}], d.frames = n, append(d.frames, frame{value: a.operand})
			s.visit(to, state{value: n}, noNode, id)
		}
		f := &d.frames[n]
		d.belows, f.below = append(d.belows, link[state]{at, f.below}), int32(len(d.belows))
		for e := f.exits; e != 0; e = d.exits[e].tail {
			s.visit(d.exits[e].head, at, noNode, id)
		}
	case at.unknown:
		s.visit(to, at, noNode, id)
	default:
		f := &d.frames[at.value]
		d.exits, f.exits = append(d.exits, link[place]{to, f.exits}), int32(len(d.exits))
		for b := f.below; b != 0; b = d.belows[b].tail {
			s.visit(to, d.belows[b].head, noNode, id)
		}
	}
}

// harmless finds a pop of the empty stack, or the one pop of the top value, or a push
// whose one pop can follow at once. What an order does between such a push and pop
// neither reaches down to the value nor finds the stack empty.
func (d *pushdown) harmless(at state, ready []callID) callID {
	for _, id := range ready {
		if a := d.actions[id]; a.guard == equal && d.allows(at, id) && (a.effect == keeps || d.taker[a.want] == id) {
			return id
		}
	}
	for _, id := range ready {
		if a := d.actions[id]; a.effect == pushes && slices.Contains(ready, d.taker[a.operand]) {
			return id
		}
	}
	return noCall
}

// promise favours pops, and then the push whose value stays longest.
func (d *pushdown) promise(_ state, id, _ callID) int64 {
	if a := d.actions[id]; a.effect == pushes && d.leaves[a.operand] == nil {
		return 0
	} else if a.effect == pushes {
		return ^d.leaves[a.operand].Call
	}
	return math.MinInt64
}

// helpers relies on pending calls being free to come later. A push can wait until just
// before the pop of its value, and a pop until one that needs what lies deeper.
func (d *pushdown) helpers(at state, stuck []callID, free func(classID) bool) (found []classID) {
	if at.value != 0 {
		found = slices.Clone(d.poppers)
	}
	for _, id := range stuck {
		found = append(found, d.pushers[d.actions[id].want]...)
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(c classID) bool { return !free(c) })
}

// contents is one of the stacks that a state stands for.
func (d *pushdown) contents(at state) State {
	var lines []string
	for at.value != 0 {
		f := d.frames[at.value]
		lines, at = append(lines, string(d.values[f.value])+"\n"), d.belows[f.below].head
	}
	slices.Reverse(lines)
	return State{text: strings.Join(lines, "")}
}
