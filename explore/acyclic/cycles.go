package acyclic

import (
	"slices"

	"pepcheck/explore/internal/graph"
	"pepcheck/explore/internal/steps"
)

// cycles finds strongly connected components as Tarjan does. A state is open until its component is complete.
type cycles struct {
	open  []openState
	edges [][2]int32 // the moves between open states that are not spurious, by their places
}

type openState struct {
	hash    steps.Fingerprint
	low     int32
	summary summary
}

func (c *cycles) add(hash steps.Fingerprint) (place int32) {
	place = int32(len(c.open))
	c.open = append(c.open, openState{hash: hash, low: place})
	return place
}

// close removes the component that starts at a place, and reports whether it has a cycle that
// needs no spurious wakeup. The members are valid until the next add.
func (c *cycles) close(place int32) (members []openState, circles bool) {
	members, c.open = c.open[place:], c.open[:place]
	first := len(c.edges)
	for first > 0 && c.edges[first-1][0] >= place {
		first--
	}
	if first == len(c.edges) {
		return members, false
	}
	next, sources := map[int][]int{}, []int{}
	for _, e := range c.edges[first:] {
		next[int(e[0])], sources = append(next[int(e[0])], int(e[1])), append(sources, int(e[0]))
	}
	c.edges = c.edges[:first]
	return members, slices.ContainsFunc(graph.Components(sources, func(node int) []int { return next[node] }), func(nodes []int) bool {
		return len(nodes) > 1 || slices.Contains(next[nodes[0]], nodes[0])
	})
}
