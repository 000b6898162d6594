package linearize

import (
	"context"
	"errors"
	"math"
	"runtime"
	"runtime/metrics"
)

// ErrMemory is why a check stops when it has used the memory it was given.
var ErrMemory = errors.New("the memory limit was reached")

// An Outcome is the answer for a history. It is linearizable if and only if both
// Violations and Undecided are empty.
type Outcome struct {
	Violations []*Violation // at most one for each object
	Undecided  []Undecided
	Hints      []string // flags that would remove the violations
	Steps      int64    // how many times a call was tried in a state
}

// Undecided names an object that the budgets did not cover.
type Undecided struct {
	Object *Object
	Cause  error // ErrMemory, or the context's error
}

// A Violation shows that an object's history is not linearizable.
type Violation struct {
	Object  *Object
	Culprit *Op    // the call that cannot be explained; one of Window
	Reason  string // completes a sentence about Culprit
	Window  []*Op  // the calls that matter, by call time
	Start   State  // the state that Window starts from
}

// Check judges h. It gives up on an object when ctx ends, or when the process's
// heap passes maxMemory bytes; 0 is no limit.
func Check(ctx context.Context, h *History, maxMemory uint64) Outcome {
	c := &checker{ctx: ctx, maxMemory: maxMemory, limit: math.MaxInt64}
	var out Outcome
	for _, object := range h.Objects {
		switch v, err := c.object(object); {
		case v != nil:
			v.Object = object
			out.Violations = append(out.Violations, v)
		case err != nil:
			out.Undecided = append(out.Undecided, Undecided{object, err})
		}
	}
	if out.Steps = c.steps; len(out.Violations) > 0 {
		out.Hints = c.hints(h, out.Violations)
	}
	return out
}

// A checker carries the budgets. Its checking methods return a violation, or an
// error if a budget ran out, or neither if the calls are linearizable.
type checker struct {
	ctx       context.Context
	maxMemory uint64
	limit     int64 // on the steps of each general search
	steps     int64
}

// step counts one step of a search and, now and then, looks at the budgets.
func (c *checker) step() error {
	if c.steps++; c.steps%256 != 1 {
		return nil
	}
	if c.maxMemory > 0 && heapSize() > c.maxMemory {
		// Garbage from an earlier search does not count. Demanding some room
		// keeps a search near the limit from collecting at every look.
		if runtime.GC(); heapSize() > c.maxMemory-c.maxMemory/8 {
			return ErrMemory
		}
	}
	return c.ctx.Err()
}

func heapSize() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func (c *checker) object(o *Object) (*Violation, error) {
	var undecided error
	for _, ops := range partition(o) {
		v, err := c.group(o.Model, ops)
		if v != nil {
			return v, nil
		}
		if err != nil {
			undecided = err
		}
	}
	return nil, undecided
}

// group checks one part of a partition.
func (c *checker) group(m Model, ops []*Op) (*Violation, error) {
	if m.Kind.isFIFO() {
		return c.fifo(m, ops)
	}
	p := newProblem(m, newTimeline(ops))
	refute := p.unwritten
	switch m.Kind {
	case Stack:
		return c.stack(p)
	case Counter:
		refute = p.unreachable
	}
	if v := refute(); v != nil {
		return v, nil
	}
	return c.general(p, c.limit)
}

// partition splits o's calls into groups that do not affect each other, each
// sorted by call time. It leaves out pending calls that could change nothing.
func partition(o *Object) [][]*Op {
	o.takeTurns()
	keyed := o.Model.Kind == Set || o.Model.Kind == Map
	var groups [][]*Op
	index := map[Value]int{}
	for i := range o.Ops {
		op, key := &o.Ops[i], None
		if op.Pending && (op.Method == Load || op.Method == Get || op.Method == Contains) {
			continue
		}
		if keyed {
			key = op.Args[0]
		}
		g, ok := index[key]
		if !ok {
			g, index[key] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[g] = append(groups[g], op)
	}
	for _, ops := range groups {
		sortByCall(ops)
	}
	return groups
}

func (c *checker) fifo(m Model, ops []*Op) (*Violation, error) {
	q := newFIFO(m, ops)
	if v := q.refute(); v != nil {
		return v, nil
	}
	order, stuck, err := c.witness(q)
	if order != nil || err != nil {
		return nil, err
	}
	if v := c.refuteNear(q, stuck); v != nil {
		return v, nil
	}
	return c.general(newProblem(m, q.timeline), c.limit)
}
