package bounded

import (
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// A Schedule gives each state its default step. It runs a thread until that blocks or only polls,
// and then the next that can run, in the order in which they started. Time passes when none can.
//
// That is fair to every thread of most programs. The others need a schedule that counts steps,
// and those counts keep states apart that are otherwise equal. So a search takes the first
// schedule, and starts again with the next if it meets a run that goes on for too long.
type Schedule uint8

// The schedules.
const (
	Patient Schedule = iota
	Sliced           // a thread also gives way after LongestTurn steps
	Hurried          // and time also passes after every LongestStill steps
)

// The limits of the schedules, in steps.
const (
	MostPolls    = 8 // in a row, that change nothing
	LongestTurn  = 128
	LongestStill = 64
)

// A pace is all that a schedule remembers.
type pace struct {
	thread sched.ThreadID // that took the latest step; it may have finished
	polls  uint8          // how many of its latest steps changed nothing
	turn   uint8          // its steps in a row; 0 under Patient
	still  uint8          // steps since time passed, up to LongestStill; 0 unless Hurried
}

func (p pace) givesWay() bool { return p.turn >= LongestTurn || p.polls >= MostPolls }

// A move is a step, and what it is to the thread that takes it. A Tick is Expiring.
type move struct {
	sched.Step
	readiness vm.Readiness
}

// next returns the default move. It is Blocked if there is none.
func (p pace) next(w *vm.World) move {
	threads := w.Threads()
	first, alive := slices.BinarySearch(threads, p.thread)
	if alive && p.givesWay() {
		first++
	}
	if p.still >= LongestStill {
		if m := p.passTime(w); m.readiness == vm.Expiring {
			return m
		}
	}
	for i := range threads {
		if step, readiness := w.Usual(threads[(first+i)%len(threads)]); readiness >= vm.Polling {
			return move{step, readiness}
		}
	}
	return p.passTime(w)
}

// passTime returns the move that lets time pass, or else a Spin, or else one that is Blocked.
func (p pace) passTime(w *vm.World) (best move) {
	var few [2]sched.Step
	if ticks := w.Moves(few[:0], sched.NoThread); len(ticks) > 0 {
		return move{ticks[0], vm.Expiring}
	}
	threads := w.Threads()
	first, _ := slices.BinarySearch(threads, p.thread+1)
	for i := range threads {
		switch step, readiness := w.Usual(threads[(first+i)%len(threads)]); {
		case readiness == vm.Expiring:
			return move{step, readiness}
		case readiness == vm.Spinning && best.readiness == vm.Blocked:
			best = move{step, readiness}
		}
	}
	return best
}

// after returns the pace once the default move m has been taken.
func (p pace) after(m move, schedule Schedule) pace {
	switch {
	case m.readiness <= vm.Spinning:
		return p
	case m.readiness == vm.Expiring:
		p.still = 0
	case schedule == Hurried:
		p.still = min(p.still+1, LongestStill)
	}
	if m.Thread == sched.NoThread {
		return p
	}
	if m.Thread != p.thread || p.givesWay() {
		p.thread, p.turn, p.polls = m.Thread, 0, 0
	}
	if p.polls++; m.readiness != vm.Polling {
		p.polls = 0
	}
	if schedule != Patient {
		p.turn++
	}
	return p
}

// instead returns the pace after a deviation, where the default move would have given p.
func (p pace) instead(step sched.Step) pace {
	if p.polls = 0; step.Thread == sched.NoThread {
		p.still = 0
	} else if step.Thread != p.thread {
		p.thread, p.turn = step.Thread, 0
	}
	return p
}

// ends reports whether a run goes no further than m.
func (m move) ends() bool {
	return m.readiness <= vm.Spinning || m.Op == sched.Exit || m.Op == sched.Fail
}
