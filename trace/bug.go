package trace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"pepcheck/internal/source"
	"pepcheck/linearize/monitor"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// A bug is what is wrong at the end of a run.
type bug struct {
	kind    sched.Kind
	failure vm.Failure       // of an assertion or panic
	threads []sched.ThreadID // the one that fails, or those that can never go on
	cycle   []sched.ThreadID // those among them that wait for each other, in order
	tasks   []task           // the tasks that can never go on, but for those that are running
}

// errNoBug says that a run took all its steps and has not ended in its bug.
var errNoBug = errors.New("the run does not end in that bug")

// A witness follows a run through a world, and keeps what is needed to say at the
// end whether the run shows a bug.
type witness struct {
	world   *vm.World
	endless bool
	failed  *bug
	monitor *monitor.Monitor // nil unless the program logs its calls

	// From beginCycle on:
	inCycle  bool
	start    [16]byte
	stuck    []sched.ThreadID // the threads that have had no step to take
	unrun    []task           // the tasks that have not been resumed
	taken    int
	spurious bool
}

// beginCycle marks the state that the remaining steps should come back to.
func (x *witness) beginCycle() {
	x.inCycle, x.start = true, x.world.UntimedFingerprint()
	x.stuck = slices.DeleteFunc(slices.Clone(x.world.Threads()), x.world.Ready)
	x.unrun = x.tasks()
}

// step takes a step that is enabled.
func (x *witness) step(step sched.Step) error {
	if step.Op == sched.Fail {
		failure := x.world.Failure(step.Thread)
		x.failed = &bug{kind: failure.Kind, failure: failure, threads: []sched.ThreadID{step.Thread}}
	}
	if err := x.world.Step(step); err != nil {
		return err
	}
	if x.inCycle {
		x.taken++
		x.spurious = x.spurious || vm.IsSpurious(step)
		x.noteTurns(step.Thread)
		x.stuck = slices.DeleteFunc(x.stuck, x.world.Ready)
	}
	return nil
}

// bug returns what is wrong after the steps so far, or nil. It takes a cycle at
// its word: only a search can tell that there is no way out of one.
func (x *witness) bug() *bug {
	w := x.world
	stuck := slices.DeleteFunc(slices.Clone(x.stuck), w.Idle)
	unrun := slices.DeleteFunc(slices.Clone(x.unrun), func(u task) bool { return u.Running })
	switch {
	case illegal(x.monitor, w):
		return &bug{kind: sched.NotLinearizable}
	case x.taken == 0 && w.Ended():
		return x.failed
	case x.excused():
		return nil
	case x.taken == 0:
		found := deadlock(w)
		if found != nil {
			found.tasks = x.tasksOf(found.threads)
		}
		return found
	case w.Ended(), x.spurious, w.UntimedFingerprint() != x.start:
		return nil
	case !x.endless:
		return &bug{kind: sched.Livelock, threads: stuck, cycle: w.WaitCycle(), tasks: unrun}
	case len(stuck) > 0 || slices.ContainsFunc(unrun, task.CanBeStuck):
		return &bug{kind: sched.Deadlock, threads: stuck, cycle: w.WaitCycle(), tasks: unrun}
	}
	return nil
}

// deadlock returns the deadlock that w is in, or nil.
func deadlock(w *vm.World) *bug {
	cycle := w.WaitCycle()
	if w.Stalled() {
		return &bug{kind: sched.Deadlock, threads: slices.Clone(w.Threads()), cycle: cycle}
	}
	if cycle == nil {
		return nil
	}
	// Whoever waits for a thread that can never go on cannot either.
	doomed := map[sched.ThreadID]bool{}
	for _, t := range cycle {
		doomed[t] = true
	}
	threads := slices.Clone(cycle)
	for grew := true; grew; {
		grew = false
		for _, t := range w.Threads() {
			if !doomed[t] && slices.ContainsFunc(w.WaitsFor(t), func(u sched.ThreadID) bool { return doomed[u] }) {
				doomed[t], threads, grew = true, append(threads, t), true
			}
		}
	}
	slices.Sort(threads)
	return &bug{kind: sched.Deadlock, threads: threads, cycle: cycle}
}

// places returns where the bug's threads are, in order and each place once. Two
// bugs of one kind are the same if their places are.
func (b *bug) places(w *vm.World) []source.Span {
	if b.kind == sched.Assertion || b.kind == sched.Panic {
		return []source.Span{b.failure.Span}
	}
	threads := b.threads
	if b.cycle != nil {
		threads = b.cycle
	}
	var places []source.Span
	for _, t := range threads {
		places = append(places, w.Describe(t).Span)
	}
	for _, u := range b.tasks {
		if u.Parked && b.kind == sched.Deadlock && b.cycle == nil {
			places = append(places, u.Span)
		}
	}
	slices.SortFunc(places, func(a, b source.Span) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End), cmp.Compare(a.Position().Path, b.Position().Path))
	})
	return slices.Compact(places)
}

// confirm takes a run's steps with take, which ends up in x.step, and returns its bug.
func (x *witness) confirm(run sched.Run, take func(sched.Step) error) (*bug, error) {
	if err := x.takeAll(run, take); err != nil {
		return nil, err
	}
	if found := x.bug(); found != nil && found.kind == run.Kind {
		return found, nil
	}
	return nil, errNoBug
}

func (x *witness) takeAll(run sched.Run, take func(sched.Step) error) error {
	if run.Cycle < 0 || run.Cycle > len(run.Steps) {
		return fmt.Errorf("a cycle of %d steps does not fit in a run of %d", run.Cycle, len(run.Steps))
	}
	for i, step := range run.Steps {
		if i == len(run.Steps)-run.Cycle {
			x.beginCycle()
		}
		if !x.world.Allows(step) {
			return fmt.Errorf("step %d (%s by thread %d, choice %d) is not enabled", i+1, step.Op, step.Thread, step.Choice)
		}
		if err := take(step); err != nil {
			return err
		}
	}
	return nil
}
