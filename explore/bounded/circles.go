package bounded

import (
	"errors"
	"math/rand/v2"
	"slices"

	"pepcheck/explore/internal/judge"
	"pepcheck/explore/plain"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// ErrEndless says that the search cannot tell whether a run is a livelock.
var ErrEndless = errors.New("a run under a fair schedule goes on for millions of steps, or for ever")

// examine reports the bug at a sight, if there is one.
func (s *levels) examine(at sight) error {
	if !at.circles && s.task.Known(at.key) {
		return nil
	}
	s.task.Writing.Add(1)
	steps, err := s.guide.replay(at.place)
	s.task.Writing.Add(-1)
	switch world := s.guide.world; {
	case err != nil:
		return err
	case at.circles:
		if threads := judge.Deadlocked(world); threads != nil {
			return s.task.Found(judge.Key(world, sched.Deadlock, threads...), sched.Run{Kind: sched.Deadlock, Steps: steps})
		} else if s.task.Config.Endless {
			return nil
		}
		return s.examineCircle(steps)
	case at.kind == "":
		return judge.Warn(s.task, s.task.Options(s.ctx), world, at.last.Thread, steps)
	case at.kind != sched.Deadlock:
		steps = append(steps, at.last.Step)
	}
	return s.task.Found(at.key, sched.Run{Kind: at.kind, Steps: steps})
}

// replay puts the world at a place, and returns the steps to there.
func (w *worker) replay(to place) (steps []sched.Step, err error) {
	if to.parent == nil {
		w.restore(w.start, pace{})
	} else if steps, err = w.replay(place{to.parent, to.at}); err == nil {
		steps, err = append(steps, to.step), w.takeInstead(w.usual(), to.step)
	}
	for i := int32(0); i < to.offset && err == nil; i++ {
		m := w.usual()
		steps, err = append(steps, m.Step), w.take(m)
	}
	return steps, err
}

// examineCircle reports a livelock if nothing can end the program after steps, which the guide has
// just taken. Where stale reads make too many states, it is enough that nothing else can.
func (s *levels) examineCircle(steps []sched.Step) error {
	const fewStates, manyStates, triedWork = 1 << 10, 1 << 15, 20 * stepWork
	if _, spins := s.guide.world.SpinTick(); spins {
		return ErrEndless
	}
	if escaped, err := s.guide.escapes(); escaped || err != nil {
		return err
	}
	key, run, tried, err := plain.Livelock(s.ctx, s.task, steps, fewStates, true)
	if s.spend(tried * triedWork); errors.Is(err, plain.ErrTooLarge) {
		key, run, tried, err = plain.Livelock(s.ctx, s.task, steps, manyStates, false)
		s.spend(tried * triedWork)
	}
	switch {
	case errors.Is(err, plain.ErrTooLarge):
		return ErrEndless
	case err != nil || key == "":
		return err
	}
	return s.task.Found(key, run)
}

// escapes reports whether a random walk, with no spurious wakeup, gets to an end of the program.
func (w *worker) escapes() (bool, error) {
	random := rand.New(rand.NewPCG(0, 0))
	w.world.ForgetViews()
	for range 4096 + 4*w.longest {
		w.moves = slices.DeleteFunc(w.world.AllMoves(w.moves[:0]), vm.IsSpurious)
		w.work += stepWork * len(w.moves)
		if len(w.moves) == 0 || slices.ContainsFunc(w.moves, func(s sched.Step) bool { return s.Op == sched.Exit || s.Op == sched.Fail }) {
			return true, nil
		}
		if err := w.world.Step(w.moves[random.IntN(len(w.moves))]); err != nil {
			return false, err
		}
	}
	return false, nil
}
