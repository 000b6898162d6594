package linearize

import (
	"encoding/binary"
	"math"
	"slices"
)

// edges says how the completed calls of a timeline come to the edge of a cut.
type edges struct {
	timeline
	timed  []callID   // those that wait only for their time
	behind [][]callID // the rest, under the first of the calls that they wait for
}

func newEdges(t timeline) edges {
	e := edges{timeline: t, behind: make([][]callID, len(t.ties))}
	for i, op := range t.ops {
		switch before := t.before(callID(i)); {
		case op.Pending:
		case before == nil:
			e.timed = append(e.timed, callID(i))
		default:
			e.behind[before[0]] = append(e.behind[before[0]], callID(i))
			for _, id := range before[1:] {
				e.behind[id] = e.behind[before[0]]
			}
		}
	}
	return e
}

func (e edges) followers(id callID) []callID {
	if e.ties == nil {
		return nil
	}
	return e.behind[id]
}

type cutID int32

// A cut is a set of completed calls that has all which precede any of them. Its edge
// determines it: the unplaced calls that start by the horizon, or whose turn has come.
// That is about one call for each client.
type cut struct {
	edge    string // sorted callIDs, four bytes each
	horizon int64  // the earliest return of an unplaced call
	next    int32  // the first of edges.timed that has yet to reach the edge
	placed  int32  // calls since the search began
}

func (c *cut) isEnd() bool { return c.edge == "" }

func (c *cut) appendEdge(ids []callID) []callID {
	for i := 0; i < len(c.edge); i += 4 {
		ids = append(ids, callID(binary.LittleEndian.Uint32([]byte(c.edge[i:i+4]))))
	}
	return ids
}

// cuts numbers the cuts that a search has met.
type cuts struct {
	edges
	all     []cut
	numbers map[string]cutID
	edge    []callID // scratch
	key     []byte   // scratch
}

func newCuts(e edges) cuts { return cuts{edges: e, numbers: map[string]cutID{}} }

// at is the cut of the calls that return before a time.
func (c *cuts) at(time int64) cutID {
	var edge []callID
	next := int32(0)
	for i, op := range c.ops {
		if op.Call >= time {
			break
		} else if op.Pending {
			continue
		}
		if op.Return >= time {
			edge = append(edge, callID(i))
		}
		if c.before(callID(i)) == nil {
			next++
		}
	}
	return c.number(edge, next, 0)
}

// after is a cut with one more of its ready calls.
func (c *cuts) after(from cutID, id callID) cutID {
	old := &c.all[from]
	c.edge = slices.DeleteFunc(old.appendEdge(c.edge[:0]), func(other callID) bool { return other == id })
	// The calls of one turn come to the edge together, so the last to leave it ends the turn.
	if next := c.followers(id); next != nil && !c.holdsBack(c.edge, next[0]) {
		c.edge = append(c.edge, next...)
	}
	return c.number(c.edge, old.next, old.placed+1)
}

// holdsBack reports whether an edge has an earlier call of a tied call's client.
func (c *cuts) holdsBack(edge []callID, id callID) bool {
	op := c.ops[id]
	return slices.ContainsFunc(edge, func(other callID) bool { return c.ops[other].turn < op.turn && c.ops[other].Client == op.Client })
}

// number brings to an edge the calls whose time has come, and finds its cut.
func (c *cuts) number(edge []callID, next, placed int32) cutID {
	horizon := int64(math.MaxInt64)
	for _, id := range edge {
		horizon = min(horizon, c.ops[id].Return)
	}
	for ; int(next) < len(c.timed) && c.ops[c.timed[next]].Call <= horizon; next++ {
		edge, horizon = append(edge, c.timed[next]), min(horizon, c.ops[c.timed[next]].Return)
	}
	slices.Sort(edge)
	c.edge, c.key = edge, c.key[:0]
	for _, id := range edge {
		c.key = binary.LittleEndian.AppendUint32(c.key, uint32(id))
	}
	id, known := c.numbers[string(c.key)]
	if !known {
		id, c.all = cutID(len(c.all)), append(c.all, cut{string(c.key), horizon, next, placed})
		c.numbers[c.all[id].edge] = id
	}
	return id
}

// ready lists, in the room of into, the completed calls that can be placed next.
func (c *cuts) ready(at cutID, into []callID) []callID {
	return slices.DeleteFunc(c.all[at].appendEdge(into), func(id callID) bool { return c.ops[id].Call > c.all[at].horizon })
}

// admits reports whether a cut has all the calls that precede a pending one.
func (c *cuts) admits(at cutID, id callID) bool {
	here := &c.all[at]
	return c.ops[id].Call <= here.horizon && (c.before(id) == nil || !c.holdsBack(here.appendEdge(nil), id))
}

// lacks reports whether a completed call is sure to be outside a cut, given its ready calls.
func (c *cuts) lacks(at cutID, ready []callID, id callID) bool {
	return c.ops[id].Call > c.all[at].horizon || slices.Contains(ready, id) || c.ops[id].tied && c.holdsBack(ready, id)
}

// started lists the unplaced completed calls that start by a cut's horizon.
func (c *cuts) started(at cutID) (ops []*Op) {
	listed := map[callID]bool{}
	for work := c.all[at].appendEdge(nil); len(work) > 0; work = work[1:] {
		if id := work[0]; c.ops[id].Call <= c.all[at].horizon {
			ops = append(ops, c.ops[id])
			if next := c.followers(id); next != nil && !listed[next[0]] {
				listed[next[0]], work = true, append(work, next...)
			}
		}
	}
	return ops
}
