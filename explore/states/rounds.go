package states

import (
	"cmp"
	"slices"

	"pepcheck/explore/internal/graph"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/internal/ir"
)

// rounds tells whether a waiter could be overtaken for ever, so that most proofs need no search for
// starvation. That takes a cycle of states in which something shared changes, and every reduction
// keeps the moves of such a cycle. A move replaces a few parts, and in a cycle each of those comes
// back. So a move is in no cycle if one of its replacements is in no cycle of replacements, and to
// strike out such moves again and again leaves all that are.
type rounds struct {
	falls   bool     // some move does not rise, as one in each cycle must
	known   []uint64 // a table of the hashes of moves
	swaps   []swap
	ends    []int32 // in swaps, of each move
	scratch []swap
}

type swap struct{ before, after parts.PartID }

// mostKnown is how many moves make rounds give up, and take a cycle to be there.
// With more, its table leaves the cache and slows a proof by a fifth.
const mostKnown = 1 << 15

func (r *rounds) see(x *steps.Expander, moves []steps.Move) {
	for i := 0; i < len(moves) && len(r.ends) < mostKnown; i++ {
		m, swaps := &moves[i], r.scratch[:0]
		switch {
		case m.Built < 0:
			swaps = append(swaps, swap{x.From.Parts[m.Thread], m.Part})
			for _, c := range m.Step.Changes {
				swaps = append(swaps, swap{x.From.At(c.Slot), c.Part})
			}
		case m.Spurious() || m.Step != nil && len(m.Step.Detail.Passes) > 0: // no real cycle counts a pass
			continue
		default:
			next := m.State(x.Built)
			for slot := range parts.Slot(max(len(next.Parts), len(x.From.Parts))) {
				if s := (swap{x.From.At(slot), next.At(slot)}); s.before != s.after || slot == m.Thread {
					swaps = append(swaps, s)
				}
			}
		}
		r.falls, r.scratch = r.falls || !m.Rises, swaps
		r.add(swaps)
	}
}

func (r *rounds) add(swaps []swap) {
	var key uint64
	for _, s := range swaps {
		key = (key ^ key>>29 ^ uint64(s.before)<<32 ^ uint64(s.after)) * 0x9e3779b97f4a7c15
	}
	if len(r.known) <= 2*len(r.ends) {
		old := r.known
		r.known = make([]uint64, max(1<<8, 4*len(old)))
		for _, key := range old {
			if key != 0 {
				*r.place(key) = key
			}
		}
		r.swaps, r.ends = slices.Grow(r.swaps, 3*len(r.swaps)), slices.Grow(r.ends, 3*len(r.ends))
	}
	if known := r.place(key | 1); *known == 0 {
		*known, r.swaps = key|1, append(r.swaps, swaps...)
		r.ends = append(r.ends, int32(len(r.swaps)))
	}
}

// place returns where a key is in known, or would be. A map would double what this costs a proof.
func (r *rounds) place(key uint64) *uint64 {
	for i := int(key >> 40); ; i++ {
		if known := &r.known[i&(len(r.known)-1)]; *known == key || *known == 0 {
			return known
		}
	}
}

// mayGoRound reports whether what all workers have seen allows any cycle, and one in which something shared changes.
func mayGoRound(workers []*worker) (circles, changes bool) {
	if slices.ContainsFunc(workers, func(w *worker) bool { return len(w.rounds.ends) >= mostKnown }) {
		return true, true
	} else if !slices.ContainsFunc(workers, func(w *worker) bool { return w.rounds.falls }) {
		return false, false
	}
	// Parts that differ only in their times have one hash, and are one node.
	space, nodes := workers[0].Space, map[[2]uint64]parts.PartID{}
	var numbered []parts.PartID // by part: 1 + its node
	number := func(id parts.PartID) parts.PartID {
		if missing := int(id) + 1 - len(numbered); missing > 0 {
			numbered = append(numbered, make([]parts.PartID, missing)...)
		}
		if numbered[id] == 0 {
			hash := space.Part(id).Hash
			numbered[id] = cmp.Or(nodes[hash], parts.PartID(len(nodes)+1))
			nodes[hash] = numbered[id]
		}
		return numbered[id] - 1
	}
	var moves [][]swap
	for _, w := range workers {
		for i, s := range w.rounds.swaps {
			w.rounds.swaps[i] = swap{number(s.before), number(s.after)}
		}
		start := int32(0)
		moves = slices.Grow(moves, len(w.rounds.ends))
		for _, end := range w.rounds.ends {
			moves, start = append(moves, w.rounds.swaps[start:end]), end
		}
	}
	const mostRounds = 16 // of striking out; to stop early only leaves more
	for round, before := 0, -1; round < mostRounds && len(moves) != before; round++ {
		before, moves = len(moves), inCycles(moves, len(nodes))
	}
	tasks := space.Program.Uses(ir.FiberResume) // share the part of their worker
	return len(moves) > 0, slices.ContainsFunc(moves, func(swaps []swap) bool { return len(swaps) > 1 || tasks })
}

// inCycles returns the moves all of whose replacements are in cycles.
func inCycles(moves [][]swap, nodes int) [][]swap {
	next, component := make([][]int, nodes), make([]int, nodes)
	var sources []int
	for _, swaps := range moves {
		for _, s := range swaps {
			if next[s.before] == nil {
				sources = append(sources, int(s.before))
			}
			if known := next[s.before]; !slices.Contains(known[max(0, len(known)-4):], int(s.after)) { // most repeat
				next[s.before] = append(known, int(s.after))
			}
		}
	}
	for i, members := range graph.Components(sources, func(node int) []int { return next[node] }) {
		for _, node := range members {
			component[node] = i + 1
		}
	}
	return slices.DeleteFunc(moves, func(swaps []swap) bool {
		return slices.ContainsFunc(swaps, func(s swap) bool { return component[s.before] != component[s.after] })
	})
}
