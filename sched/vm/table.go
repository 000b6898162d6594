package vm

import (
	"sync"
	"sync/atomic"
)

// A table only grows, and can be read while it does. Its writers hold a lock.
type table[T any] struct {
	items  atomic.Pointer[[]T]
	filled atomic.Int32
}

func (t *table[T]) at(i uint32) T { return (*t.items.Load())[i] }

func (t *table[T]) add(item T) uint32 {
	items, size := t.items.Load(), int(t.filled.Load())
	if items == nil || size == len(*items) {
		grown := make([]T, max(2, 2*size))
		if items != nil {
			copy(grown, *items)
		}
		items = &grown
		t.items.Store(items)
	}
	(*items)[size] = item
	t.filled.Add(1)
	return uint32(size)
}

// textTable interns the texts that are constants or part of a saved state.
type textTable struct {
	mu      sync.Mutex
	indices map[string]uint32
	texts   table[string]
}

func (t *textTable) intern(text []byte) word {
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
		i = t.texts.add(own)
		t.indices[own] = i
	}
	return tagText | word(i)
}
