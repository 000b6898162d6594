package rt

import (
	"math"
	"reflect"
	"slices"
	"unsafe"

	"pepcheck/sched/prim"
)

// Identity is the first field of a struct that is compared only by address. It takes
// no room, and spares Go the compiling of a function that compares the fields.
type Identity [0]func()

// Bit returns 1 for true and 0 for false.
func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Keep returns x if ok, and otherwise null.
func Keep[T any](x T, ok bool) (kept T) {
	if ok {
		return x
	}
	return kept
}

// Swap stores v, and returns what was there.
func Swap[T any](place *T, v T) (old T) {
	old, *place = *place, v
	return old
}

// TextOfBytes returns a run of bytes as a text.
func TextOfBytes(items []byte, start, end uint64) []byte { return prim.TextOfBytes(items[start:end]) }

// Copy copies a run of elements. The runs may overlap.
func Copy[T any](to []T, at uint64, from []T, start, count uint64) {
	copy(to[at:], from[start:start+count])
}

// IdentityHash hashes a reference. Addresses differ from run to run, so under
// the deterministic scheduler all references hash alike, as in the checker.
func (t *Thread) IdentityHash(reference any) uint64 {
	if t.actor != nil || reference == nil {
		return 0
	}
	// Pointer makes its object escape to the heap, where nothing moves.
	return uint64(reflect.ValueOf(reference).Pointer())
}

// addressSpace is less than the largest allocation that Go attempts.
const addressSpace = min(1<<40, math.MaxInt)

// Resize cuts items or adds zeros to them. Spare room is always zero.
func Resize[T any](at *Site, items []T, size uint64) []T {
	if size <= uint64(len(items)) {
		clear(items[size:])
	} else if size > uint64(cap(items)) {
		checkSize(at, size, uint64(unsafe.Sizeof(items[0])))
		items = slices.Grow(items, int(size)-len(items))
	}
	return items[:size]
}

// checkSize panics where Go would end the process with a stack trace.
func checkSize(at *Site, count, size uint64) {
	const surelyFits = 1 << 28
	if size = max(size, 1); count > surelyFits/size && count > memorySize()/size {
		panic(Panic{at, prim.OutOfMemory})
	}
}

// copies maps the objects of a running deep copy to their copies. Most copies
// are of a few objects, for which a list is faster than a map.
type copies struct {
	depth int
	few   []copied
	more  map[any]any
}

type copied struct{ original, made any }

const fewCopies = 16

// CopyBegin starts a deep copy, or joins the running one.
func (t *Thread) CopyBegin() { t.copies.depth++ }

// CopyEnd undoes CopyBegin. The outermost forgets what was recorded.
//
//go:noinline
func (t *Thread) CopyEnd() {
	c := &t.copies
	if c.depth--; c.depth == 0 {
		clear(c.few)
		c.few, c.more = c.few[:0], nil
	}
}

// CopyFind returns the recorded copy of original, or nil.
//
//go:noinline
func (t *Thread) CopyFind(original any) any {
	if made, ok := t.copies.more[original]; ok {
		return made
	}
	for _, entry := range slices.Backward(t.copies.few) {
		if entry.original == original {
			return entry.made
		}
	}
	return nil
}

// CopyRecord records made as the copy of original, if a copy is running.
//
//go:noinline
func (t *Thread) CopyRecord(original, made any) {
	switch c := &t.copies; {
	case c.depth == 0:
	case len(c.few) < fewCopies:
		c.few = append(c.few, copied{original, made})
	case c.more == nil:
		c.more = map[any]any{original: made}
	default:
		c.more[original] = made
	}
}
