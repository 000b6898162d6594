package rt

import (
	"iter"

	"pepcheck/sched/rt/header"
)

// A Fiber is a coroutine that belongs to the thread that made it.
type Fiber struct {
	name   string
	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	own    *Thread
	actor  *actor // nil on OS threads
	shelf  shelf

	// These serve the deterministic scheduler only.
	token  uint32
	awaits claim // until its next turn
}

// NewFiber makes a fiber that will invoke function.
func (t *Thread) NewFiber(at *Site, name []byte, function Body) *Fiber {
	f := &Fiber{name: string(name), actor: t.actor, shelf: shelf{from: t.carrier}}
	f.noteTurn(true)
	own := &Thread{Locals: t.Locals, token: newToken(), actor: t.actor, carrier: t.carrier, fiber: f}
	f.token = own.token
	f.own, own.tid = own, own.token|header.TaskBit
	own.enrolFiber()
	// A fiber that never finishes is not stopped: that would run Pepper code.
	f.resume, _ = iter.Pull(func(yield func(struct{}) bool) {
		f.yield = yield
		own.traced(func(t *Thread) { function.Invoke(t, at, 1) })
	})
	return f
}

// Resume runs f until it suspends or returns, and reports whether it returned.
func (f *Fiber) Resume() bool {
	f.noteTurn(false)
	f.awaits.Marks = 0
	f.shelf.restore()
	f.own.beginTurn()
	_, suspended := f.resume()
	f.own.endTurn()
	if f.actor == nil {
		f.shelf.store(f.token)
	}
	f.noteTurn(suspended)
	return !suspended
}

// noteTurn tells the deterministic scheduler that f waits for a turn from now on, or does not.
func (f *Fiber) noteTurn(waits bool) {
	switch {
	case f.actor == nil:
	case waits:
		f.actor.waitingSince[f] = f.actor.taken
	default:
		delete(f.actor.waitingSince, f)
	}
}

// Suspend returns from the Resume that is running fiber t.
func (t *Thread) Suspend() { t.park() }
