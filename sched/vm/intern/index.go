// Package intern keeps one copy of each of many values, in little room.
//
// An Index finds values that its owner stores. A Store holds long sequences of bytes as ropes,
// which share the pieces that they have in common. Any number of goroutines may use either,
// and to find what is there takes no lock.
package intern

import (
	"math/bits"
	"sync"
	"sync/atomic"
)

// An Index finds the number of a value by its hash. The zero value is empty.
type Index struct{ shards [32]shard }

// A shard is a table with open addressing. Each entry is half of a hash and then a number, or 0.
type shard struct {
	entries atomic.Pointer[[]atomic.Uint64]
	mu      sync.Mutex
	used    int
}

// Intern returns the number with this hash that matches. If there is none it calls add, which
// stores the value and must not use this Index. No number is 0, which add returns if it fails.
func (x *Index) Intern(hash uint64, matches func(uint32) bool, add func() uint32) uint32 {
	s, tag := &x.shards[hash%uint64(len(x.shards))], uint32(hash>>32)
	if number := s.find(tag, matches); number != 0 {
		return number
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	number := s.find(tag, matches)
	if number == 0 {
		if number = add(); number != 0 {
			s.used++
			place(s.room(), uint64(tag)<<32|uint64(number))
		}
	}
	return number
}

func home(tag uint32, size int) int {
	at, _ := bits.Mul64(uint64(tag)<<32, uint64(size))
	return int(at)
}

func (s *shard) find(tag uint32, matches func(uint32) bool) uint32 {
	table := s.entries.Load()
	if table == nil {
		return 0
	}
	for entries, i := *table, home(tag, len(*table)); ; i++ {
		if i == len(entries) {
			i = 0
		}
		if entry := entries[i].Load(); entry == 0 || uint32(entry>>32) == tag && matches(uint32(entry)) {
			return uint32(entry)
		}
	}
}

// largeShard is the size from which a table grows by a third, as room then matters more than time.
const largeShard = 1 << 12

// room returns the table, grown if it would be more than three quarters full.
func (s *shard) room() []atomic.Uint64 {
	var old []atomic.Uint64
	if table := s.entries.Load(); table != nil {
		if old = *table; 4*s.used <= 3*len(old) {
			return old
		}
	}
	size := max(8, 2*len(old))
	if len(old) >= largeShard {
		size = len(old) * 4 / 3
	}
	grown := make([]atomic.Uint64, size)
	clear(grown) // fresh pages that are read first would fault twice
	for i := range old {
		if entry := old[i].Load(); entry != 0 {
			place(grown, entry)
		}
	}
	s.entries.Store(&grown)
	return grown
}

func place(entries []atomic.Uint64, entry uint64) {
	i := home(uint32(entry>>32), len(entries))
	for entries[i].Load() != 0 {
		i = (i + 1) % len(entries)
	}
	entries[i].Store(entry)
}
