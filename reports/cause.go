package reports

import (
	"slices"

	"pepcheck/reports/result"
	"pepcheck/sched"
)

const (
	maxCause      = 64 // more items than a screen has rows
	maxCauseWaits = 6  // blocked threads that the cause is traced from
	maxCauseCycle = 12 // likewise, steps of a cycle
)

// cause returns the items of a run that tell most about its end, the most telling
// first, so that a view can show as many as fit. An item is the index of a step, or
// len(f.Steps) plus that of a wait in the order of byRelevance.
//
// It is a backward slice, breadth first. It starts from the failure, the blocked calls
// and the steps that took their locks, the cycle, and the steps that decide the bug or that it needs. A
// step leads to the last by which another thread could have affected it, and to its own
// thread's previous one. Steps that rows hides, in the middle of a loop, are passed over.
func cause(f *result.Finding, rows []row) []int {
	const none = -1
	type origin struct{ other, own int }
	type hold struct{ thread, lock string }
	origins := map[int]origin{}
	latest := map[string]int{}    // by thread: its last step, or that which spawned it
	changes := map[string][]int{} // by object: its last change, and the last before that by another thread
	originOf := func(thread, op, object string) origin {
		o := origin{none, none}
		if i, known := latest[thread]; known {
			o.own = i
		}
		if i, known := latest[object]; known && op == "join" {
			o.other = i
		} else if k := slices.IndexFunc(changes[object], func(i int) bool { return f.Steps[i].Thread != thread }); k >= 0 {
			o.other = changes[object][k]
		}
		return o
	}
	for _, r := range rows {
		if r.hidden > 0 {
			continue
		}
		i, s := r.first, &f.Steps[r.first]
		o := originOf(s.Thread, s.Op, s.Object)
		if origins[i], latest[s.Thread] = o, i; s.Op == "spawn" {
			latest[s.Object] = i
		} else if s.Object != "" && s.Op != "load" && s.Op != "join" {
			changes[s.Object] = slices.DeleteFunc([]int{i, o.other}, func(i int) bool { return i == none })
		}
	}
	taken := map[hold]int{}
	for i := range f.Steps {
		if s := &f.Steps[i]; s.Takes {
			taken[hold{s.Thread, lockOf(s)}] = i
		}
	}

	items := []int{}
	add := func(item int) {
		if item != none && len(items) < maxCause && !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	addCycle := func() {
		for i, left := len(f.Steps)-f.Cycle, maxCauseCycle; i < len(f.Steps) && left > 0; i++ {
			if _, listed := origins[i]; listed {
				add(i)
				left--
			}
		}
	}
	if f.Kind == sched.Livelock || len(f.Waits) == 0 { // otherwise the cycle is only the rest of the program, running on
		addCycle()
	}
	if len(f.Waits) == 0 {
		add(len(f.Steps) - 1)
	}
	waits := byRelevance(f.Waits)
	if end := slices.IndexFunc(waits, func(w result.Wait) bool { return !w.InCycle }); end > 0 {
		waits = waits[:end] // the others are only held up
	}
	for k, w := range waits[:min(len(waits), maxCauseWaits)] {
		add(len(f.Steps) + k)
		origins[len(f.Steps)+k] = originOf(w.Thread, w.Op, w.Object)
		for _, h := range w.Holds {
			if i, listed := taken[hold{w.Thread, h.Object}]; listed {
				add(i)
			}
		}
	}
	addCycle()
	for _, i := range decidingSteps(f) {
		add(i)
	}
	for _, number := range f.NeedSteps {
		add(number - 1)
	}
	for i := range f.Steps {
		if f.Steps[i].Op == "fault" { // the run of a warning has no needs
			add(i)
		}
	}
	for next := 0; next < len(items); next++ {
		if o, known := origins[items[next]]; known {
			add(o.other)
			add(o.own)
		}
	}
	return items
}
