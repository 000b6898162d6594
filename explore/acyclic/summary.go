package acyclic

import (
	"cmp"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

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

// futures interns summaries, of which there are mostly far fewer than states.
type futures struct {
	pasts
	lists           [][]entry
	numbers         table // by the hash of a list
	storage         []entry
	merged, renamed []entry // scratch
	work            int
}

func newFutures() *futures { return &futures{pasts: newPasts(), lists: [][]entry{nil}} }

// bytesOf returns the memory of some values without pointers or padding.
func bytesOf[T entry | pastUse](values []T) string {
	return unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// number returns the summary of some entries.
func (f *futures) number(entries []entry) summary {
	const block = 1 << 14
	if len(entries) == 0 {
		return 0
	}
	hash := xxh3.HashString128(bytesOf(entries))
	known := f.numbers.claim(steps.Fingerprint{hash.Lo, hash.Hi})
	if *known == absent {
		if cap(f.storage)-len(f.storage) < len(entries) {
			f.storage = make([]entry, 0, max(block, len(entries)))
		}
		f.storage = append(f.storage, entries...)
		*known, f.lists = mark(len(f.lists)), append(f.lists, f.storage[len(f.storage)-len(entries):])
	}
	return summary(*known)
}

func byKey(a, b entry) int { return cmp.Compare(a.key, b.key) }

// entriesOf returns the entries of one step or attempt.
func (f *futures) entriesOf(e *effect) (entries []entry) {
	alone := f.intern(past{threads: 1 << e.thread})
	for _, u := range e.uses {
		for left := u.as & (looks | changes); left != 0; left &= left - 1 {
			entries = append(entries, entry{keyOf(u.slot, bits.TrailingZeros16(uint16(left)), e.thread), alone})
		}
	}
	return entries
}

// merge adds entries to a list, in its storage. Of those with one key it keeps what their pasts share.
func (f *futures) merge(list, more []entry) []entry {
	if len(more) == 0 {
		return list
	}
	merged, rest := f.merged[:0], list
	for _, e := range more {
		for ; len(rest) > 0 && rest[0].key <= e.key; rest = rest[1:] {
			merged = append(merged, rest[0])
		}
		if last := len(merged) - 1; last < 0 || merged[last].key != e.key {
			merged = append(merged, e)
		} else if merged[last].past != e.past {
			merged[last].past = f.common(merged[last].past, e.past)
		}
	}
	f.merged = append(merged, rest...)
	f.work += 4 * len(f.merged)
	return append(list[:0], f.merged...)
}

// prefix adds to a list the entries of a step and then the runs of a summary, and tells of the step's races. What the
// step creates did not exist before it: uses of a new object go, and those of a new thread become its parent's.
func (f *futures) prefix(list []entry, e *effect, after summary, tell func(race)) []entry {
	entries, uses := f.renamed[:0], e.uses
	for _, later := range f.lists[after] {
		slot, thread := later.key.slot(), later.key.thread()
		if e.creates != nil && slices.Contains(e.creates, slot) {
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
			tell(race{f.threadsOf(later.past), thread})
		}
	}
	if e.spawns != 0 {
		slices.SortFunc(entries, byKey)
	}
	f.renamed, f.work = entries, f.work+4*len(entries)
	return f.merge(f.merge(list, e.own), entries)
}

// unblocking tells of the entries that could let a blocked attempt go on, in the runs of a summary after a step.
func (f *futures) unblocking(attempt, e *effect, after summary, tell func(race)) {
	list := f.lists[after]
	for _, u := range attempt.uses {
		first, _ := slices.BinarySearchFunc(list, entry{key: keyOf(u.slot, 0, 0)}, byKey)
		for _, later := range list[first:] {
			if later.key.slot() != u.slot {
				break
			} else if u.stops&later.key.mode() != 0 {
				tell(race{f.threadsOf(f.extend(later.past, e)), later.key.thread()})
			}
		}
	}
}
