package linearize

import (
	"cmp"
	"container/heap"
	"errors"
	"math"
	"slices"
)

// The search is that of Wing and Gong (1993), with Lowe's (2017) memory of where it
// has been: a node is a set of placed calls and a state, and is visited once. It is
// complete, and compares nodes exactly. It departs from them so that an ordinary
// history takes linear time and memory:
//
//   - A set of completed calls is kept as its edge (cuts.go), whatever lies behind that.
//   - A call that can do no harm now is placed without trying any other.
//   - A pending call is placed only for the sake of a call that is illegal without it,
//     and only once the orders nearby have failed (pending.go).
//   - Where it is stuck, it tries the calls nearby from an unknown state. If they fail
//     whatever came before, it need not go back through the whole history.

const (
	// pendingCost is how many calls the search goes back before it spends a pending one.
	pendingCost = 16
	// firstStall is how many steps without progress make the search look for a local cause.
	firstStall = 1 << 12
	// leadLength is how many explained calls a window shows before the failure.
	leadLength = 6
)

var errSteps = errors.New("the step limit was reached")

// A state is a model's contents, as its rules number them.
type state struct {
	value   int64
	unknown bool // it could be any, and value is 0
}

// rules are a model as the search uses it. Ready calls are the completed ones that no
// unplaced call precedes.
type rules interface {
	allows(at state, id callID) bool
	// move visits what follows from an allowed call, which leads to a place.
	move(s *search, from nodeID, id callID, to place)
	// dooms reports whether it is sure that no whole order goes on with an allowed call.
	dooms(s *search, from nodeID, id callID) bool
	// harmless is an allowed call that, if any order goes on from here, can be first in one; or noCall.
	harmless(at state, ready []callID) callID
	// promise ranks an allowed call, lowest first. Urgent is the ready call that returns first.
	promise(at state, id, urgent callID) int64
	// helpers lists every free class that can start a shortest run of pending calls
	// which makes a stuck call legal.
	helpers(at state, stuck []callID, free func(classID) bool) []classID
	// contents is the model's own form of a known state.
	contents(at state) State
}

// A place is the calls that have been put in order.
type place struct {
	cut   cutID
	spent spendID
}

type nodeID int32

const noNode nodeID = -1

type node struct {
	place
	state  state
	parent nodeID
	call   callID // that led from parent
	twin   nodeID // an earlier node that differs only in what it has spent
}

type nodeKey struct {
	value   int64
	cut     cutID
	unknown int32 // not a bool, whose padding would slow the hash
}

// A task is the next thing to try at a node.
type task struct {
	priority int64
	node     nodeID
	option   int32 // counts its allowed calls, or is tryPending
}

const tryPending = -1

type search struct {
	*problem
	rules   rules
	cuts    cuts
	account account
	nodes   []node
	seen    map[nodeKey]nodeID
	tasks   queue[task]
	best    nodeID // has the latest horizon, and of those the most calls placed

	// In the unknown state, a call that starts before this may have had its effect already.
	since int64

	ready, options []callID // scratch
}

// A plan is what the searches of one problem share.
type plan struct {
	*problem
	edges   edges
	classes []class
	rules   func() rules
}

func newPlan(p *problem) *plan {
	pl := &plan{problem: p, edges: newEdges(p.timeline), classes: p.classify()}
	switch p.model.Kind {
	case Channel, Queue:
		pl.rules = func() rules { return newSequence(p, pl.classes) }
	case Stack:
		shared := newPushdown(p, pl.classes)
		pl.rules = func() rules { return shared.fresh() }
	default:
		shared := newCell(p, pl.classes)
		pl.rules = func() rules { return shared }
	}
	return pl
}

// search starts in a state, with the calls that return before since already placed.
func (pl *plan) search(start state, since int64) *search {
	s := &search{
		problem: pl.problem, rules: pl.rules(), cuts: newCuts(pl.edges), account: newAccount(pl.classes), seen: map[nodeKey]nodeID{}, since: since,
		tasks: queue[task]{less: func(a, b task) bool { return a.priority > b.priority || a.priority == b.priority && a.node > b.node }},
	}
	s.visit(place{cut: s.cuts.at(since)}, start, noNode, noCall)
	return s
}

// general decides p by search, in at most limit steps.
func (c *checker) general(p *problem, limit int64) (*Violation, error) {
	pl := newPlan(p)
	s := pl.search(state{value: p.initial}, math.MinInt64)
	for stall := int64(firstStall); ; {
		best, steps := s.best, min(stall, limit)
		switch err := c.run(s, steps, func() bool { return s.bestCut().isEnd() }); {
		case err == nil && s.bestCut().isEnd():
			return nil, nil
		case err == nil:
			return s.explain(), nil
		case err != errSteps || limit == steps:
			return nil, err
		}
		if limit -= steps; s.best != best {
			stall = firstStall
		} else if stall *= 2; !p.model.Kind.isFIFO() && c.failsNear(pl, s.bestCut().horizon, stall/4) {
			return s.explain(), nil
		}
	}
}

// failsNear reports whether it can show, in about so many steps for each try, that no
// order gets past a horizon.
//
// Any order has some state at a time before that, when it has placed all the calls that
// have returned, none that have yet to start, and some of the rest. A search from the
// unknown state, which may skip those, follows every such order.
func (c *checker) failsNear(pl *plan, horizon, steps int64) bool {
	last, _ := slices.BinarySearchFunc(pl.ops, horizon, func(op *Op, t int64) int { return cmp.Compare(op.Call, t) })
	for back := 8; back < last && int64(back) < steps; back *= 4 {
		s := pl.search(state{unknown: true}, pl.ops[last-back].Call)
		passed := func() bool { return s.bestCut().isEnd() || s.bestCut().horizon > horizon }
		if err := c.run(s, steps, passed); err != nil || !passed() {
			return err == nil
		}
	}
	return false
}

// run goes on until done, or until nothing is left to try.
func (c *checker) run(s *search, steps int64, done func() bool) error {
	for ; s.tasks.Len() > 0 && !done(); steps-- {
		if steps == 0 {
			return errSteps
		} else if err := c.step(); err != nil {
			return err
		}
		s.try(s.tasks.take())
	}
	return nil
}

func (s *search) bestCut() *cut { return &s.cuts.all[s.nodes[s.best].cut] }

// visit adds a node, unless there is one like it that has spent no more.
func (s *search) visit(at place, st state, parent nodeID, call callID) {
	key := nodeKey{value: st.value, cut: at.cut}
	if st.unknown {
		key.unknown = 1
	}
	twin, known := s.seen[key]
	if !known {
		twin = noNode
	}
	for t := twin; t != noNode; t = s.nodes[t].twin {
		if s.account.within(s.nodes[t].spent, at.spent) {
			return
		}
	}
	id, here := nodeID(len(s.nodes)), &s.cuts.all[at.cut]
	s.seen[key], s.nodes = id, append(s.nodes, node{at, st, parent, call, twin})
	if best := s.bestCut(); cmp.Or(cmp.Compare(here.horizon, best.horizon), cmp.Compare(here.placed, best.placed)) > 0 {
		s.best = id
	}
	s.tasks.add(task{int64(here.placed) - pendingCost*int64(s.account.all[at.spent].count), id, 0})
}

func (s *search) try(t task) {
	n := s.nodes[t.node]
	s.ready = s.cuts.ready(n.cut, s.ready[:0])
	if len(s.ready) == 0 {
		return
	} else if t.option == tryPending {
		s.tryPending(t.node)
		return
	}
	after := func(id callID) place { return place{s.cuts.after(n.cut, id), n.spent} }
	if t.option == 0 && n.state.unknown {
		for _, id := range s.ready {
			if s.ops[id].Call < s.since {
				s.visit(after(id), n.state, t.node, id)
			}
		}
	} else if t.option == 0 {
		if id := s.rules.harmless(n.state, s.ready); id != noCall {
			s.rules.move(s, t.node, id, after(id))
			return
		}
	}
	options := s.allowed(t.node)
	if int(t.option)+1 < len(options) {
		s.tasks.add(task{t.priority, t.node, t.option + 1})
	} else if len(s.account.classes) > 0 && (len(options) < len(s.ready) || s.model.Kind.isFIFO()) {
		s.tasks.add(task{t.priority - pendingCost, t.node, tryPending})
	}
	if len(options) > 0 {
		s.rules.move(s, t.node, options[t.option], after(options[t.option]))
	}
}

func (s *search) byUrgency(a, b callID) int {
	return cmp.Or(cmp.Compare(s.ops[a].Return, s.ops[b].Return), cmp.Compare(s.ops[a].Line, s.ops[b].Line), cmp.Compare(a, b))
}

// allowed lists the ready calls that are worth trying at a node, the most promising first.
func (s *search) allowed(from nodeID) []callID {
	at := s.nodes[from].state
	s.options = s.options[:0]
	for _, id := range s.ready {
		if s.rules.allows(at, id) && !s.rules.dooms(s, from, id) {
			s.options = append(s.options, id)
		}
	}
	if len(s.options) > 1 {
		urgent := slices.MinFunc(s.ready, s.byUrgency)
		slices.SortFunc(s.options, func(a, b callID) int {
			if x, y := s.rules.promise(at, a, urgent), s.rules.promise(at, b, urgent); x != y {
				return cmp.Compare(x, y)
			}
			return s.byUrgency(a, b)
		})
	}
	return s.options
}

func (s *search) tryPending(from nodeID) {
	n := s.nodes[from]
	stuck := slices.DeleteFunc(slices.Clone(s.ready), func(id callID) bool { return s.rules.allows(n.state, id) })
	free := func(c classID) bool {
		id := s.account.next(n.spent, c)
		return id != noCall && s.cuts.admits(n.cut, id)
	}
	for _, c := range s.rules.helpers(n.state, stuck, free) {
		s.rules.move(s, from, s.account.next(n.spent, c), place{n.cut, s.account.spend(n.spent, c)})
	}
}

// explain cuts a window once no order can get past the best node's horizon: the end of
// the order that led there, and the unplaced calls that start by then. The window
// fails by itself, since an order for it would get past.
func (s *search) explain() *Violation {
	n := s.nodes[s.best]
	ready := s.cuts.ready(n.cut, nil)
	culprit := slices.MinFunc(ready, s.byUrgency)
	if i := slices.IndexFunc(ready, func(id callID) bool { return s.rules.allows(n.state, id) }); i >= 0 {
		// It dooms the order, which only a push can.
		return s.blame(ready[i], "has no place on the stack that suits the order of the later pops", s.ops)
	}
	v := &Violation{Culprit: s.ops[culprit], Reason: fitsNoOrder, Window: s.cuts.started(n.cut)}
	for range leadLength {
		if n.parent != noNode {
			v.Window, n = append(v.Window, s.ops[n.call]), s.nodes[n.parent]
		}
	}
	sortByCall(v.Window)
	v.Start = s.rules.contents(n.state)
	return v
}

const fitsNoOrder = "fits no order of the calls around it"

// A queue gives out its least element first.
type queue[T any] struct {
	items []T
	less  func(a, b T) bool
}

func (q *queue[T]) Len() int           { return len(q.items) }
func (q *queue[T]) Less(i, j int) bool { return q.less(q.items[i], q.items[j]) }
func (q *queue[T]) Swap(i, j int)      { q.items[i], q.items[j] = q.items[j], q.items[i] }

// Push and Pop only complete heap.Interface: passing elements through them would allocate.
func (q *queue[T]) Push(any) {}
func (q *queue[T]) Pop() any { return nil }

func (q *queue[T]) add(x T) {
	q.items = append(q.items, x)
	heap.Fix(q, len(q.items)-1)
}

func (q *queue[T]) take() T {
	heap.Pop(q)
	x := q.items[len(q.items)-1]
	q.items = q.items[:len(q.items)-1]
	return x
}
