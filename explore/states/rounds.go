package states

import (
	"cmp"
	"slices"

	"pepcheck/explore/internal/graph"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/internal/ir"
	"pepcheck/sched/vm/mem"
)

// rounds tells whether a waiter could be overtaken for ever, so that most proofs need no search for
// starvation. That takes a cycle of states in which something shared changes, and every reduction
// keeps the moves of such a cycle. A move replaces a few parts, and in a cycle each of those comes
// back. So a move is in no cycle if one of its replacements is in no cycle of replacements, and to
// strike out such moves again and again leaves all that are.
//
// It keeps the pieces of moves, as a steps.Lister, so its cost follows the memo's misses and not
// the moves. A step also goes once no effect is left of a cause that must have one, and an effect
// once no step is left with its cause.
//
// A spurious wakeup is no progress, so those steps count only for the question whether a run can add
// to a sum without end.
type rounds struct {
	sums   bool     // that question is asked
	falls  bool     // some move does not rise, as one in each cycle must
	known  []uint64 // a table of the hashes of pieces
	pieces []piece
	swaps  []steps.Swap // the storage that pieces slice
	causes []steps.Cause
}

// A piece is a step, or an effect of its one cause.
type piece struct {
	swaps  []steps.Swap
	causes []steps.Cause
	traits
}

type traits struct{ effect, shares, spurious, adds bool }

// mostKnown is how many pieces make rounds give up, and take a cycle to be there.
const mostKnown = 1 << 16

func (r *rounds) full() bool {
	if r.sums { // a whole search is lost if it gives up
		return len(r.pieces) >= 16*mostKnown
	}
	return len(r.pieces) >= mostKnown
}

// see notes whether the moves from a state all rise.
func (r *rounds) see(moves []steps.Move) {
	for i := 0; i < len(moves) && !r.falls; i++ {
		r.falls = !moves[i].Rises && !moves[i].Spurious()
	}
}

// Step implements steps.Lister.
func (r *rounds) Step(swaps []steps.Swap, causes []steps.Cause, shares bool, o *parts.Outcome) {
	if t := (traits{shares: shares, spurious: o != nil && o.Spurious, adds: o != nil && o.Adds}); r.sums || !t.spurious {
		r.add(swaps, causes, t)
	}
}

// Effect implements steps.Lister.
func (r *rounds) Effect(cause steps.Cause, swap steps.Swap) {
	r.add([]steps.Swap{swap}, []steps.Cause{cause}, traits{effect: true, shares: cause.Kind != steps.Tail})
}

func (r *rounds) add(swaps []steps.Swap, causes []steps.Cause, t traits) {
	if r.full() {
		return
	}
	key := uint64(len(swaps))
	mix := func(word uint64) { key = (key ^ key>>29 ^ word) * 0x9e3779b97f4a7c15 }
	mix(mem.Truth(t.effect) | mem.Truth(t.spurious)<<1 | mem.Truth(t.adds)<<2)
	for _, s := range swaps {
		mix(uint64(s.Before)<<32 | uint64(s.After))
	}
	for _, c := range causes {
		mix(uint64(c.Kind)<<32 | uint64(uint32(c.Slot)))
		mix(c.Of)
	}
	if len(r.known) <= 2*len(r.pieces) {
		old := r.known
		r.known = make([]uint64, max(1<<8, 4*len(old)))
		for _, key := range old {
			if key != 0 {
				*r.place(key) = key
			}
		}
	}
	if known := r.place(key | 1); *known == 0 {
		*known = key | 1
		r.pieces = append(r.pieces, piece{keep(&r.swaps, swaps), keep(&r.causes, causes), t})
	}
}

// keep copies items to a block of storage, which it replaces when that is full.
func keep[T any](block *[]T, items []T) []T {
	if len(items) > cap(*block)-len(*block) {
		*block = make([]T, 0, 2*cap(*block)+len(items))
	}
	*block = append(*block, items...)
	return (*block)[len(*block)-len(items):]
}

// place returns where a key is in known, or would be.
func (r *rounds) place(key uint64) *uint64 {
	for i := int(key >> 40); ; i++ {
		if known := &r.known[i&(len(r.known)-1)]; *known == key || *known == 0 {
			return known
		}
	}
}

// cycles says which kinds of cycle there may be.
type cycles struct {
	any, changing bool // without a spurious wakeup: at all, and in which something shared changes
	adding, woken bool // if that is asked, that add to a sum: without a spurious wakeup, and with any
}

// mayGoRound returns the cycles that what all workers have seen allows.
func mayGoRound(workers []*worker) (c cycles) {
	falls := slices.ContainsFunc(workers, func(w *worker) bool { return w.rounds.falls })
	wakes := slices.ContainsFunc(workers, func(w *worker) bool {
		return slices.ContainsFunc(w.rounds.pieces, func(p piece) bool { return p.spurious })
	})
	if !falls && !wakes {
		return c
	} else if slices.ContainsFunc(workers, func(w *worker) bool { return w.rounds.full() }) {
		return cycles{falls, falls, falls, true}
	}
	// Parts that differ only in their times have one hash, and are one node.
	space, nodes := workers[0].Space, map[[2]uint64]parts.PartID{}
	numbered := make([]parts.PartID, space.Parts()) // by part: 1 + its node
	number := func(id parts.PartID) parts.PartID {
		if numbered[id] == 0 {
			hash := space.Part(id).Hash
			numbered[id] = cmp.Or(nodes[hash], parts.PartID(len(nodes)+1))
			nodes[hash] = numbered[id]
		}
		return numbered[id] - 1
	}
	pieces := workers[0].rounds.pieces
	for _, w := range workers[1:] {
		pieces = append(pieces, w.rounds.pieces...)
	}
	for _, p := range pieces {
		for i, s := range p.swaps {
			p.swaps[i] = steps.Swap{Before: number(s.Before), After: number(s.After)}
		}
	}
	pieces = strikeOut(pieces, len(nodes))
	adds := func(p piece) bool { return p.adds }
	c.woken = slices.ContainsFunc(pieces, adds)
	if wakes {
		pieces = strikeOut(slices.DeleteFunc(pieces, func(p piece) bool { return p.spurious }), len(nodes))
	}
	tasks := space.Program.Uses(ir.FiberResume) // share the part of their worker
	if falls {
		c.any, c.adding = len(pieces) > 0, slices.ContainsFunc(pieces, adds)
		c.changing = slices.ContainsFunc(pieces, func(p piece) bool { return p.shares || tasks })
	}
	return c
}

// strikeOut returns the pieces that may be in cycles.
func strikeOut(pieces []piece, nodes int) []piece {
	const mostRounds = 16 // to stop early only leaves more
	for round, before := 0, -1; round < mostRounds && len(pieces) != before; round++ {
		before, pieces = len(pieces), matched(inCycles(pieces, nodes))
	}
	return pieces
}

// inCycles returns the pieces all of whose replacements are in cycles.
func inCycles(pieces []piece, nodes int) []piece {
	next, component := make([][]int, nodes), make([]int, nodes)
	var sources []int
	for _, p := range pieces {
		for _, s := range p.swaps {
			if next[s.Before] == nil {
				sources = append(sources, int(s.Before))
			}
			if known := next[s.Before]; !slices.Contains(known[max(0, len(known)-4):], int(s.After)) { // most repeat
				next[s.Before] = append(known, int(s.After))
			}
		}
	}
	for i, members := range graph.Components(sources, func(node int) []int { return next[node] }) {
		for _, node := range members {
			component[node] = i + 1
		}
	}
	return slices.DeleteFunc(pieces, func(p piece) bool {
		return slices.ContainsFunc(p.swaps, func(s steps.Swap) bool { return component[s.Before] != component[s.After] })
	})
}

// matched returns the steps whose sure causes have effects, and the effects that those steps can have.
func matched(pieces []piece) []piece {
	causesOf := func(effects bool) map[steps.Cause]bool {
		causes := map[steps.Cause]bool{}
		for _, p := range pieces {
			for i := 0; p.effect == effects && i < len(p.causes); i++ {
				causes[p.causes[i]] = true
			}
		}
		return causes
	}
	effective := causesOf(true)
	pieces = slices.DeleteFunc(pieces, func(p piece) bool {
		return slices.ContainsFunc(p.causes, func(c steps.Cause) bool { return c.Sure() && !effective[c] })
	})
	caused := causesOf(false)
	return slices.DeleteFunc(pieces, func(p piece) bool { return p.effect && !caused[p.causes[0]] })
}
