package plain

import (
	"slices"

	"pepcheck/explore/internal/judge"
	"pepcheck/explore/search"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// reportTraps reports each strongly connected component that no edge leaves and
// that has no way out. Some state can reach no way out exactly if there is one.
func (s *walk) reportTraps() error {
	// spoilt holds the states that can reach a way out, or a trap already seen.
	spoilt := map[*state]bool{}
	for _, at := range s.states {
		if at.wayOut {
			markAncestors(at, spoilt)
		}
	}
	for _, at := range s.states {
		if spoilt[at] {
			continue
		}
		trap := bottom(at)
		markAncestors(trap[0], spoilt)
		if err := s.reportTrap(trap); err != nil {
			return err
		}
	}
	return nil
}

func markAncestors(of *state, marked map[*state]bool) {
	for work := []*state{of}; len(work) > 0; work = work[1:] {
		if at := work[0]; !marked[at] {
			marked[at] = true
			for _, e := range at.in {
				work = append(work, e.from)
			}
		}
	}
}

// descendants returns the states that from can reach, nearest first, and the last
// edge of a shortest path to each.
func descendants(from *state) ([]*state, map[*state]*edge) {
	states, via := []*state{from}, map[*state]*edge{from: nil}
	for i := 0; i < len(states); i++ {
		for _, e := range states[i].out {
			if _, seen := via[e.to]; !seen {
				states, via[e.to] = append(states, e.to), e
			}
		}
	}
	return states, via
}

// bottom returns a component that from can reach and no edge leaves.
func bottom(from *state) []*state {
	for {
		below, _ := descendants(from)
		above := map[*state]bool{}
		markAncestors(from, above)
		lowest := from
		for _, at := range below {
			if !above[at] {
				lowest = at
			}
		}
		if lowest == from {
			return below
		}
		from = lowest
	}
}

func (s *walk) reportTrap(trap []*state) error {
	// The cycle shows a step of each thread and task that has one.
	var shown []*edge
	var spinning []source.Span
	moves, resumed := map[int]bool{}, map[int][]string{}
	s.world.Restore(trap[0].snapshot)
	if !s.spinTicks {
		if _, passes := s.world.SpinTick(); passes { // which may be the way out
			return nil
		}
	}
	settled := len(s.world.Threads()) // threads before this place keep theirs
	for _, at := range trap {
		s.world.Restore(at.snapshot)
		for _, e := range at.out {
			if e.op == sched.Finish {
				settled = min(settled, e.place)
			}
			fresh := slices.DeleteFunc(slices.Clone(e.resumed), func(name string) bool { return slices.Contains(resumed[e.place], name) })
			if !moves[e.place] || len(fresh) > 0 {
				moves[e.place], resumed[e.place], shown = true, append(resumed[e.place], fresh...), append(shown, e)
			}
			if e.op != sched.Tick {
				spinning = append(spinning, judge.Places(s.world, s.world.Threads()[e.place])...)
			}
		}
	}
	if s.world.Overstalled() && s.task.Program.OnlyTestCode(spinning) {
		return nil
	}
	if !s.task.Config.Endless {
		return s.report(search.Key(sched.Livelock, spinning...), sched.Livelock, trap[0], tour(trap[0], shown)...)
	}

	s.world.Restore(trap[0].snapshot)
	var stuck []sched.ThreadID
	for place, t := range s.world.Threads()[:settled] {
		// A thread that joins another is stuck only if that one is.
		op, _ := s.world.Pending(t)
		unrun := func(task vm.Task) bool { return task.CanBeStuck() && !slices.Contains(resumed[place], task.Name) }
		if !moves[place] && op != sched.Join && !s.world.Idle(t) || slices.ContainsFunc(s.world.Tasks(t), unrun) {
			stuck = append(stuck, t)
		}
	}
	if stuck == nil || s.world.Excuses(stuck) {
		return nil
	}
	return s.report(judge.Key(s.world, sched.Deadlock, stuck...), sched.Deadlock, trap[0], tour(trap[0], shown)...)
}

// tour returns a cycle from start that takes each of edges, all in its component.
func tour(start *state, edges []*edge) (cycle []*edge) {
	between := func(from, to *state) []*edge {
		_, via := descendants(from)
		return path(to, func(at *state) *edge { return via[at] })
	}
	at := start
	for _, e := range edges {
		cycle, at = append(slices.Concat(cycle, between(at, e.from)), e), e.to
	}
	return append(cycle, between(at, start)...)
}
