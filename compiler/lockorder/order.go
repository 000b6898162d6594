package lockorder

import (
	"fmt"
	"slices"
	"strings"

	"pepcheck/internal/source"
)

// maxSearches bounds the searches for cycles among one set of entangled locks.
const maxSearches = 256

// An edge says that a thread may wait for one lock while it holds another.
type edge struct {
	cover
	from, to *node
	reported bool
}

type node struct {
	out []*edge

	// For Tarjan's strongly connected components.
	index, low int
	component  *node
	searches   int // counted at the component's root
}

func (r *Result) checkOrder(nested []cover) {
	nodes := map[*object]*node{}
	nodeOf := func(o *object) *node {
		if nodes[o] == nil {
			nodes[o] = &node{}
		}
		return nodes[o]
	}
	var edges []*edge
	for _, c := range nested {
		outer, inner := c.lock.objects, c.event.objects
		switch {
		case !slices.ContainsFunc(inner.all(), func(o *object) bool { return o.written }):
			// Readers alone never wait for each other.
		case inner.only() != nil && inner.only() == outer.only() && inner.only().isUnique():
			r.reportRelock(c)
		case outer.overlaps(inner) || c.argumentsDecide():
			if !c.isGated() {
				r.reportSameType(c)
			}
		default:
			for _, from := range outer.all() {
				for _, to := range inner.all() {
					e := &edge{cover: c, from: nodeOf(from), to: nodeOf(to)}
					e.from.out, edges = append(e.from.out, e), append(edges, e)
				}
			}
		}
	}

	var finder components
	for _, e := range edges {
		finder.visit(e.from)
	}
	for _, e := range edges {
		if root := e.from.component; root == e.to.component && !e.reported && root.searches < maxSearches {
			root.searches++
			if cycle := shortestCycle(e); cycle != nil {
				r.reportCycle(cycle)
			}
		}
	}
}

// argumentsDecide reports whether both locks are found in the same way from
// parameters, so that a caller could swap them.
func (c cover) argumentsDecide() bool {
	route := c.lock.route()
	return route.parameter && route == c.event.route() && c.lock.subject.Type() == c.event.subject.Type()
}

// isGated reports whether one other lock lets only one thread at a time get here.
func (c cover) isGated() bool {
	return slices.ContainsFunc(c.gates, func(g gate) bool {
		return !g.shared && g.lock.isUnique() && !slices.Contains(c.lock.objects.all(), g.lock)
	})
}

type components struct {
	stack []*node
	count int
}

func (c *components) visit(n *node) {
	if n.index != 0 {
		return
	}
	c.count++
	n.index, n.low = c.count, c.count
	height := len(c.stack)
	c.stack = append(c.stack, n)
	for _, e := range n.out {
		if c.visit(e.to); e.to.component == nil {
			n.low = min(n.low, e.to.low)
		}
	}
	if n.low == n.index {
		for _, member := range c.stack[height:] {
			member.component = n
		}
		c.stack = c.stack[:height]
	}
}

// shortestCycle returns a cycle that starts with first, and whose edges threads
// can all be on at once, or nil.
func shortestCycle(first *edge) []*edge {
	arrival := map[*node]*edge{first.to: first}
	pathTo := func(n *node) (path []*edge) {
		for ; n != first.from; n = arrival[n].from {
			path = append(path, arrival[n])
		}
		return path
	}
	for queue := []*node{first.to}; len(queue) > 0; queue = queue[1:] {
		path := pathTo(queue[0])
		for _, e := range queue[0].out {
			if arrival[e.to] != nil || e.to.component != first.from.component ||
				slices.ContainsFunc(path, func(earlier *edge) bool { return exclusive(earlier.gates, e.gates) }) {
				continue
			}
			if e.to == first.from {
				slices.Reverse(path)
				return append(path, e)
			}
			arrival[e.to], queue = e, append(queue, e.to)
		}
	}
	return nil
}

func (r *Result) reportCycle(cycle []*edge) {
	var names []string
	var notes []source.Note
	var involved []*event
	for _, e := range cycle {
		e.reported = true
		names = append(names, "'"+e.lock.name()+"'")
		notes = append(notes,
			note(e.lock, "'%s' is locked here, in %s", e.lock.name(), e.lock.path()),
			note(e.event, "then '%s' is locked here, in %s", e.event.name(), e.path()))
		involved = append(involved, e.lock, e.event)
	}
	message := "locks are taken in a cycle, which can deadlock: " + strings.Join(append(names, names[0]), " -> ")
	notes = append(notes, source.Note{Message: "take these locks in the same order everywhere"})
	r.warn(CodeOrder, cycle[0].event, message, notes, involved...)
}

// notes shows where the lock was taken, and how the event is reached from there.
func (c cover) notes(name string) []source.Note {
	notes := []source.Note{note(c.lock, "'%s' is locked here, in %s", name, c.lock.path())}
	if c.caller != nil {
		notes = append(notes, source.Note{Message: "it is still held in " + c.path()})
	}
	return notes
}

func (r *Result) reportRelock(c cover) {
	outcome := "which panics"
	if c.lock.shared && c.event.shared {
		outcome = "which deadlocks if a writer starts to wait in between"
	}
	message := fmt.Sprintf("'%s' is locked again while it is held, %s", c.event.name(), outcome)
	r.warn(CodeOrder, c.event, message, c.notes(c.event.name()), c.lock, c.event)
}

func (r *Result) reportSameType(c cover) {
	message := fmt.Sprintf("'%s' is locked while '%s' is held; both are of type '%s', and their order depends on the values that the code is given",
		c.event.text(), c.lock.text(), c.event.subject.Type())
	advice := source.Note{Message: "threads that take them in opposite orders deadlock; if they are always taken in one order, add '# pepcheck: ignore " + CodeSameType + "'"}
	r.warn(CodeSameType, c.event, message, append(c.notes(c.lock.text()), advice), c.lock, c.event)
}
