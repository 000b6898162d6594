package rt

import (
	"slices"
	"sync/atomic"

	"pepcheck/sched"
	"pepcheck/sched/rt/header"
	"pepcheck/sched/rt/history"
)

// A Cell is the object of guarded actions, on which the library builds channels
// and the like. Generated code puts it beside the value it owns. The methods
// that Select calls without a cell take a nil one.
type Cell struct {
	guard    mutex
	owed     debt
	watchers []*carrier
	queues   [2]queue
	further  []*queue                        // from 2 on, as far as any has been used
	channel  atomic.Pointer[history.Channel] // set once a call on it is recorded

	// These serve the deterministic scheduler only.
	view    lazyView
	actions uint64 // how many have been taken
}

// The bits of the order that Leave takes.
const (
	acquires = 1 << iota
	releases
)

// Init prepares a new cell, whose sleepers a tracer sees as waiting for kind.
//
//go:noinline
func (c *Cell) Init(kind header.Kind) {
	describe(&c.guard.Header, header.Guard, nil)
	describe(&c.queues[0].Header, kind, nil)
	if kind == header.Channel {
		kind = header.Room
	}
	describe(&c.queues[1].Header, kind, nil)
}

// Label names the cell, unless it has a name.
//
//go:noinline
func (c *Cell) Label(label *Label) {
	labelOnce(&c.guard.Label, label)
	labelOnce(&c.queues[0].Label, label)
	labelOnce(&c.queues[1].Label, label)
}

// Grab is the part of Enter that Go can inline. If it reports false, the caller
// must call Enter.
func (c *Cell) Grab(t *Thread) bool { return t.actor == nil && c.guard.tryLock(t) }

// Free is to Leave what Grab is to Enter. It may have let go of the guard even if
// it reports false.
func (c *Cell) Free(t *Thread) bool {
	return t.actor == nil && c != nil && c.owed.n == 0 && c.guard.open()
}

// Enter starts an action.
//
//go:noinline
func (c *Cell) Enter(t *Thread, at *Site) {
	if t.actor != nil {
		t.actor.beginAction(at, c.guard.Label)
		return
	}
	c.guard.lock(t)
}

func (a *actor) beginAction(at *Site, object *Label) {
	a.peeked = a.peeked[:0]
	a.begin(operation{Op: sched.Action, At: at, Object: object})
}

// Await returns when the action may be worth another try: after a Signal of the
// queue. While any thread has one of the marks in holders, it will not succeed.
//
//go:noinline
func (c *Cell) Await(t *Thread, queue, holders int32) { c.await(t, queue, holders, nil) }

// AwaitUntil is Await with a limit, and reports false if the timer fired.
//
//go:noinline
func (c *Cell) AwaitUntil(t *Thread, queue int32, timer *Timer) bool {
	return c.await(t, queue, 0, timer)
}

func (c *Cell) await(t *Thread, queue, holders int32, timer *Timer) bool {
	switch {
	case t.actor != nil:
		return t.actor.awaitAction(c, holders, timer)
	case c == nil:
		signalled := t.selects.sleep(t.turn, timer)
		t.turn = t.selects.enter()
		return signalled
	}
	q := c.queue(queue)
	turn := q.enter()
	c.owed.pay(&c.guard)
	signalled := q.sleep(turn, timer)
	c.guard.lock(t)
	return signalled
}

// queue returns one of the cell's queues. The guard must be held.
func (c *Cell) queue(number int32) *queue {
	if int(number) < len(c.queues) {
		return &c.queues[number]
	}
	return c.furtherQueue(number)
}

//go:noinline
func (c *Cell) furtherQueue(number int32) *queue {
	for int(number) >= len(c.queues)+len(c.further) {
		q := new(queue)
		describe(&q.Header, c.queues[0].Kind, c.queues[0].Label)
		c.further = append(c.further, q)
	}
	return c.further[int(number)-len(c.queues)]
}

// awaitAction fires the timer if it can. Otherwise the attempt was no step: it
// changed nothing, and the thread's operation is still the same action.
func (a *actor) awaitAction(c *Cell, holders int32, timer *Timer) bool {
	if timer != nil && a.canFire(timer) {
		a.fire(timer)
		return false
	}
	again := operation{Op: sched.Action, At: a.Pending.At, Object: a.Pending.Object, timer: timer}
	if c != nil {
		a.peeked = append(a.peeked[:0], c)
	}
	again.refusal = refusal{cells: slices.Clone(a.peeked), holders: holders}
	again.refusal.actions = again.refusal.count()
	a.peeked = a.peeked[:0]
	a.begin(again)
	return true
}

// A refusal is what an action looked at when it last had to await.
type refusal struct {
	cells   []*Cell
	actions uint64 // taken on those cells until then
	holders int32
}

func (r *refusal) count() (actions uint64) {
	for _, c := range r.cells {
		actions += c.actions
	}
	return actions
}

// stands reports whether another attempt would be refused too, timers aside.
func (r *refusal) stands() bool { return len(r.cells) > 0 && r.count() == r.actions }

// Unheard reports true only if Signal would do nothing. Go can inline it.
func (c *Cell) Unheard(queue int32) bool {
	return uint(queue) < uint(len(c.queues)) && c.queues[queue].unheard() && len(c.watchers) == 0
}

// Signal tells one or all of those who await the queue, and every watcher, to
// try again.
//
//go:noinline
func (c *Cell) Signal(queue int32, all bool) {
	q := c.queue(queue)
	c.owed.add(q, q.rouse(all))
	for _, watcher := range c.watchers {
		watcher.selects.wake(watcher.selects.rouse(true))
	}
}

// Leave ends an action.
//
//go:noinline
func (c *Cell) Leave(t *Thread, order int32) {
	switch {
	case t.actor != nil:
		t.actor.endAction(c, order)
	case c == nil:
		t.unwatch()
	case c.guard.heldBy(t):
		c.owed.pay(&c.guard)
	default:
		c.guard.settle()
	}
}

func (a *actor) endAction(c *Cell, order int32) {
	if c != nil {
		c.actions++
		if order&acquires != 0 {
			a.acquire(&c.view)
		}
		if order&releases != 0 {
			a.release(&c.view)
		}
	}
	a.end()
}

// Watch starts an action that only looks at cells, between Peek and Unpeek.
func (t *Thread) Watch(at *Site) {
	if t.actor != nil {
		t.actor.beginAction(at, nil)
		return
	}
	t.watching, t.turn = true, t.selects.enter()
}

// Peek lets t read the cell, and makes it a watcher until its action ends.
//
//go:noinline
func (c *Cell) Peek(t *Thread) {
	if a := t.actor; a != nil {
		a.peeked = append(a.peeked, c)
		return
	}
	c.guard.lock(t)
	if t.watching && !slices.Contains(c.watchers, t.carrier) {
		c.watchers = append(c.watchers, t.carrier)
		t.watched = append(t.watched, c)
	}
}

// Unpeek ends a Peek.
//
//go:noinline
func (c *Cell) Unpeek(t *Thread) {
	if t.actor == nil {
		c.guard.unlock()
	}
}

func (t *Thread) unwatch() {
	for _, c := range t.watched {
		c.guard.lock(t)
		c.watchers = slices.DeleteFunc(c.watchers, func(w *carrier) bool { return w == t.carrier })
		c.guard.unlock()
	}
	clear(t.watched)
	t.watching, t.watched = false, t.watched[:0]
}

// A mark says that a thread or fiber holds a cell in some way, such as for reading.
type mark struct {
	cell  *Cell
	owner uint32
	bit   int32
	times int
	at    *Site // where it was first made
}

func (t *Thread) findMark(c *Cell, bits int32) int {
	return slices.IndexFunc(t.marks, func(m mark) bool { return m.cell == c && m.owner == t.token && m.bit&bits != 0 })
}

// Mark gives t the mark with this one bit, once more.
//
//go:noinline
func (c *Cell) Mark(t *Thread, at *Site, bit int32) {
	c.showHolder(t, at, bit)
	if i := t.findMark(c, bit); i >= 0 {
		t.marks[i].times++
		return
	}
	t.marks = append(t.marks, mark{cell: c, owner: t.token, bit: bit, times: 1, at: at})
}

// Unmark undoes one Mark by t, if there is one.
//
//go:noinline
func (c *Cell) Unmark(t *Thread, bit int32) {
	c.hideHolder(bit)
	if i := t.findMark(c, bit); i >= 0 {
		if t.marks[i].times--; t.marks[i].times == 0 {
			t.marks = slices.Delete(t.marks, i, i+1)
		}
	}
}

// Marked reports whether t has one of these marks.
func (c *Cell) Marked(t *Thread, bits int32) bool { return t.findMark(c, bits) >= 0 }
