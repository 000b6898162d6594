package acyclic

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"unsafe"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
)

// A summary numbers a list of entries; 0 is the empty one.
type summary int32

// An entry says that a thread may come to use an object in one mode. Entries are in order of key.
type entry struct {
	key  entryKey
	past pastID
}

// An entryKey is a slot, then the index of a mode, then that of a thread.
type entryKey uint32

const (
	threadBits = 6
	modeBits   = 4
	mostSlots  = 1 << (32 - threadBits - modeBits)
)

func keyOf(slot parts.Slot, mode, thread int) entryKey {
	return entryKey((int(slot)<<modeBits|mode)<<threadBits | thread)
}

func (k entryKey) slot() parts.Slot { return parts.Slot(k >> (threadBits + modeBits)) }
func (k entryKey) mode() modes      { return 1 << (k >> threadBits % (1 << modeBits)) }
func (k entryKey) thread() int      { return int(k % (1 << threadBits)) }

// A race is an entry that some move does not let pass.
type race struct {
	past   steps.ThreadSet
	thread int
}

// A prefixed is a summary with a step put before it.
type prefixed struct {
	summary summary
	races   []race
}

// futures interns summaries. States have few distinct ones between them, so it remembers its results.
type futures struct {
	pasts
	lists    [][]entry
	numbers  map[string]summary
	prefixes map[[2]uint32]prefixed
	unions   map[[2]summary]summary
	scratch  []entry
	work     int
}

func newFutures() *futures {
	return &futures{
		pasts: newPasts(), lists: [][]entry{nil}, numbers: map[string]summary{"": 0},
		prefixes: map[[2]uint32]prefixed{}, unions: map[[2]summary]summary{},
	}
}

// bytesOf returns the memory of some values without pointers or padding, for use as a key.
func bytesOf[T any](values []T) string {
	return unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// number returns the summary of entries that are in order. Of those with one key it keeps what their pasts share.
func (f *futures) number(entries []entry) summary {
	kept := entries[:0]
	for _, e := range entries {
		if last := len(kept) - 1; last >= 0 && kept[last].key == e.key {
			kept[last].past = f.common(kept[last].past, e.past)
		} else {
			kept = append(kept, e)
		}
	}
	f.scratch, f.work = kept, f.work+200+12*len(entries)
	id, known := f.numbers[bytesOf(kept)]
	if !known {
		id, f.lists = summary(len(f.lists)), append(f.lists, slices.Clone(kept))
		f.numbers[bytesOf(f.lists[id])] = id
	}
	return id
}

func byKey(a, b entry) int { return cmp.Compare(a.key, b.key) }

// only returns the summary of one step or attempt.
func (f *futures) only(e *effect) summary {
	entries, alone := f.scratch[:0], f.intern(past{threads: 1 << e.thread})
	for _, u := range e.uses {
		for left := u.as & (looks | changes); left != 0; left &= left - 1 {
			entries = append(entries, entry{keyOf(u.slot, bits.TrailingZeros16(uint16(left)), e.thread), alone})
		}
	}
	return f.number(entries)
}

// union returns the summary of the runs of two summaries.
func (f *futures) union(a, b summary) summary {
	if a, b = min(a, b), max(a, b); a == b || a == 0 {
		return b
	}
	both, known := f.unions[[2]summary{a, b}]
	if !known {
		entries, x, y := f.scratch[:0], f.lists[a], f.lists[b]
		for len(x) > 0 && len(y) > 0 {
			if x[0].key > y[0].key {
				x, y = y, x
			}
			entries, x = append(entries, x[0]), x[1:]
		}
		both = f.number(append(append(entries, x...), y...))
		f.unions[[2]summary{a, b}] = both
	}
	return both
}

// prefix returns the summary of a step and then the runs of a summary. What the step creates
// did not exist before it: uses of a new object go, and those of a new thread become its parent's.
func (f *futures) prefix(e *effect, after summary) prefixed {
	result, known := f.prefixes[[2]uint32{e.id, uint32(after)}]
	if known {
		return result
	}
	entries, uses := f.scratch[:0], e.uses
	for _, later := range f.lists[after] {
		slot, thread := later.key.slot(), later.key.thread()
		if slices.Contains(e.creates, slot) {
			continue
		}
		if later.past = f.extend(later.past, e); e.spawns&(1<<thread) != 0 {
			later.key += entryKey(e.thread) - entryKey(thread)
		}
		entries = append(entries, later)
		for len(uses) > 0 && uses[0].slot < slot {
			uses = uses[1:]
		}
		if len(uses) > 0 && uses[0].slot == slot && uses[0].stops&later.key.mode() != 0 {
			if r := (race{f.threadsOf(later.past), thread}); r.past&(1<<e.thread) == 0 && !slices.Contains(result.races, r) {
				result.races = append(result.races, r)
			}
		}
	}
	if e.spawns != 0 {
		slices.SortFunc(entries, byKey)
	}
	rest := f.number(entries)
	result.summary = f.union(rest, f.only(e))
	f.prefixes[[2]uint32{e.id, uint32(after)}] = result
	return result
}

// unblocking visits the entries of a summary that could let a blocked attempt go on.
func (f *futures) unblocking(attempt *effect, future summary) iter.Seq[race] {
	return func(visit func(race) bool) {
		for _, u := range attempt.uses {
			list := f.lists[future]
			first, _ := slices.BinarySearchFunc(list, entry{key: keyOf(u.slot, 0, 0)}, byKey)
			for _, later := range list[first:] {
				if later.key.slot() != u.slot {
					break
				} else if u.stops&later.key.mode() != 0 && !visit(race{f.threadsOf(later.past), later.key.thread()}) {
					return
				}
			}
		}
	}
}
