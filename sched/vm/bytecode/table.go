package bytecode

import (
	"sync"
	"sync/atomic"

	"pepcheck/sched/vm/mem"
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

// textTable interns the texts that are constants or part of a saved state.
type textTable struct {
	mu      sync.Mutex
	indices map[string]uint32
	Texts   Table[string]
}

func (t *textTable) Intern(text []byte) word {
	if len(text) == 0 {
		return 0
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	i, ok := t.indices[string(text)]
	if !ok {
		if t.indices == nil {
			t.indices = map[string]uint32{}
		}
		own := string(text)
		i = t.Texts.Add(own)
		t.indices[own] = i
	}
	return mem.TagText | word(i)
}
