package bytecode

import (
	"sync/atomic"
)

// A Table only grows, and can be read while it does. Its writers hold a lock.
type Table[T any] struct {
	items  atomic.Pointer[[]T]
	Filled atomic.Int32
}

func (t *Table[T]) At(i uint32) T { return (*t.items.Load())[i] }

func (t *Table[T]) Add(item T) uint32 {
	items, size := t.items.Load(), int(t.Filled.Load())
	if items == nil || size == len(*items) {
		grown := make([]T, max(2, 2*size))
		if items != nil {
			copy(grown, *items)
		}
		items = &grown
		t.items.Store(items)
	}
	(*items)[size] = item
	t.Filled.Add(1)
	return uint32(size)
}
