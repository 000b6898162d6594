//go:build linux && (amd64 || arm64)

package ebpf

import (
	"slices"

	"pepcheck/reports/result"
)

// deadlocksAmong returns the cycles in which each waits for the next.
//
// The process runs on while we read it, so the edges are from different moments.
// But holders are read after every wait was first seen, and a cycle counts only
// if each of its waits lasts beyond that. Then nobody in it ran in between, and
// none of them can have let go of what it was seen to hold.
func deadlocksAmong(waits []*wait) (deadlocks []result.Deadlock) {
	waitOf, next := map[party]*wait{}, map[*wait]*wait{}
	for _, w := range waits {
		waitOf[w.self] = w
	}
	for _, w := range waits {
		if !w.timed {
			next[w] = waitOf[w.holder()]
		}
	}
	visited := map[*wait]bool{}
	for _, w := range waits {
		var path []*wait
		for ; w != nil && !visited[w]; w = next[w] {
			visited[w], path = true, append(path, w)
		}
		start := slices.Index(path, w)
		if start < 0 || slices.ContainsFunc(path[start:], func(w *wait) bool { return !w.lasts() }) {
			continue
		}
		var d result.Deadlock
		for _, w := range path[start:] {
			d.Locks, d.Waits = append(d.Locks, w.Lock), append(d.Waits, w.Blocked)
		}
		deadlocks = append(deadlocks, d)
	}
	return deadlocks
}
