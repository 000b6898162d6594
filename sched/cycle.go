package sched

import "slices"

// A Graph finds cycles, such as of waits, among nodes that are numbered from 0. It asks
// for edges only as it needs them, and keeps its storage from one use to the next.
type Graph struct {
	marks   []mark
	visited []int32
	path    []int32
	edges   []int32 // of the nodes on the path
}

type mark uint8

const (
	unvisited mark = iota
	onPath
	acyclic // no cycle can be reached from it
)

// Reset prepares for a graph with this many nodes.
func (g *Graph) Reset(nodes int) {
	for _, node := range g.visited {
		g.marks[node] = unvisited
	}
	g.visited = g.visited[:0]
	if missing := nodes - len(g.marks); missing > 0 {
		g.marks = append(g.marks, make([]mark, missing)...)
	}
}

// CycleFrom returns a cycle that can be reached from a node, until the next call, or nil.
// The function next appends a node's successors.
func (g *Graph) CycleFrom(node int32, next func(node int32, successors []int32) []int32) []int32 {
	g.path, g.edges = g.path[:0], g.edges[:0]
	cycle := g.visit(node, next)
	for _, node := range g.path {
		g.marks[node] = unvisited
	}
	return cycle
}

func (g *Graph) visit(node int32, next func(int32, []int32) []int32) []int32 {
	switch g.marks[node] {
	case acyclic:
		return nil
	case onPath:
		return g.path[slices.Index(g.path, node):]
	}
	first := len(g.edges)
	g.marks[node], g.path, g.visited, g.edges = onPath, append(g.path, node), append(g.visited, node), next(node, g.edges)
	for i, end := first, len(g.edges); i < end; i++ {
		if cycle := g.visit(g.edges[i], next); cycle != nil {
			return cycle
		}
	}
	g.marks[node], g.path, g.edges = acyclic, g.path[:len(g.path)-1], g.edges[:first]
	return nil
}

// FindCycle returns a cycle among nodes, or nil. Edges to other nodes do not count.
func FindCycle[N comparable](nodes []N, next func(N) []N) (cycle []N) {
	index := make(map[N]int32, len(nodes))
	for i, node := range nodes {
		index[node] = int32(i)
	}
	numbered := func(i int32, successors []int32) []int32 {
		for _, to := range next(nodes[i]) {
			if j, ok := index[to]; ok {
				successors = append(successors, j)
			}
		}
		return successors
	}
	var g Graph
	g.Reset(len(nodes))
	for i := 0; i < len(nodes) && cycle == nil; i++ {
		for _, j := range g.CycleFrom(int32(i), numbered) {
			cycle = append(cycle, nodes[j])
		}
	}
	return cycle
}

// A Claim is some marks on an object: those that a task has, or those that it waits
// for everyone to give up. What a thread does outside any task counts as a task.
type Claim[T, O comparable] struct {
	Task   T
	Object O
	Marks  uint32
}

// Deadlocked returns the waits that can never end, because they lead to a cycle of tasks
// that wait for each other's locks. A blocked thread makes its wait for each of its
// tasks, and to join a thread is to wait for every task there, which holds it.
func Deadlocked[T, O comparable](waits, holds []Claim[T, O]) (stuck []Claim[T, O]) {
	waitsOf := map[T][]int32{}
	for i, wait := range waits {
		waitsOf[wait.Task] = append(waitsOf[wait.Task], int32(i))
	}
	next := func(i int32, successors []int32) []int32 {
		for _, hold := range holds {
			if hold.Object == waits[i].Object && hold.Marks&waits[i].Marks != 0 {
				successors = append(successors, waitsOf[hold.Task]...)
			}
		}
		return successors
	}
	var g Graph
	g.Reset(len(waits))
	for i, wait := range waits {
		if g.CycleFrom(int32(i), next) != nil {
			stuck = append(stuck, wait)
		}
	}
	return stuck
}
