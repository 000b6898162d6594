package rt

import (
	"sync/atomic"

	"pepcheck/sched"
)

// A Count is the reference count of an object that can reach a destructor or a
// Weak. It only times the destructor: Go's collector frees the memory, so a dead
// object can still be asked whether it is.
type Count struct {
	N      uint32 // 0 in a static or dead object, which counting ignores
	Sealed bool   // its constructor has finished
	Shared bool   // several threads may reach it
	Static bool
}

// Counted is a Go value that stands for a counted object.
type Counted interface {
	Counter() *Count
	Drop(t *Thread, at *Site, depth int32)
}

// Counter lets an object that embeds c be Counted.
func (c *Count) Counter() *Count { return c }

// Retain adds a reference to an object that is not Shared.
func (c *Count) Retain() {
	if c.N != 0 {
		c.N++
	}
}

// Release drops a reference to an object that is not Shared, and reports whether
// it was the last.
func (c *Count) Release() bool {
	if c.N == 0 {
		return false
	}
	c.N--
	return c.N == 0
}

// RetainShared is Retain for a Shared object.
func (c *Count) RetainShared() {
	if c.References() != 0 {
		atomic.AddUint32(&c.N, 1)
	}
}

// ReleaseShared is Release for a Shared object.
func (c *Count) ReleaseShared(t *Thread, at *Site) bool {
	switch {
	case c.References() == 0:
		return false
	case t.actor != nil:
		return c.releaseStep(t.actor, at)
	}
	return atomic.AddUint32(&c.N, ^uint32(0)) == 0
}

func (c *Count) releaseStep(a *actor, at *Site) bool {
	a.begin(operation{Op: sched.Release, At: at})
	defer a.end()
	view := a.countViews[c]
	a.release(&view)
	if atomic.AddUint32(&c.N, ^uint32(0)) != 0 {
		a.countViews[c] = view
		return false
	}
	a.acquire(&view)
	a.discard(view)
	delete(a.countViews, c)
	return true
}

// References returns the count.
func (c *Count) References() uint32 { return atomic.LoadUint32(&c.N) }

// Retain adds a reference to x, whose type is known only at run time.
func Retain(x any) {
	if object, ok := x.(Counted); ok {
		object.Counter().RetainShared()
	}
}

// Release drops a reference to x, whose type is known only at run time.
func Release(t *Thread, at *Site, depth int32, x any) {
	object, ok := x.(Counted)
	if !ok {
		return
	}
	if c := object.Counter(); c.Shared && c.ReleaseShared(t, at) || !c.Shared && c.Release() {
		object.Drop(t, at, depth)
	}
}

// References returns the count of x, or 0 if it has none.
func References(x any) uint32 {
	if object, ok := x.(Counted); ok {
		return object.Counter().References()
	}
	return 0
}

// Alive reports false if x is an object that has been dropped.
func Alive(x any) bool {
	object, ok := x.(Counted)
	return !ok || object.Counter().Static || object.Counter().References() != 0
}

// Upgrade adds a reference to x and reports true, unless x has no count, is under
// construction or has been dropped.
func Upgrade(t *Thread, at *Site, x any) bool {
	object, ok := x.(Counted)
	if !ok {
		return false
	}
	c := object.Counter()
	if a := t.actor; a != nil && c.Shared {
		a.begin(operation{Op: sched.Upgrade, At: at})
		defer a.end()
	}
	for n := c.References(); n != 0 && c.Sealed; n = c.References() {
		if atomic.CompareAndSwapUint32(&c.N, n, n+1) {
			return true
		}
	}
	return false
}
