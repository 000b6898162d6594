package rt

import (
	"sync/atomic"
	"unsafe"

	"pepcheck/sched"
	"pepcheck/sched/ra"
	"pepcheck/sched/rt/header"
)

// A location is the part of an atomic that the deterministic scheduler needs.
// Its writes are in the scheduler's memory, as tokens.
type location struct {
	label *Label
	known bool // it is numbered at its first step, as local code leaves the scheduler alone
	id    ra.Location
}

// Label names the atomic, unless it has a name.
func (x *location) Label(label *Label) { labelOnce(&x.label, label) }

// An access is one atomic operation, on tokens.
type access struct {
	op      sched.Op
	initial uint64
	relaxed bool                    // an Update that acquires nothing
	matches func(token uint64) bool // CompareExchange: is this the expected value?
	usable  func(token uint64) bool // Load: if set, which stale values may be read
	write   func(old uint64) uint64 // all but Load
}

// step takes the step of an access. It returns the token that it read, whether
// it wrote, and the newest token afterwards. The caller ends the step.
func (x *location) step(a *actor, at *Site, how access) (old uint64, wrote bool, newest uint64) {
	age := int(a.begin(operation{Op: how.op, At: at, Object: x.label, location: x, access: how}))
	old = a.memory.Value(x.id, age)
	wrote = how.writes(old)
	if how.op != sched.Store {
		a.memory.Read(a.view, x.id, age, how.op == sched.Load || wrote && !how.relaxed)
	}
	if wrote {
		a.memory.Write(a.view, x.id, age, how.write(old), how.op != sched.Store)
	}
	return old, wrote, a.memory.Value(x.id, 0)
}

func (how *access) writes(old uint64) bool {
	return how.op != sched.Load && (how.matches == nil || how.matches(old))
}

// ages appends the choices of a's pending access.
func (s *scheduler) ages(choices []int32, a *actor) []int32 {
	x, how := a.Pending.location, &a.Pending.access
	if !x.known {
		x.known, x.id = true, s.locations
		s.locations++
		s.memory.Create(x.id, how.initial)
	}
	choices = append(choices, 0)
	if s.config.Memory == sched.Sequential {
		return choices
	}
	for age := 1; age < s.memory.Visible(a.view, x.id); age++ {
		old := s.memory.Value(x.id, age)
		if (!how.writes(old) || s.memory.Open(x.id, age)) && (how.usable == nil || how.usable(old)) {
			choices = append(choices, int32(age))
		}
	}
	return choices
}

// A Word is an atomic number or Bool. A value narrower than 64 bits sits at the
// top of the word, so that sums wrap as they should.
type Word struct {
	bits atomic.Uint64 // the newest value, under either scheduler
	location
}

// NewWord returns an atomic that holds v.
func NewWord(v uint64) *Word {
	w := new(Word)
	w.bits.Store(v)
	return w
}

// Contents returns the newest value, and is no step.
func (w *Word) Contents() uint64 { return w.bits.Load() }

func (w *Word) access(t *Thread, at *Site, how access) (old uint64, wrote bool) {
	how.initial = w.bits.Load()
	old, wrote, newest := w.step(t.actor, at, how)
	w.bits.Store(newest)
	t.actor.end()
	return old, wrote
}

// Load returns the value.
func (w *Word) Load(t *Thread, at *Site) uint64 {
	if t.actor != nil {
		return w.loadStep(t, at)
	}
	return w.bits.Load()
}

func (w *Word) loadStep(t *Thread, at *Site) uint64 {
	old, _ := w.access(t, at, access{op: sched.Load})
	return old
}

// Store sets the value.
func (w *Word) Store(t *Thread, at *Site, v uint64) {
	if t.actor != nil {
		w.access(t, at, access{op: sched.Store, write: func(uint64) uint64 { return v }})
		return
	}
	w.bits.Store(v)
}

// CompareExchange sets the value to v if it is expected, and reports whether it was.
func (w *Word) CompareExchange(t *Thread, at *Site, expected, v uint64) bool {
	if t.actor != nil {
		_, wrote := w.access(t, at, access{
			op:      sched.CompareExchange,
			matches: func(old uint64) bool { return old == expected },
			write:   func(uint64) uint64 { return v },
		})
		return wrote
	}
	return w.bits.CompareAndSwap(expected, v)
}

func (w *Word) updateStep(t *Thread, at *Site, write func(uint64) uint64) uint64 {
	old, _ := w.access(t, at, access{op: sched.Update, write: write})
	return old
}

// Exchange sets the value, and returns the old one.
func (w *Word) Exchange(t *Thread, at *Site, v uint64) uint64 {
	if t.actor != nil {
		return w.updateStep(t, at, func(uint64) uint64 { return v })
	}
	return w.bits.Swap(v)
}

// Replace is Exchange, but need not acquire.
func (w *Word) Replace(t *Thread, at *Site, v uint64) uint64 {
	if t.actor != nil {
		old, _ := w.access(t, at, access{op: sched.Update, relaxed: true, write: func(uint64) uint64 { return v }})
		return old
	}
	return w.bits.Swap(v)
}

// Add adds v, and returns the old value.
func (w *Word) Add(t *Thread, at *Site, v uint64) uint64 {
	if t.actor != nil {
		return w.updateStep(t, at, func(old uint64) uint64 { return old + v })
	}
	return w.bits.Add(v) - v
}

// Sub subtracts v, and returns the old value.
func (w *Word) Sub(t *Thread, at *Site, v uint64) uint64 { return w.Add(t, at, -v) }

// And keeps the bits of v, and returns the old value.
func (w *Word) And(t *Thread, at *Site, v uint64) uint64 {
	if t.actor != nil {
		return w.updateStep(t, at, func(old uint64) uint64 { return old & v })
	}
	return w.bits.And(v)
}

// Or sets the bits of v, and returns the old value.
func (w *Word) Or(t *Thread, at *Site, v uint64) uint64 {
	if t.actor != nil {
		return w.updateStep(t, at, func(old uint64) uint64 { return old | v })
	}
	return w.bits.Or(v)
}

// Xor flips the bits of v, and returns the old value.
func (w *Word) Xor(t *Thread, at *Site, v uint64) uint64 {
	if t.actor != nil {
		return w.updateStep(t, at, func(old uint64) uint64 { return old ^ v })
	}
	for {
		if old := w.bits.Load(); w.bits.CompareAndSwap(old, old^v) {
			return old
		}
	}
}

// A Box is an atomic of any type. On OS threads it takes a lock, which also makes
// reading a counted reference and counting it one act.
type Box[T any] struct {
	guard  mutex
	value  T // the newest
	traits *Traits[T]
	location
	written []T // under the deterministic scheduler, by token
}

// Traits are what a Box needs to know about its values.
type Traits[T any] struct {
	Same   func(a, b T) bool
	Retain func(T)      // nil if T is not counted
	Alive  func(T) bool // likewise; whether none of the value's objects has been dropped
}

// NewBox returns an atomic that holds v.
func NewBox[T any](v T, traits *Traits[T]) *Box[T] {
	b := &Box[T]{value: v, traits: traits}
	describe(&b.guard.Header, header.Guard, nil)
	return b
}

// Contents returns the newest value, and is no step.
func (b *Box[T]) Contents() T { return b.value }

// access takes a step that may write v. The caller ends it.
func (b *Box[T]) access(a *actor, at *Site, how access, v T) (T, bool) {
	if b.written == nil {
		b.written = []T{b.value}
	}
	how.write = func(uint64) uint64 {
		b.written = append(b.written, v)
		return uint64(len(b.written) - 1)
	}
	old, wrote, newest := b.step(a, at, how)
	b.value = b.written[newest]
	return b.written[old], wrote
}

// Load returns the value, with a reference of its own.
func (b *Box[T]) Load(t *Thread, at *Site) (v T) {
	if a := t.actor; a != nil {
		how := access{op: sched.Load}
		if b.traits.Alive != nil {
			how.usable = func(token uint64) bool { return b.traits.Alive(b.written[token]) }
		}
		v, _ = b.access(a, at, how, v)
		defer a.end()
	} else {
		b.guard.lock(t)
		defer b.guard.unlock()
		v = b.value
	}
	if b.traits.Retain != nil {
		b.traits.Retain(v)
	}
	return v
}

// Store sets a value that holds no reference.
func (b *Box[T]) Store(t *Thread, at *Site, v T) { b.swap(t, at, access{op: sched.Store}, v) }

// Replace is Exchange, but acquires nothing.
func (b *Box[T]) Replace(t *Thread, at *Site, v T) T {
	return b.swap(t, at, access{op: sched.Update, relaxed: true}, v)
}

// Exchange sets the value, and returns the old one.
func (b *Box[T]) Exchange(t *Thread, at *Site, v T) T {
	return b.swap(t, at, access{op: sched.Update}, v)
}

func (b *Box[T]) swap(t *Thread, at *Site, how access, v T) (old T) {
	if a := t.actor; a != nil {
		old, _ = b.access(a, at, how, v)
		a.end()
		return old
	}
	b.guard.lock(t)
	old, b.value = b.value, v
	b.guard.unlock()
	return old
}

// CompareExchange sets the value to v if it is expected, and reports whether it was.
func (b *Box[T]) CompareExchange(t *Thread, at *Site, expected, v T) (wrote bool) {
	if a := t.actor; a != nil {
		matches := func(token uint64) bool { return b.traits.Same(b.written[token], expected) }
		_, wrote = b.access(a, at, access{op: sched.CompareExchange, matches: matches}, v)
		a.end()
		return wrote
	}
	b.guard.lock(t)
	if wrote = b.traits.Same(b.value, expected); wrote {
		b.value = v
	}
	b.guard.unlock()
	return wrote
}

// A Pointer is a Box of a reference without a count, which needs no lock.
type Pointer struct{ Box[unsafe.Pointer] }

var pointerTraits = Traits[unsafe.Pointer]{Same: func(a, b unsafe.Pointer) bool { return a == b }}

// NewPointer returns an atomic that holds v.
func NewPointer(v unsafe.Pointer) *Pointer {
	return &Pointer{Box[unsafe.Pointer]{value: v, traits: &pointerTraits}}
}

// Load returns the value.
func (p *Pointer) Load(t *Thread, at *Site) unsafe.Pointer {
	if t.actor != nil {
		return p.Box.Load(t, at)
	}
	return atomic.LoadPointer(&p.value)
}

// Store sets the value.
func (p *Pointer) Store(t *Thread, at *Site, v unsafe.Pointer) {
	if t.actor != nil {
		p.Box.Store(t, at, v)
		return
	}
	atomic.StorePointer(&p.value, v)
}

// Replace is Exchange, but need not acquire.
func (p *Pointer) Replace(t *Thread, at *Site, v unsafe.Pointer) unsafe.Pointer {
	if t.actor != nil {
		return p.Box.Replace(t, at, v)
	}
	return atomic.SwapPointer(&p.value, v)
}

// Exchange sets the value, and returns the old one.
func (p *Pointer) Exchange(t *Thread, at *Site, v unsafe.Pointer) unsafe.Pointer {
	if t.actor != nil {
		return p.Box.Exchange(t, at, v)
	}
	return atomic.SwapPointer(&p.value, v)
}

// CompareExchange sets the value to v if it is expected, and reports whether it was.
func (p *Pointer) CompareExchange(t *Thread, at *Site, expected, v unsafe.Pointer) bool {
	if t.actor != nil {
		return p.Box.CompareExchange(t, at, expected, v)
	}
	return atomic.CompareAndSwapPointer(&p.value, expected, v)
}
