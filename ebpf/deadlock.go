//go:build linux && (amd64 || arm64)

package ebpf

import (
	"slices"

	"pepcheck/reports/result"
)

// A node of the wait-for graph is a wait, which is stuck if any of its successors is, or
// a group, which is stuck if all of them are. Parties that do not wait are no nodes.
type node struct {
	wait          *wait // nil for a group
	after, before []*node
	removed       bool

	// How many more neighbours must be removed before it is.
	successors, predecessors int
}

// deadlocks returns the cycles, or if there are none, the standstill of the whole program.
func (c *census) deadlocks() []result.Deadlock {
	if cycles := deadlocksAmong(c.waits); len(cycles) > 0 {
		return cycles
	}
	waits := c.standstill()
	if len(waits) == 0 {
		return nil
	}
	d := deadlockOf(waits)
	d.Total = true
	return []result.Deadlock{d}
}

// deadlocksAmong returns the sets of waits that keep each other from ending.
//
// The process runs on while we read it, so the edges are from different moments.
// But holders are read after every wait was first seen, and a wait counts only if
// it lasts beyond that. Then nobody in a deadlock ran in between, and none of them
// can have let go of what it was seen to hold.
func deadlocksAmong(waits []*wait) (deadlocks []result.Deadlock) {
	nodes := waitForGraph(waits)
	// First go those that are not stuck, and then those that only wait behind a cycle.
	release := func(n *node) {
		n.remove(func(n *node) []*node { return n.before }, func(n *node) *int { return &n.successors })
	}
	for _, n := range nodes {
		if n.successors == 0 {
			release(n)
		}
	}
	for _, n := range nodes {
		if !n.removed && n.wait != nil && !n.wait.lasts() {
			release(n)
		}
	}
	for _, n := range nodes {
		n.before = slices.DeleteFunc(n.before, func(other *node) bool { return other.removed })
		n.predecessors = len(n.before)
	}
	for _, n := range nodes {
		if n.predecessors == 0 {
			n.remove(func(n *node) []*node { return n.after }, func(n *node) *int { return &n.predecessors })
		}
	}
	for _, n := range nodes {
		if !n.removed {
			deadlocks = append(deadlocks, deadlockOf(n.collect(nil)))
		}
	}
	return deadlocks
}

func deadlockOf(waits []*wait) (d result.Deadlock) {
	for _, w := range waits {
		d.Locks, d.Waits = append(d.Locks, w.Lock), append(d.Waits, w.Blocked)
	}
	return d
}

func waitForGraph(waits []*wait) (nodes []*node) {
	nodeOf, groups := map[party]*node{}, map[*group]*node{}
	for _, w := range waits {
		nodeOf[w.self] = &node{wait: w}
		nodes = append(nodes, nodeOf[w.self])
		if w.thread != 0 {
			nodeOf[w.thread] = nodeOf[w.self]
		}
	}
	for _, n := range slices.Clone(nodes) {
		w := n.wait
		if w.needs != nil {
			for _, other := range w.needs() {
				n.link(nodeOf[other])
			}
		}
		if !w.timed {
			n.link(nodeOf[w.holder()])
			if w.helpers != nil && groups[w.helpers] == nil {
				groups[w.helpers] = groupNode(w.helpers, nodeOf)
				nodes = append(nodes, groups[w.helpers])
			}
			n.link(groups[w.helpers])
		}
		n.successors = len(n.after)
	}
	return nodes
}

func groupNode(g *group, nodeOf map[party]*node) *node {
	n := new(node)
	for _, member := range g.members {
		n.link(nodeOf[member])
	}
	if len(n.after) > 0 && len(n.after) == len(g.members) {
		n.successors = 1
	}
	return n
}

func (n *node) link(to *node) {
	if to != nil {
		n.after, to.before = append(n.after, to), append(to.before, n)
	}
}

// remove takes out a node, and each neighbour whose count that uses up.
func (n *node) remove(neighbours func(*node) []*node, count func(*node) *int) {
	if n.removed {
		return
	}
	n.removed = true
	for _, other := range neighbours(n) {
		if *count(other)--; *count(other) == 0 {
			other.remove(neighbours, count)
		}
	}
}

// collect takes out all that is connected to a node, a simple cycle in its order.
func (n *node) collect(waits []*wait) []*wait {
	if n.removed {
		return waits
	}
	if n.removed = true; n.wait != nil {
		waits = append(waits, n.wait)
	}
	for _, other := range slices.Concat(n.after, n.before) {
		waits = other.collect(waits)
	}
	return waits
}
