package sample

import (
	"math/rand/v2"
	"slices"
	"time"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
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

	// For sweeps:
	chances int         // to lose the core, so far
	line    source.Span // at which the thread has, or at which putOff last was
	putOff  *thread     // that will lose it
	later   int         // after so many more lines
	best    spell       // that is worth a sweep, or worth going on with one
}

// lags reports whether the next run has a lag. More do where it has time or tasks to work on.
func (s *Sampler) lags() bool {
	every := int64(8)
	if s.world.CanStall() || s.task.Program.Uses(ir.FiberResume) {
		every = 2
	}
	return s.options.Method == Rotate && s.runs%every == every-1
}

// beginLag gives the run a lag, and makes its random choices those of the sweep under way.
func (s *Sampler) beginLag() {
	if s.sweep.lines == 0 {
		s.sweep.random = *rand.NewPCG(s.random.Uint64(), s.random.Uint64())
		s.rarities.runs++
	}
	r := &s.run
	r.random = rand.New(new(s.sweep.random))
	usual := drawMood(r.random)
	r.policy, r.mood = pos{r}, mood{lateExit: usual.lateExit, wakeups: usual.wakeups}
	r.lag = lag{oneIn: 8 << r.random.IntN(4), lookGap: 32 << r.random.IntN(4)}
}

// mayLag is called when t has paused at its next operation.
func (s *Sampler) mayLag(t *thread) {
	r, l := &s.run, &s.run.lag
	if l.oneIn == 0 || t.tier != normal {
		return
	}
	if t.idle = t.id != sched.Main && t.op == sched.Action && r.world.Idle(t.id); t.idle {
		t.tier = l.idleTier()
		return
	} else if !isAccess(t.op) {
		return
	}
	switch {
	case l.thread != nil:
		s.meet(s.world.Place(t.id))
	case l.putOff != nil:
		if t != l.putOff || s.world.Place(t.id) == l.line || len(r.world.Holds(t.id)) > 0 {
			return
		}
		if l.line, l.later = s.world.Place(t.id), l.later-1; l.later == 0 {
			s.loseCore(t)
		}
	case r.random.IntN(l.oneIn) == 0 && len(r.world.Holds(t.id)) == 0:
		l.chances++
		if l.line = s.world.Place(t.id); s.sweep.lines > 0 && l.chances == s.sweep.chance {
			l.putOff, l.later = t, s.sweep.lines
		} else {
			s.loseCore(t)
		}
	}
}

func (s *Sampler) loseCore(t *thread) {
	l := &s.run.lag
	l.thread, l.putOff, l.until, t.tier = t, nil, len(s.run.steps)+2*s.profile.steps, last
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
