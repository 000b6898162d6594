package rt

import (
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/rt/header"
)

// A Lock is the kernel's lock. Generated code puts it beside the value it owns.
type Lock struct {
	Identity
	mutex
	owed debt

	// These serve the deterministic scheduler only.
	view   lazyView
	holder *actor
}

// Init prepares a new lock.
//
//go:noinline
func (l *Lock) Init() { describe(&l.Header, header.Mutex, nil) }

// Label names the lock, unless it has a name.
//
//go:noinline
func (l *Lock) Label(label *Label) { labelOnce(&l.Header.Label, label) }

// labelOnce may run in two threads at once, as a Thread is named after it has started.
// Either name will do, and a pointer is written whole.
//
//go:norace
func labelOnce(slot **Label, label *Label) {
	if *slot == nil {
		*slot = label
	}
}

// Acquire waits until it has the lock.
//
//go:noinline
func (l *Lock) Acquire(t *Thread, at *Site) {
	if t.actor != nil {
		l.acquireStep(t, at, sched.Lock)
		return
	}
	l.lock(t)
	l.show(t, at)
}

func (l *Lock) acquireStep(t *Thread, at *Site, op sched.Op) {
	a := t.actor
	a.begin(operation{Op: op, At: at, Object: l.Header.Label, lock: l})
	a.Asleep = nil
	l.take(t, at)
	a.end()
}

// TryAcquire takes the lock if it is free.
func (l *Lock) TryAcquire(t *Thread, at *Site) bool {
	a := t.actor
	if a == nil {
		taken := l.tryLock(t)
		if taken {
			l.show(t, at)
		}
		return taken
	}
	a.begin(operation{Op: sched.TryLock, At: at, Object: l.Header.Label})
	taken := l.holder == nil
	if taken {
		l.take(t, at)
	}
	a.end()
	return taken
}

// Release unlocks.
//
//go:noinline
func (l *Lock) Release(t *Thread, at *Site) {
	if t.actor != nil {
		l.releaseStep(t.actor, at)
		return
	}
	if l.Holder = 0; l.owed.n != 0 {
		l.owed.pay(&l.mutex)
	} else if !l.open() {
		l.settle()
	}
}

func (l *Lock) releaseStep(a *actor, at *Site) {
	a.begin(operation{Op: sched.Unlock, At: at, Object: l.Header.Label})
	l.give(a)
	a.end()
}

// Held reports whether t holds the lock.
func (l *Lock) Held(t *Thread) bool { return l.heldBy(t) }

// show tells a tracer who has the lock.
func (l *Lock) show(t *Thread, at *Site) { l.Holder, l.HolderSite = t.tid, at }

// take and give are the effects of locking and unlocking in a step.
func (l *Lock) take(t *Thread, at *Site) {
	a := t.actor
	l.show(t, at)
	l.owner, l.holder = t.token, a
	a.Locks = append(a.Locks, l)
	a.acquire(&l.view)
}

func (l *Lock) give(a *actor) {
	l.holder.Locks = slices.DeleteFunc(l.holder.Locks, func(other *Lock) bool { return other == l })
	l.Holder, l.owner, l.holder = 0, 0, nil
	a.release(&l.view)
}

// A Condition is where the holders of one Lock wait for each other.
type Condition struct{ queue }

// NewCondition returns a condition without waiters.
func NewCondition() *Condition {
	c := new(Condition)
	describe(&c.Header, header.Condition, nil)
	return c
}

// Label names the condition, unless it has a name.
//
//go:noinline
func (c *Condition) Label(label *Label) { labelOnce(&c.Header.Label, label) }

// Wait unlocks l, sleeps until it is notified or the timer fires, and locks l
// again. It reports false if the timer, which may be nil, fired. It may also
// return for no reason.
//
//go:noinline
func (c *Condition) Wait(t *Thread, at *Site, l *Lock, timer *Timer) bool {
	if t.actor != nil {
		return c.waitSteps(t, at, l, timer)
	}
	turn := c.enter()
	l.Release(t, at)
	notified := c.sleep(turn, timer)
	l.Acquire(t, at)
	return notified
}

func (c *Condition) waitSteps(t *Thread, at *Site, l *Lock, timer *Timer) bool {
	a := t.actor
	a.begin(operation{Op: sched.Wait, At: at, Object: c.Header.Label})
	l.give(a)
	a.Asleep = c
	a.end()
	if timer == nil {
		l.acquireStep(t, at, sched.Wake)
		return true
	}
	choice := a.begin(operation{Op: sched.Rouse, At: at, Object: c.Header.Label, timer: timer})
	a.Asleep = nil
	if choice == sched.TimedOut {
		a.fire(timer)
	}
	a.end()
	l.acquireStep(t, at, sched.Lock)
	return choice != sched.TimedOut
}

// Unheard reports whether Notify would do nothing.
func (c *Condition) Unheard(t *Thread) bool { return t.actor == nil && c.unheard() }

// Notify wakes one waiter, or all.
//
//go:noinline
func (c *Condition) Notify(t *Thread, at *Site, l *Lock, all bool) {
	switch {
	case t.actor != nil:
		c.notifyStep(t.actor, at, all)
	case l.Held(t):
		l.owed.add(&c.queue, c.rouse(all))
	default:
		c.wake(c.rouse(all))
	}
}

func (c *Condition) notifyStep(a *actor, at *Site, all bool) {
	op := sched.NotifyOne
	if all {
		op = sched.NotifyAll
	}
	choice := a.begin(operation{Op: op, At: at, Object: c.Header.Label, condition: c})
	for _, sleeper := range a.live {
		if sleeper.Asleep == c && (all || sleeper.ID == sched.ThreadID(choice-1)) {
			sleeper.Asleep = nil
		}
	}
	a.end()
}
