package ra

import "slices"

// Trim drops the writes that none of threads can read. It changes no age.
func (m *Memory) Trim(threads []Holder) {
	for x, writes := range m.writes {
		if len(writes) < 2 {
			continue
		}
		oldest := uint32(len(writes) - 1)
		for _, t := range threads {
			oldest = min(oldest, m.View(t).at(Location(x)))
		}
		if oldest > 0 {
			m.drop(Location(x), 0, oldest)
			m.writes[x][0].glued = false
		}
	}
}

// Keep drops all but the newest writes of each location, as if every thread had
// seen the oldest that is left. It changes no age.
func (m *Memory) Keep(count int) {
	for x, writes := range m.writes {
		if len(writes) > count {
			m.drop(Location(x), 0, uint32(len(writes)-count))
			m.writes[x][0].glued = false
		}
	}
}

// Merge folds each update that changes neither value nor view into the write
// before it. No thread can tell the two apart, and without this a loop that
// spins on an exchange would never repeat a state. Ages then differ from those
// in a schedule; see ScheduleAge.
func (m *Memory) Merge() {
	for x := range m.writes {
		for i := len(m.writes[x]) - 1; i > 0; i-- {
			older, newer := &m.writes[x][i-1], &m.writes[x][i]
			if newer.glued && newer.value == older.value && slices.Equal(newer.view.Trimmed(), older.view.Trimmed()) {
				newer.glued = older.glued
				newer.merged += older.merged + 1
				m.drop(Location(x), uint32(i-1), uint32(i))
			}
		}
	}
}

// drop removes writes from to to-1 of x. Views of them move to the next write.
func (m *Memory) drop(x Location, from, to uint32) {
	writes := m.writes[x]
	for i := from; int(i+to-from) < len(writes); i++ {
		// Swapping leaves the dropped writes' storage past the end, for insert.
		writes[i], writes[i+to-from] = writes[i+to-from], writes[i]
	}
	m.writes[x] = writes[:len(writes)-int(to-from)]
	m.renumber(x, func(i uint32) uint32 { return min(i, max(i, to)-(to-from)) })
}

// ScheduleAge returns the age that a write of x would have without Merge.
func (m *Memory) ScheduleAge(x Location, age int) int {
	total := age
	for _, w := range m.writes[x][len(m.writes[x])-age:] {
		total += int(w.merged)
	}
	return total
}

// Len returns the number of writes of x; 0 if it was never created.
func (m *Memory) Len(x Location) int {
	if int(x) < len(m.writes) {
		return len(m.writes[x])
	}
	return 0
}

// SetValue replaces the token of a write, for a caller whose values have moved.
func (m *Memory) SetValue(x Location, age int, value uint64) {
	m.writes[x][len(m.writes[x])-1-age].value = value
}

// AppendWrites appends the writes of locations, which it renumbers by their
// order, as words. Tokens must fit in 32 bits. With counts, ScheduleAge survives
// the round trip, but memories that Merge made equal no longer are.
func (m *Memory) AppendWrites(words []uint32, locations []Location, counts bool) []uint32 {
	words = append(words, uint32(len(locations)))
	for _, x := range locations {
		words = append(words, uint32(m.Len(x)))
		for i := range m.Len(x) {
			w := &m.writes[x][i]
			var marks uint32
			if counts {
				marks = w.merged << 1
			}
			if w.glued {
				marks |= 1
			}
			words = m.appendView(append(words, uint32(w.value), marks), w.view, locations)
		}
	}
	return words
}

// AppendView appends h's view in the numbering that AppendWrites gives.
func (m *Memory) AppendView(words []uint32, h Holder, locations []Location) []uint32 {
	return m.appendView(words, m.View(h), locations)
}

func (m *Memory) appendView(words []uint32, view View, locations []Location) []uint32 {
	m.spare = m.spare[:0]
	if len(view) > 0 {
		for _, x := range locations {
			m.spare = append(m.spare, view.at(x))
		}
	}
	trimmed := m.spare.Trimmed()
	return append(append(words, uint32(len(trimmed))), trimmed...)
}

// Decode replaces m with one AppendWrites followed by an AppendView for each
// holder from 0 on.
func (m *Memory) Decode(words []uint32) {
	next := func(n uint32) []uint32 {
		taken := words[:n]
		words = words[n:]
		return taken
	}
	m.writes = extend(m.writes[:0], int(next(1)[0]))
	for x := range m.writes {
		for i := range int(next(1)[0]) {
			head := next(3)
			w := m.insert(Location(x), i)
			w.value, w.glued, w.merged = uint64(head[0]), head[1]&1 != 0, head[1]>>1
			w.view = append(w.view, next(head[2])...)
		}
	}
	m.views = m.views[:0]
	for len(words) > 0 {
		view := m.view(Holder(len(m.views)))
		*view = append(*view, next(next(1)[0])...)
	}
}

// Releases reports whether reading the newest write of x can teach a thread anything.
func (m *Memory) Releases(x Location) bool {
	return len(m.writes[x][len(m.writes[x])-1].view.Trimmed()) > 0
}
