package trace

import (
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// A loop is the cycle of a run, in a form that fits any run that comes to one of
// its states: its threads are places in World.Threads.
type loop struct {
	steps   []sched.Step
	entries map[[16]byte]int // for each state on the way, the step that leaves it
}

// newLoop takes the steps of a cycle in w. It leaves out each detour that comes
// back to an earlier state, unless a thread moves only there.
func newLoop(w *vm.World, cycle []sched.Step) (*loop, error) {
	l := &loop{entries: map[[16]byte]int{}}
	var states [][16]byte
	var movers []sched.ThreadID
	first := map[sched.ThreadID]int{} // where each thread first moves
	for _, step := range cycle {
		state := w.Fingerprint()
		at, seen := l.entries[state]
		if seen && !slices.ContainsFunc(movers[at:], func(t sched.ThreadID) bool { return first[t] >= at }) {
			for _, dropped := range states[at:] {
				if l.entries[dropped] >= at {
					delete(l.entries, dropped)
				}
			}
			l.steps, states, movers = l.steps[:at], states[:at], movers[:at]
		}
		if _, moved := first[step.Thread]; !moved {
			first[step.Thread] = len(l.steps)
		}
		l.entries[state] = len(l.steps)
		l.steps = append(l.steps, renumber(step, func(t sched.ThreadID) int { return slices.Index(w.Threads(), t) }))
		states, movers = append(states, state), append(movers, step.Thread)
		if err := w.Step(step); err != nil {
			return nil, err
		}
	}
	// The end of the cycle is a detour too, if all have moved before it.
	lastFirst := 0
	for _, at := range first {
		lastFirst = max(lastFirst, at)
	}
	if again := slices.Index(states[lastFirst+1:], states[0]); again >= 0 {
		l.steps, states = l.steps[:lastFirst+1+again], states[:lastFirst+1+again]
	}
	clear(l.entries)
	for at, state := range slices.Backward(states) {
		l.entries[state] = at
	}
	return l, nil
}

// enter goes once round the loop from the state of w, which is on it. It returns
// the steps, or nil if they do not fit.
func (l *loop) enter(w *vm.World) (steps []sched.Step) {
	at := l.entries[w.Fingerprint()]
	for _, step := range slices.Concat(l.steps[at:], l.steps[:at]) {
		threads := w.Threads()
		step = renumber(step, func(place sched.ThreadID) int { return int(threads[min(int(place), len(threads)-1)]) })
		if !w.Allows(step) || w.Step(step) != nil {
			return nil
		}
		steps = append(steps, step)
	}
	return steps
}

// renumber changes the threads that a step mentions.
func renumber(step sched.Step, to func(sched.ThreadID) int) sched.Step {
	if step.Thread != sched.NoThread {
		step.Thread = sched.ThreadID(to(step.Thread))
	}
	if step.Op == sched.NotifyOne && step.Choice > 0 {
		step.Choice = int32(to(sched.ThreadID(step.Choice-1))) + 1
	}
	return step
}
