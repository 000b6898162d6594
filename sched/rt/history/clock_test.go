package history

import "testing"

// BenchmarkClock times the two readings that any recording of a call needs.
func BenchmarkClock(b *testing.B) {
	c := newClock()
	for b.Loop() {
		c.before()
		c.after()
	}
}
