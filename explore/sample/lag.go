package sample

import (
	"slices"
	"time"

	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// A lag is the mood of a run on a loaded machine. Now and then a thread loses its core until
// the others have done all that they can, short sleeps included. Workers are also slow to look
// for tasks, so that those are spread unevenly. Priorities alone give neither: time does not
// pass for them, and an idle worker takes nearly every task.
type lag struct {
	oneIn   int // accesses, lose the core; 0 in the other moods
	lookGap int // about how many steps pass before idle workers are quick for a moment

	thread  *thread // that has lost its core
	until   int     // the length of the run at which it is back in any case
	stalled time.Duration
	quick   int // steps for which idle workers still are
}

// lags reports whether the next run has a lag. More do where it has time or tasks to work on.
func (s *Sampler) lags() bool {
	every := int64(8)
	if s.world.CanStall() || s.task.Program.Uses(ir.FiberResume) {
		every = 2
	}
	return s.options.Method == Rotate && s.runs%every == every-1
}

func (r *run) drawLag() lag {
	return lag{oneIn: 8 << r.random.IntN(4), lookGap: 32 << r.random.IntN(4)}
}

// mayLag is called when t has paused at its next operation.
func (r *run) mayLag(t *thread, usualLength int) {
	l := &r.lag
	if l.oneIn == 0 || t.tier != normal {
		return
	}
	if t.idle = t.id != sched.Main && t.op == sched.Action && r.world.Idle(t.id); t.idle {
		t.tier = l.idleTier()
	} else if l.thread == nil && isAccess(t.op) && r.random.IntN(l.oneIn) == 0 && len(r.world.Holds(t.id)) == 0 {
		l.thread, l.until, t.tier = t, len(r.steps)+2*usualLength, last
	}
}

func (l *lag) idleTier() tier {
	if l.quick > 0 {
		return normal
	}
	return delayed
}

// lagStep is called before each step, with the thread that would take it. It returns a stall to take instead.
func (r *run) lagStep(next *thread) (stall sched.Step, ok bool) {
	const moment, shortSleep, mostStalled = 6, 100 * time.Millisecond, 400 * time.Millisecond
	l := &r.lag
	if l.oneIn == 0 {
		return stall, false
	}
	before := l.idleTier()
	if l.quick = max(0, l.quick-1); r.random.IntN(l.lookGap) == 0 {
		l.quick = moment
	}
	if now := l.idleTier(); now != before {
		for _, t := range r.threads {
			if t.idle {
				t.tier = now
			}
		}
	}
	switch next {
	case nil: // time is about to pass by itself
		l.stalled = 0
	case l.thread:
		r.moves = r.world.Moves(r.moves[:0], sched.NoThread)
		if len(r.moves) > 0 && r.moves[0].Span() <= shortSleep && l.stalled+r.moves[0].Span() <= mostStalled {
			l.stalled += r.moves[0].Span()
			return r.moves[0], true
		}
	}
	if l.thread != nil && (next == l.thread || len(r.steps) > l.until || !slices.Contains(r.threads, l.thread)) {
		l.thread.tier, l.thread = normal, nil
	}
	return stall, false
}
