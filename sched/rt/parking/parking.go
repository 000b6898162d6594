// Package parking is a futex made of Go's own primitives, for systems that have
// none. It builds everywhere, so that it is tested everywhere.
//
// This package is linked into built programs, and imports only Go's library.
package parking

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

var (
	mutex    sync.Mutex
	sleepers = map[*atomic.Uint32][]chan struct{}{} // oldest first
)

// Wait sleeps if word is expected, until Wake picks it or the limit has passed.
func Wait(word *atomic.Uint32, expected uint32, limit time.Duration) {
	mutex.Lock()
	if word.Load() != expected {
		mutex.Unlock()
		return
	}
	woken := make(chan struct{})
	sleepers[word] = append(sleepers[word], woken)
	mutex.Unlock()

	select {
	case <-woken:
	case <-time.After(limit):
		mutex.Lock()
		defer mutex.Unlock()
		keep(word, slices.DeleteFunc(sleepers[word], func(c chan struct{}) bool { return c == woken }))
	}
}

// Wake wakes the n oldest sleepers on word, or as many as there are.
func Wake(word *atomic.Uint32, n int) {
	mutex.Lock()
	defer mutex.Unlock()
	list := sleepers[word]
	n = min(n, len(list))
	for _, woken := range list[:n] {
		close(woken)
	}
	keep(word, list[n:])
}

func keep(word *atomic.Uint32, list []chan struct{}) {
	if sleepers[word] = list; len(list) == 0 {
		delete(sleepers, word)
	}
}
