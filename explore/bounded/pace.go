package bounded

import (
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// A Schedule gives each state its default step. It runs a thread until that blocks or only polls,
// and then the next that can run, in the order in which they started. Time passes when none can.
type Schedule struct {
	Fairness Fairness

	// Brief is for long runs, whose branches otherwise take time quadratic in their length. A thread
	// that a deviation brings in then takes at most LongestVisit steps before the other goes on, and
	// under Patient a thread that blocks is followed by the oldest. So neighbouring branches soon meet.
	// A stale read need be tried only among the latest BriefWrites.
	Brief bool

	// Eager goes with Brief and Patient. Outside a visit, each step is then the youngest ready thread's.
	// Consumers are often younger than their producers, so queues stay short, and some runs far shorter.
	Eager bool
}

// Fairness says what a schedule does about threads that never block. Most programs need nothing.
// The others need counts of steps, which keep states apart that are otherwise equal. So a search
// takes the first, and starts again with a later one if it meets a run that goes on for too long.
type Fairness uint8

// The kinds of fairness.
const (
	Patient  Fairness = iota
	Sliced            // a thread also gives way after LongestTurn steps
	Watchful          // that, and time passes when a thread gives way, if all that can run only spin
	Hurried           // Sliced, and time also passes after every LongestStill steps
)

// The limits of the schedules, in steps.
const (
	MostPolls    = 8 // in a row, that change nothing
	LongestTurn  = 128
	LongestStill = 64
	LongestVisit = 8
)

// BriefWrites is how much of an atomic's history a Brief schedule keeps, at least.
const BriefWrites = 32

// A pace is all that a schedule remembers.
type pace struct {
	thread sched.ThreadID // that took the latest step; it may have finished
	polls  uint8          // how many of its latest steps changed nothing
	turn   uint8          // its steps in a row; 0 under Patient
	still  uint8          // steps since time passed, up to LongestStill; 0 unless Hurried

	// During a brief visit, one more than the steps that it has left, and the thread that it interrupts.
	visit uint8
	host  sched.ThreadID
}

func (p pace) givesWay() bool { return p.turn >= LongestTurn || p.polls >= MostPolls }

// A move is a step, and what it is to the thread that takes it. A Tick is Expiring.
type move struct {
	sched.Step
	readiness vm.Readiness
}

// next returns the default move. It is Blocked if there is none.
func (p pace) next(w *vm.World, schedule Schedule) move {
	threads := w.Threads()
	first, alive := slices.BinarySearch(threads, p.thread)
	if schedule.Eager {
		return p.nextEager(w, alive)
	}
	if p.visit > 0 || schedule == (Schedule{Brief: true}) && !p.givesWay() {
		if alive && p.visit != 1 && !p.givesWay() {
			if step, readiness := w.Usual(p.thread); readiness >= vm.Polling {
				return move{step, readiness}
			}
		}
		if first = 0; p.visit > 0 {
			first, _ = slices.BinarySearch(threads, p.host)
		}
	} else if alive && p.givesWay() {
		if first++; schedule.Fairness == Watchful {
			if tick, spins := w.SpinTick(); spins {
				return move{tick, vm.Expiring}
			}
		}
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

// nextEager is next for an Eager schedule.
func (p pace) nextEager(w *vm.World, alive bool) move {
	var own move // that of the thread which took the latest step, unless another comes first
	if alive && (p.visit > 1 || p.givesWay()) {
		if own.Step, own.readiness = w.Usual(p.thread); own.readiness >= vm.Polling && !p.givesWay() {
			return own
		}
	}
	for _, t := range slices.Backward(w.Threads()) {
		if step, readiness := w.Usual(t); readiness >= vm.Polling && (t != p.thread || !p.givesWay()) {
			return move{step, readiness}
		}
	}
	if own.readiness >= vm.Polling {
		return own
	}
	return p.passTime(w)
}

// passTime returns the move that lets time pass, or else a Spin, or else one that is Blocked.
func (p pace) passTime(w *vm.World) (best move) {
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
	var few [4]sched.Step
	if ticks := w.Moves(few[:0], sched.NoThread); len(ticks) > 0 {
		return move{ticks[0], vm.Expiring}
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
	case schedule.Fairness == Hurried:
		p.still = min(p.still+1, LongestStill)
	}
	if m.Thread == sched.NoThread {
		return p
	}
	if m.Thread != p.thread || p.givesWay() || p.visit == 1 {
		p = pace{thread: m.Thread, still: p.still}
	} else if p.visit > 0 {
		p.visit--
	}
	if p.polls++; m.readiness != vm.Polling {
		p.polls = 0
	}
	if schedule.Fairness != Patient {
		p.turn++
	}
	return p
}

// instead returns the pace after a deviation, where the default move would have given p.
func (p pace) instead(step sched.Step, schedule Schedule) pace {
	if p.polls = 0; step.Thread == sched.NoThread {
		p.still = 0
	} else if step.Thread != p.thread {
		if schedule.Brief {
			p.visit, p.host = LongestVisit, p.thread
		}
		p.thread, p.turn = step.Thread, 0
	}
	return p
}

// ends reports whether a run goes no further than m.
func (m move) ends() bool {
	return m.readiness <= vm.Spinning || m.Op == sched.Exit || m.Op == sched.Fail
}
