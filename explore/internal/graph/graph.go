// Package graph keeps some states together with the moves between them, for the questions
// about cycles that a search which keeps only fingerprints cannot answer.
package graph

import (
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
)

// A Graph numbers its states from 0, the one it starts from. It has no spurious wakeups.
type Graph struct {
	States []steps.State
	Edges  [][]Edge // by state; none before Grow

	x       *steps.Expander
	numbers map[steps.Fingerprint]int
	via     []Edge // how each state was first reached
}

// An Edge is a move.
type Edge struct {
	From, To int
	Turn     steps.Turn
	Part     parts.PartID // of the thread that takes it; 0 for a Tick
	Choice   int
}

// New returns a graph of one state. It takes over x, which must be an expander for routes.
func New(x *steps.Expander, first *steps.State) *Graph {
	x.Explains = true
	return &Graph{States: []steps.State{*first.Clone()}, Edges: [][]Edge{nil}, x: x, numbers: map[steps.Fingerprint]int{first.Hash: 0}, via: []Edge{{}}}
}

// Grow adds the edges from a state and the states that are new. A state that can end has none.
func (g *Graph) Grow(from int, ends func() bool) error {
	x, s := g.x, g.States[from]
	x.Tidy()
	if x.ExpandOnly(&s); x.Limit != nil || ends() {
		return x.Limit
	}
	for i := range x.Moves {
		m := &x.Moves[i]
		if m.Spurious() {
			continue
		}
		to, known := g.numbers[m.Hash]
		e := Edge{From: from, To: to, Turn: x.TurnOf(i), Choice: x.Branches[i].Choice}
		if m.Thread >= 0 {
			e.Part = s.Parts[m.Thread]
		}
		if !known {
			var next steps.State
			m.Apply(&next, &s, x.Built)
			e.To, g.numbers[m.Hash] = len(g.States), len(g.States)
			g.States, g.Edges, g.via = append(g.States, next), append(g.Edges, nil), append(g.via, e)
		}
		g.Edges[from] = append(g.Edges[from], e)
	}
	return nil
}

// Discovery returns the route by which a state was first reached. Unlike any other path, it
// can be followed even where states that differ by swapping threads are merged.
func (g *Graph) Discovery(to int) (route steps.Route) {
	for ; to != 0; to = g.via[to].From {
		route = append(route, g.via[to].Turn)
	}
	slices.Reverse(route)
	return route
}

// Path returns the fewest edges that lead from one state to another, by way of states that
// are allowed. There must be such a path.
func (g *Graph) Path(from, to int, allowed func(state int) bool) (path []Edge) {
	via := map[int]Edge{from: {}}
	for queue, reached := []int{from}, from == to; !reached; queue = queue[1:] {
		for _, e := range g.Edges[queue[0]] {
			if _, seen := via[e.To]; !seen && allowed(e.To) {
				via[e.To], queue, reached = e, append(queue, e.To), reached || e.To == to
			}
		}
	}
	for ; to != from; to = via[to].From {
		path = append(path, via[to])
	}
	slices.Reverse(path)
	return path
}

// All returns the numbers of all the states.
func (g *Graph) All() []int {
	all := make([]int, len(g.States))
	for i := range all {
		all[i] = i
	}
	return all
}

// Components is the function of that name for some of the states.
func (g *Graph) Components(among []int) [][]int {
	return Components(among, func(s int) (next []int) {
		for _, e := range g.Edges[s] {
			next = append(next, e.To)
		}
		return next
	})
}

// Components returns the strongly connected components of some nodes and the edges among
// them (Tarjan 1972). None has an edge to a later one.
func Components(among []int, next func(node int) []int) (components [][]int) {
	const done = 1 << 62
	order := make(map[int]int, len(among)) // 0 before a state's visit
	for _, s := range among {
		order[s] = 0
	}
	var open []int
	var visit func(s int) int
	visit = func(s int) (low int) {
		open = append(open, s)
		own := len(open)
		order[s], low = own, own
		for _, to := range next(s) {
			if other, inside := order[to]; inside && other == 0 {
				low = min(low, visit(to))
			} else if inside {
				low = min(low, other)
			}
		}
		if low < own {
			return low
		}
		components, open = append(components, slices.Clone(open[own-1:])), open[:own-1]
		for _, member := range components[len(components)-1] {
			order[member] = done
		}
		return done
	}
	for _, s := range among {
		if order[s] == 0 {
			visit(s)
		}
	}
	return components
}
