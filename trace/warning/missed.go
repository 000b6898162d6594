package warning

import (
	"slices"

	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/machine"
)

// TimeOuts returns a run of the kind sched.MissedWakeup for each wait that times out if time
// passes after some steps, although its waiter would pass. They have yet to be confirmed.
func TimeOuts(program *vm.Program, options vm.Options, steps []sched.Step) (runs []sched.Run, err error) {
	r := &reel{program: program, options: options, steps: steps}
	w, err := r.after(len(steps))
	if err != nil {
		return nil, err
	}
	waiters, quiet := Waiters(w, true), w.Snapshot()
	for _, x := range waiters {
		w.Restore(quiet)
		if tail := x.timeOut(w); tail != nil {
			w.Restore(quiet)
			if fate, _ := x.Probe(w); fate == Passes {
				runs = append(runs, sched.Run{Kind: sched.MissedWakeup, Steps: slices.Concat(steps, tail)})
			}
		}
	}
	return runs, nil
}

// timeOut lets time pass, and returns the steps up to where the waiter has the lock again. They are
// nil unless that takes no step of anyone else, which shows that its own time has run out.
func (x Waiter) timeOut(w *vm.World) []sched.Step {
	steps := w.Moves(nil, sched.NoThread)
	if len(steps) == 0 {
		if tick, spin := w.SpinTick(); spin {
			steps = append(steps, tick)
		}
	}
	if len(steps) == 0 || steps[0].IsStall() || w.Step(steps[0]) != nil {
		return nil
	}
	for steps = steps[:1]; len(steps) < longestProbe && w.Ready(x.Thread); {
		op, step := w.Describe(x.Thread), w.Moves(nil, x.Thread)[0]
		if op.Fiber != x.Task && op.Fiber != "" || op.Op == sched.Exit || op.Op == sched.Fail || w.Step(step) != nil {
			break
		}
		if steps = append(steps, step); op.Fiber == x.Task && (op.Op == sched.Lock || op.Op == sched.Wake) {
			return steps
		}
	}
	return nil
}

// missedWakeups judges the waits that the run's last Tick ends.
func (r *reel) missedWakeups() (found []source.Diagnostic, err error) {
	tick := len(r.steps) - 1
	for tick >= 0 && r.steps[tick].Op != sched.Tick {
		tick--
	}
	if tick < 0 || tick == len(r.steps)-1 {
		return nil, nil
	}
	w, err := r.after(tick)
	if err != nil {
		return nil, err
	}
	waiters, quiet := Waiters(w, true), w.Snapshot()
	for _, x := range waiters {
		if w.Restore(quiet); x.Thread != r.steps[tick+1].Thread || x.timeOut(w) == nil {
			continue
		}
		cause, missed, err := r.cameTrue(x, tick)
		if err != nil {
			return nil, err
		} else if missed {
			found = append(found, warn(sched.MissedWakeup, x.Span,
				who(x.Task)+" can sleep here until its timeout although its condition has come true, while nothing else can run",
				source.Note{Span: cause, Message: "the condition comes true here, and no notification reaches the waiter"}))
		}
	}
	return found, nil
}

// cameTrue reports whether the condition of a waiter was false as it fell asleep and is true after
// end steps, and where another thread made it so. A deadline that passes is no such thing.
func (r *reel) cameTrue(x Waiter, end int) (cause source.Span, missed bool, err error) {
	places, locked, asleep, err := r.fellAsleep(x, end)
	readsClock := false
	// decided returns the waiter's fate at the first moment in a range at which it has one.
	decided := func(from, to int) (fate Fate, at int) {
		for at = from; at <= to && err == nil; at++ {
			var w *vm.World
			if w, err = r.after(at); err == nil {
				var reads bool
				if fate, reads = x.Probe(w); fate != Unknown {
					readsClock = readsClock || reads
					break
				}
			}
		}
		return fate, at
	}
	if fate, _ := decided(end, end); fate != Passes {
		return cause, false, err
	}
	fate, low := decided(asleep, end)
	if err != nil {
		return cause, false, err
	} else if fate != Repeats { // the lock does not guard the condition, or there is no loop
		return r.cameTrueEarly(x, locked, places[locked:low])
	}
	// It repeats at low and passes at high, and has no fate from limit up to high.
	high := end
	for limit := end; low+1 < limit && err == nil; {
		middle := (low + limit) / 2
		switch fate, at := decided(middle, limit-1); fate {
		case Repeats:
			low = at
		case Passes:
			high, limit = at, middle
		default:
			limit = middle
		}
	}
	isTick := func(step sched.Step) bool { return step.Op == sched.Tick }
	if readsClock && slices.ContainsFunc(r.steps[low:high], isTick) {
		return cause, false, err
	}
	return firstOf(places[low:high]), err == nil, err
}

// cameTrueEarly is cameTrue for a waiter whose condition is true as it falls asleep. It asks what
// would have been if nobody had moved since it took the lock, which it did in the first steps.
func (r *reel) cameTrueEarly(x Waiter, locked int, since []source.Span) (cause source.Span, missed bool, err error) {
	w, err := r.after(locked)
	for n := 0; err == nil && n < longestProbe && w.Ready(x.Thread); n++ {
		op := w.Describe(x.Thread)
		if op.Fiber == "" && x.Task != "" || op.Op == sched.Rouse {
			break
		} else if op.Op == sched.Exit || op.Op == sched.Fail || op.Op == sched.Finish {
			return cause, false, nil
		}
		err = w.Step(w.Moves(nil, x.Thread)[0])
	}
	if err != nil {
		return cause, false, err
	}
	fate, _ := x.Probe(w)
	return firstOf(since), fate == Repeats, nil
}

func firstOf(places []source.Span) source.Span {
	if i := slices.IndexFunc(places, source.Span.IsValid); i >= 0 {
		return places[i]
	}
	return source.Span{}
}

// fellAsleep returns how many of the first end steps come before the waiter last had the lock, and before
// its last sleep. It also returns the places of those steps that could have made its condition true.
func (r *reel) fellAsleep(x Waiter, end int) (places []source.Span, locked, asleep int, err error) {
	w, err := r.after(0)
	for i := 0; i < end && err == nil; i++ {
		var place source.Span
		if step := r.steps[i]; step.Thread != sched.NoThread {
			switch op := w.Describe(step.Thread); {
			case step.Thread != x.Thread || op.Fiber != x.Task:
				if op.Op == sched.Lock || op.Op == sched.Wake || op.Op > sched.Load && op.Op <= sched.CompareExchange {
					place = op.Span
				}
			case op.Op == sched.Lock || op.Op == sched.Wake:
				locked = i + 1
			case op.Op == sched.Wait || op.Op == sched.Unlock && machine.IsWait(op.Call):
				asleep = i + 1
			}
		}
		places, err = append(places, place), take(w, r.steps[i])
	}
	return places, min(locked, asleep), asleep, err
}
