package safety

import (
	"cmp"

	"pepcheck/compiler/types"
	"pepcheck/internal/source"
)

// A region is a node of a union-find forest. The other fields count at its root.
type region struct {
	parent *region

	lock    *lock // the lock whose value this is part of, if any
	age     age   // of the oldest variable that has referred to it
	holders int   // how many named variables in scope refer to it
	given   bool  // the caller can reach it through a parameter
	escaped bool  // code that we cannot follow may reach it
	reason  *step // the first store that joined two parameters in it
}

// An age is the number of lock bodies that the walk had entered at some moment.
type age int

const (
	beforeAll age = 0
	unnamed   age = 1<<31 - 1 // no variable has referred to the region
)

// A lock is one lock body. Regions younger than it may join its value.
type lock struct {
	name string
	at   source.Span
	age  age
}

// A step is one link in the explanation of why a function keeps an argument.
type step struct {
	in   *types.Func
	at   source.Span
	next *step // inside the function called there, if any
}

func newRegion() *region { return &region{age: unnamed} }

// unknownRegion is that of a value which anything might refer to.
func unknownRegion() *region { return &region{age: beforeAll, escaped: true} }

func (r *region) root() *region {
	for r.parent != nil {
		if r.parent.parent != nil {
			r.parent = r.parent.parent
		}
		r = r.parent
	}
	return r
}

// clashes reports whether uniting two distinct roots would breach a lock.
func clashes(a, b *region) bool {
	return a.lock != nil && (b.lock != nil || b.age < a.lock.age) || b.lock != nil && a.age < b.lock.age
}

func unite(a, b *region) {
	if a, b = a.root(), b.root(); a == b {
		return
	}
	b.parent = a
	a.lock = cmp.Or(a.lock, b.lock)
	a.reason = cmp.Or(a.reason, b.reason)
	a.age = min(a.age, b.age)
	a.holders += b.holders
	a.given = a.given || b.given
	a.escaped = a.escaped || b.escaped
}

// A value is the regions of an expression: none if it is thread-safe, one for
// each element of a tuple whose elements are known apart, and otherwise one.
type value struct {
	region *region
	parts  []value
	loans  *loan
}

func (v value) isSafe() bool { return v.region == nil && v.parts == nil }

// part returns the value of an element or field.
func (v value) part(i int) value {
	if v.parts != nil {
		return v.parts[i]
	}
	return v
}

// each visits the root of each of the value's regions.
func (v value) each(visit func(*region)) {
	if v.region != nil {
		visit(v.region.root())
	}
	for _, part := range v.parts {
		part.each(visit)
	}
}

// find returns the first root that fits, or nil.
func (v value) find(fits func(*region) bool) (found *region) {
	v.each(func(r *region) {
		if found == nil && fits(r) {
			found = r
		}
	})
	return found
}

func isLocked(r *region) bool { return r.lock != nil }

// outlivesCall reports whether the caller or unknown code can reach a root. A
// lock does not count: what is returned joined it, if at all, on another path.
func outlivesCall(r *region) bool { return r.given || r.escaped }

// isForeign reports whether something outside the function can reach a root.
func isForeign(r *region) bool { return outlivesCall(r) || isLocked(r) }

// link unites a value with the place where it is stored, and returns what both
// now are. Where that would breach a lock it blames the expression x instead.
// The step via, if any, is the store inside a callee that calls for the link.
func (w *walker) link(place, v value, x types.Expr, via *step) value {
	switch {
	case place.isSafe():
		return v
	case place.parts != nil && len(place.parts) == len(v.parts):
		parts := make([]value, len(v.parts))
		for i := range parts {
			parts[i] = w.link(place.parts[i], v.parts[i], x, via)
		}
		return value{parts: parts}
	}
	place, v = w.callIn(place, x), w.callIn(v, x)
	var into *region
	join := func(r *region) {
		if into == nil {
			into = r
		}
		if into = into.root(); into == r {
			return
		}
		if clashes(into, r) {
			w.reportCrossing(into, r, x, via)
			return
		}
		if into.given && r.given && into.reason == nil && r.reason == nil {
			into.reason = &step{w.fn.Func, x.Pos(), via}
		}
		unite(into, r)
	}
	place.each(join)
	v.each(join)
	return value{region: into}
}
