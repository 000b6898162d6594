package opaque

import (
	"strings"

	"pepcheck/internal/ir"
)

// An atomic that is only drawn from, by fetch_add of a small positive number, never gives the same value
// twice. Each name that a run draws is a value of its own in the table, so it draws fewer than
// mostValues, and the atomic does not wrap.
const largestStride = 1 << 10

// Namer returns the word for a new atomic of a Named source. Serial tells it from the run's others.
func (t *Table) Namer(s *Source, kind ir.Kind, start, serial word) (word, bool) {
	first := t.as(kind, start)
	all := interval{first.lo, plus(first.hi, number(largestStride*mostValues))}
	if !all.fits(kind) {
		t.RefuteSource(s)
		return 0, false
	}
	return t.intern(value{source: s, interval: all, owner: serial}), true
}

// Draw returns the name that a fetch_add gives. Serial tells it from the run's others.
func (t *Table) Draw(atomic, stride, serial word) (word, bool) {
	if stride-1 >= largestStride || t.valueCount() >= mostValues {
		return t.refuted(atomic)
	}
	v := *t.at(atomic)
	v.role, v.serial = name, serial
	return t.intern(v), true
}

func (t *Table) valueCount() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.values)
}

// A body is a thread's start, and a hash of its first data.
type body struct {
	spawn    *Source
	likeness word
}

// Seeds reports whether the threads of a Spawn get serials of their own, with which they can draw
// names. That tells twins apart, so it starts only once one has tried to draw.
func (t *Table) Seeds(spawn *Source, likeness word) bool {
	if spawn.Level == Named {
		t.mu.Lock()
		defer t.mu.Unlock()
		spawn.Pays.Store(spawn.Pays.Load() || t.bodies[body{spawn, likeness}])
		t.bodies[body{spawn, likeness}] = true
	}
	return spawn.Level == Named
}

// SortedBy returns the name of the type of key, given that of one of the library's sorted maps or sets, or of a method.
func SortedBy(name string) (key string, sorted bool) {
	container, rest, _ := strings.Cut(name, "<")
	if end := strings.IndexAny(rest, ",>"); end >= 0 && (container == "Map" || container == "Set") {
		return rest[:end], true
	}
	return "", false
}
