// Package ra is the operational model of release/acquire atomics (Kang et al.
// 2017, without promises; Lahav, Giannarakis and Vafeiadis 2016).
//
// Each location keeps its writes in modification order. A view maps locations
// to the oldest write that its holder may still read or write after. Threads
// hold views, and so do locks and the other objects that pass them on.
//
// Values are opaque tokens: a caller with wider values keeps them in a table of
// its own. Writes are picked by their age, the number of newer writes, which is
// the choice that a schedule records.
//
// This package is linked into built programs, and imports only Go's library.
package ra

import "slices"

// Location identifies an atomic. The caller numbers them densely from 0.
type Location int32

// Holder identifies a thread or an object with a view. The caller numbers them
// densely from 0; a new one has seen only the initial writes.
type Holder int32

// A View holds an index into each location's writes; missing entries are 0.
type View []uint32

type write struct {
	value  uint64
	view   View   // what reading it acquires; its own location's entry is 0
	glued  bool   // an update: nothing may come between it and the write before
	merged uint32 // how many older writes Merge has folded into it
}

// Memory is the writes and views of one run. Its zero value is empty.
type Memory struct {
	writes [][]write
	views  []View
	spare  View // scratch
}

// Create starts location x afresh with an initial value.
func (m *Memory) Create(x Location, value uint64) {
	m.writes = extend(m.writes, int(x)+1)
	if len(m.writes[x]) > 1 {
		m.renumber(x, func(uint32) uint32 { return 0 })
	}
	m.writes[x] = m.writes[x][:0]
	m.insert(x, 0).value = value
}

// Visible returns how many writes of x thread t may read: ages 0 to Visible-1.
func (m *Memory) Visible(t Holder, x Location) int {
	return len(m.writes[x]) - int(m.View(t).at(x))
}

// Value returns the value of the write of x with this age.
func (m *Memory) Value(x Location, age int) uint64 {
	return m.writes[x][len(m.writes[x])-1-age].value
}

// Open reports whether a write may go directly after the one with this age.
func (m *Memory) Open(x Location, age int) bool {
	return age == 0 || !m.writes[x][len(m.writes[x])-age].glued
}

// Read has t read the write of x with this age.
func (m *Memory) Read(t Holder, x Location, age int, acquire bool) {
	i := len(m.writes[x]) - 1 - age
	view := m.view(t)
	if acquire {
		view.join(m.writes[x][i].view)
	}
	view.raise(x, uint32(i))
}

// Write has t release value directly after the Open write of x with this age.
// An update, which the caller has Read first, stays next to that write and
// passes its view on.
func (m *Memory) Write(t Holder, x Location, age int, value uint64, update bool) {
	at := uint32(len(m.writes[x]) - age)
	if age > 0 {
		m.renumber(x, func(i uint32) uint32 {
			if i >= at {
				i++
			}
			return i
		})
	}
	w := m.insert(x, int(at))
	w.value, w.glued = value, update
	w.view.join(m.View(t))
	if update {
		w.view.join(m.writes[x][at-1].view)
	}
	if int(x) < len(w.view) {
		w.view[x] = 0
	}
	m.view(t).raise(x, at)
}

// Pass lets to see all that from has seen.
func (m *Memory) Pass(from, to Holder) {
	if seen := m.View(from); len(seen) > 0 {
		m.view(to).join(seen)
	}
}

// Forget empties h's view, so that its number can be used again.
func (m *Memory) Forget(h Holder) {
	if int(h) < len(m.views) {
		m.views[h] = m.views[h][:0]
	}
}

// View returns h's view, which is valid until m changes.
func (m *Memory) View(h Holder) View {
	if int(h) < len(m.views) {
		return m.views[h]
	}
	return nil
}

func (m *Memory) view(h Holder) *View {
	m.views = extend(m.views, int(h)+1)
	return &m.views[h]
}

// insert makes room for an empty write, reusing the storage of a dropped one.
func (m *Memory) insert(x Location, at int) *write {
	writes := slices.Grow(m.writes[x], 1)
	last := len(writes)
	writes = writes[:last+1]
	storage := writes[last].view[:0]
	copy(writes[at+1:], writes[at:last])
	writes[at] = write{view: storage}
	m.writes[x] = writes
	return &writes[at]
}

// renumber maps every view's entry for x. The mapping must keep 0.
func (m *Memory) renumber(x Location, to func(uint32) uint32) {
	for _, view := range m.views {
		if int(x) < len(view) {
			view[x] = to(view[x])
		}
	}
	for _, writes := range m.writes {
		for i := range writes {
			if view := writes[i].view; int(x) < len(view) {
				view[x] = to(view[x])
			}
		}
	}
}

// extend lengthens lists to n with empty lists that keep any earlier storage.
func extend[List ~[]E, E write | uint32](lists []List, n int) []List {
	for len(lists) < n {
		lists = slices.Grow(lists, 1)[:len(lists)+1]
		lists[len(lists)-1] = lists[len(lists)-1][:0]
	}
	return lists
}

func (v View) at(x Location) uint32 {
	if int(x) < len(v) {
		return v[x]
	}
	return 0
}

func (v *View) raise(x Location, i uint32) {
	if i > v.at(x) {
		for len(*v) <= int(x) {
			*v = append(*v, 0)
		}
		(*v)[x] = i
	}
}

func (v *View) join(other View) {
	for x, i := range other {
		v.raise(Location(x), i)
	}
}

// Trimmed returns v without its trailing zeros, so equal views are equal slices.
func (v View) Trimmed() View {
	for len(v) > 0 && v[len(v)-1] == 0 {
		v = v[:len(v)-1]
	}
	return v
}

// Locations returns one more than the greatest location that has been created.
func (m *Memory) Locations() int { return len(m.writes) }

// Mark starts x as a location that no program reads, and whose value is t. It
// stands for this moment of t, and views carry it to all that the moment happens before.
func (m *Memory) Mark(t Holder, x Location) {
	m.Create(x, uint64(t))
	m.insert(x, 1).value = uint64(t)
	m.view(t).raise(x, 1)
}

// Seen returns a bit for each of at most 64 marks, set if it has reached t.
func (m *Memory) Seen(t Holder, marks []Location) (bits uint64) {
	for i, x := range marks {
		if m.Visible(t, x) == 1 {
			bits |= 1 << i
		}
	}
	return bits
}
