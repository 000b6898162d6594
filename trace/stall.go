package trace

import (
	"fmt"
	"slices"
	"time"

	"pepcheck/internal/ir"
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
	if !program.Uses(ir.TimerNew) {
		return false
	}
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

// A stallStory is what a narrator knows of the run's longest stall.
type stallStory struct {
	sum     stallSum
	longest time.Duration
	late    []entry // the threads that could have run at its end, but for those that have since
}

// noteStall is called before each step.
func (n *narrator) noteStall(step sched.Step) {
	s := &n.stall
	if len(s.late) > 1 {
		s.late = slices.DeleteFunc(s.late, func(e entry) bool { return e.thread == step.Thread })
	}
	if sum := s.sum.add(step); sum > s.longest {
		s.longest, s.late = sum, nil
		for _, t := range slices.Clone(n.world.Threads()) {
			if n.world.Ready(t) {
				n.look(t)
				op := n.world.Describe(t)
				e := entry{thread: t, fiber: op.Fiber, kernel: n.steps}
				e.step.Location = n.locate(t, op.Span)
				s.late = append(s.late, e)
			}
		}
	}
}

// stallNeed says how long the run stalls, and who is kept waiting the longest by it.
func (n *narrator) stallNeed(names *names) (sentence string, step int, ok bool) {
	s := &n.stall
	if len(s.late) == 0 {
		return "", 0, false
	}
	e := &s.late[len(s.late)-1]
	sentence = fmt.Sprintf("%s%s: %s could go on", NeedsStall, s.longest, names.thread(e.thread, e.fiber))
	if e.step.File != "" {
		sentence += fmt.Sprintf(" at %s:%d", e.step.File, e.step.Line)
	}
	return sentence + ", but time passes first, as on a busy or paused machine", n.numberOf(e), true
}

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
