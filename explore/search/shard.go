package search

// A Shard is one of Count processes that divide a search, counted from 0. The zero
// value stands for a search that is not divided.
type Shard struct{ Index, Count int }

// Owns reports whether a piece of work, counted from 0, falls to s.
func (s Shard) Owns(piece int) bool { return piece%max(1, s.Count) == s.Index }
