package trace

import (
	"slices"
	"time"

	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// Stall returns the most that some steps stall, in total between two moments at which no thread can run.
func Stall(steps []sched.Step) (longest time.Duration) {
	var sum stallSum
	for _, step := range steps {
		longest = max(longest, sum.add(step))
	}
	return longest
}

// A stallSum is how far time has run ahead since no thread could run.
type stallSum time.Duration

func (s *stallSum) add(step sched.Step) time.Duration {
	if step.IsStall() {
		*s += stallSum(step.Span())
	} else if step.Op == sched.Tick {
		*s = 0
	}
	return time.Duration(*s)
}

// FiresTimers reports whether a sleep or a timeout ends in some steps.
func FiresTimers(program *vm.Program, options vm.Options, steps []sched.Step) bool {
	w, err := vm.NewWorld(program, options)
	return err == nil && slices.ContainsFunc(steps, func(step sched.Step) bool {
		if err == nil {
			err = w.Step(step)
		}
		return step.Op == sched.Sleep || step.Op == sched.Rouse && step.Choice == sched.TimedOut || step.Op == sched.Action && w.TimedOut()
	})
}

// NeedsStall begins the sentence of a finding that gives its stall.
const NeedsStall = "this needs a stall of "

// dropStalls leaves out each stall that the bug does without, and shortens the others.
func (s *shrinker) dropStalls() {
	isStall := func(m move) bool { return m.op == sched.Tick && m.choice > 0 }
	if !slices.ContainsFunc(s.best.moves, isStall) || s.offer(slices.DeleteFunc(slices.Clone(s.best.moves), isStall)) {
		return
	}
	for i := len(s.best.moves) - 1; i >= 0 && s.going(); i-- {
		if i >= len(s.best.moves) || !isStall(s.best.moves[i]) || s.offer(slices.Delete(slices.Clone(s.best.moves), i, i+1)) {
			continue
		}
		for cut := (s.best.moves[i].choice + 1) / 2; cut > 0 && i < len(s.best.moves) && isStall(s.best.moves[i]) && s.going(); {
			plan := slices.Clone(s.best.moves)
			if plan[i].choice -= cut; plan[i].choice <= 0 || !s.offer(plan) {
				cut /= 2
			}
		}
	}
}
