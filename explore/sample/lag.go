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

	pauseAt int // the length of the run from which the whole machine pauses once, for as long as it may; 0 for never
	paused  bool
	first   *thread // one that was waiting then, and has a core before the others until it loses that

	// For sweeps:
	chances int         // to lose the core, so far
	line    source.Span // at which the thread has, or at which putOff last was
	putOff  *thread     // that will lose it
	later   int         // after so many more lines
	best    spell       // that is worth a sweep, or worth going on with one
}

// pausedOneIn is how many runs with a lag there are for each with a pause. After one, all that can expire does so at once.
const pausedOneIn = 3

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
	if s.world.CanStall() && r.random.IntN(pausedOneIn) == 0 {
		r.lag.pauseAt = 1 + r.random.IntN(max(1, s.profile.steps))
	}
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
	} else if t == l.first {
		t.tier = urgent
	}
	switch {
	case !isAccess(t.op), l.thread != nil && l.paused:
	case l.thread != nil:
		s.meet(s.world.Place(t.id))
	case l.putOff != nil:
		if t != l.putOff || s.world.Place(t.id) == l.line || len(r.world.Holds(t.id)) > 0 {
			return
		}
		if l.line, l.later = s.world.Place(t.id), l.later-1; l.later == 0 {
			s.loseCore(t)
		}
	case r.random.IntN(s.oddsOfLag(t)) == 0 && len(r.world.Holds(t.id)) == 0:
		l.chances++
		s.noteLag(t)
		if l.line = s.world.Place(t.id); s.sweep.lines > 0 && l.chances == s.sweep.chance {
			l.putOff, l.later = t, s.sweep.lines
		} else {
			s.loseCore(t)
		}
	}
}

// oddsOfLag returns one in how many times t loses its core where it is. What a pause sets off is seldom
// seen, so after one a thread mostly stops at the lines where it has not been tried.
func (s *Sampler) oddsOfLag(t *thread) int {
	const fewTries, seldom = 4, 64
	if !s.run.lag.paused {
		return s.run.lag.oneIn
	} else if s.rarities.tries[meeting{t.id, s.world.Place(t.id)}].before(s.rarities.runs) < fewTries {
		return 2
	}
	return seldom
}

func (s *Sampler) noteLag(t *thread) {
	if s.sweep.lines == 0 {
		s.rarities.tries.add(meeting{t.id, s.world.Place(t.id)}, s.rarities.runs)
	}
}

func (s *Sampler) loseCore(t *thread) {
	l := &s.run.lag
	l.thread, l.putOff, l.first, l.until, t.tier = t, nil, nil, len(s.run.steps)+2*s.profile.steps, last
}

func (l *lag) idleTier() tier {
	if l.quick > 0 {
		return normal
	}
	return delayed
}

// pause is called before the stall of a pause. What that sets off is worth more than the lag so far, or the end of the run.
func (r *run) pause() {
	l := &r.lag
	if l.pauseAt, l.paused, r.mood.lateExit = 0, true, true; l.thread != nil {
		l.thread.tier, l.thread = normal, nil
	}
	waiting := slices.DeleteFunc(slices.Clone(r.threads), func(t *thread) bool { return t.op == sched.Join || t.tier != normal || r.world.Ready(t.id) })
	if len(waiting) > 0 {
		l.first = waiting[r.random.IntN(len(waiting))]
		l.first.tier = urgent
	}
}

// longestStall returns a stall that outlasts most limits, or else the longest that a search would try now.
func (r *run) longestStall() (sched.Step, bool) {
	r.moves = r.world.Moves(r.moves[:0], sched.NoThread)
	if len(r.moves) == 0 || !r.moves[0].IsStall() {
		return sched.Step{}, false
	} else if hour := (sched.Step{Thread: sched.NoThread, Op: sched.Tick, Choice: int32(time.Hour.Milliseconds())}); r.world.Allows(hour) {
		return hour, true
	}
	return r.moves[len(r.moves)-1], true
}

// lagStep is called before each step, with the thread that would take it. It returns a stall to take instead.
func (r *run) lagStep(next *thread) (stall sched.Step, ok bool) {
	const moment, shortSleep, mostStalled = 6, 100 * time.Millisecond, 400 * time.Millisecond
	l := &r.lag
	if l.oneIn == 0 {
		return stall, false
	}
	if l.pauseAt > 0 && len(r.steps) >= l.pauseAt {
		if pause, ok := r.longestStall(); ok {
			r.pause()
			return pause, true
		}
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
