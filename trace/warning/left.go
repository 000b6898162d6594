package warning

import (
	"math/rand/v2"
	"slices"
	"time"

	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/machine"
)

// Returned reports whether main has returned, so that only its Exit is left.
func Returned(w *vm.World) bool {
	op := w.Describe(sched.Main)
	return !w.Ended() && op.Op == sched.Exit && !op.Span.IsValid() && !w.CutShort(sched.Main)
}

// Lingering returns settings that have the runs of config, and in which time can pass without
// limit although main could exit. Those are stalls, as main does not really wait.
func Lingering(config sched.Config) sched.Config {
	if config.Clock == sched.IdleClock {
		config.Clock = sched.ClockOf(time.Millisecond)
	}
	config.LongStalls = config.Clock != sched.AnyClock
	return config
}

// leftWaiting judges the end of the run. It takes a cycle at its word; see EndsTrapped.
func (r *reel) leftWaiting() (found []source.Diagnostic, err error) {
	r.traced = true
	w, err := r.after(r.start)
	if err != nil || !Returned(w) {
		return nil, err
	}
	threads, before := slices.Clone(w.Threads()[1:]), w.UntimedFingerprint()
	if r.start == len(r.steps) && len(movesAfterMain(w)) > 0 {
		return nil, nil
	}
	loops, resumed := map[sched.ThreadID]source.Span{}, map[Waiter]bool{}
	for _, step := range r.steps[r.start:] {
		if _, known := loops[step.Thread]; !known && step.Thread != sched.NoThread && !w.Idle(step.Thread) {
			loops[step.Thread] = w.Describe(step.Thread).Span
		}
		if err := take(w, step); err != nil {
			return nil, err
		}
		for _, task := range w.Resumed() {
			resumed[Waiter{Thread: step.Thread, Task: task}] = true
		}
	}
	if w.UntimedFingerprint() != before {
		return nil, nil
	}
	const never = ", and would never finish even if main waited for it"
	for _, t := range threads {
		if !slices.Contains(w.Threads(), t) {
			continue
		}
		if loop, moves := loops[t]; moves {
			found = append(found, warn(sched.LeftWaiting, w.Thread(t).Span, "the thread that starts here can be left running in a loop"+never,
				source.Note{Span: loop, Message: "it comes back here for ever"}))
		} else if !w.Idle(t) {
			found = append(found, warn(sched.LeftWaiting, w.Describe(t).Span, "a thread can be left waiting here"+never))
		}
		stuck := slices.DeleteFunc(w.Tasks(t), func(task machine.Task) bool { return task.Running || resumed[Waiter{Thread: t, Task: task.Name}] })
		for _, place := range machine.ParkedAt(stuck) {
			found = append(found, warn(sched.LeftWaiting, place, "a task can be left waiting here"+never))
		}
	}
	return found, nil
}

// movesAfterMain returns the steps that the other threads can take without a spurious wakeup.
func movesAfterMain(w *vm.World) []sched.Step {
	return slices.DeleteFunc(w.AllMoves(nil), func(step sched.Step) bool { return step.Thread == sched.Main || vm.IsSpurious(step) })
}

func ends(step sched.Step) bool { return step.Op == sched.Exit || step.Op == sched.Fail }

const (
	longestRunOn = 1 << 8  // steps for each thread
	largestTrap  = 1 << 10 // states
)

// RunOn lets the other threads go on in some order after steps in which main has returned. If
// it finds that some can never finish, it returns a run of the kind sched.LeftWaiting. It also
// returns about how many steps it took. The options must be Lingering.
func RunOn(program *vm.Program, options vm.Options, steps []sched.Step, seed uint64) (run sched.Run, work int, err error) {
	r := &reel{program: program, options: options, steps: slices.Clone(steps)}
	w, err := r.after(len(steps))
	if err != nil || !Returned(w) {
		return run, len(steps), err
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for left := longestRunOn * len(w.Threads()); left > 0 && len(w.Threads()) > 1; left-- {
		moves := slices.DeleteFunc(movesAfterMain(w), isStale)
		if len(moves) == 0 {
			return sched.Run{Kind: sched.LeftWaiting, Steps: r.steps}, len(r.steps), nil
		} else if slices.ContainsFunc(moves, ends) {
			return run, len(r.steps), nil
		}
		r.steps = append(r.steps, moves[random.IntN(len(moves))])
		if err := w.Step(r.steps[len(r.steps)-1]); err != nil {
			return run, len(r.steps), err
		}
	}
	if len(w.Threads()) == 1 {
		return run, len(r.steps), nil
	}
	trapped, work, err := isTrapped(w)
	if work += len(r.steps); !trapped {
		return run, work, err
	}
	run, err = r.circle(w)
	return run, work, err
}

func isStale(step sched.Step) bool { return step.Op <= sched.CompareExchange && step.Choice != 0 }

// EndsTrapped reports whether a short search shows that no thread can finish after some steps.
func EndsTrapped(program *vm.Program, options vm.Options, steps []sched.Step) (bool, error) {
	w, err := (&reel{program: program, options: options, steps: steps}).after(len(steps))
	if err != nil {
		return false, err
	}
	trapped, _, err := isTrapped(w)
	return trapped, err
}

// isTrapped reports whether it has shown, by a short search, that no thread can finish or end the
// program after main has returned, and about how many steps' work that was. The world is in the
// same state afterwards, but can no longer be given stale reads.
func isTrapped(w *vm.World) (trapped bool, work int, err error) {
	const snapshotWork = 8
	start := w.Snapshot()
	defer w.Restore(start)
	seen := map[string]bool{start.Key(): true}
	for queue := []*vm.Snapshot{start}; len(queue) > 0; queue = queue[1:] {
		w.Restore(queue[0])
		for _, step := range movesAfterMain(w) {
			if ends(step) || step.Op == sched.Finish || len(seen) > largestTrap {
				return false, work, nil
			}
			w.Restore(queue[0])
			if err := w.Step(step); err != nil {
				return false, work, err
			}
			next := w.Snapshot()
			if work += snapshotWork; !seen[next.Key()] {
				seen[next.Key()], queue = true, append(queue, next)
			}
		}
	}
	return true, work, nil
}

// circle lets the threads of a trapped world take turns until they stop or the state repeats.
func (r *reel) circle(w *vm.World) (sched.Run, error) {
	type turn struct {
		state [16]byte
		last  sched.ThreadID
	}
	visited := map[turn]int{}
	for last := sched.Main; len(visited) < longestRunOn*largestTrap; {
		moves, now := movesAfterMain(w), turn{w.UntimedFingerprint(), last}
		if start, repeats := visited[now]; repeats {
			return sched.Run{Kind: sched.LeftWaiting, Steps: r.steps, Cycle: len(r.steps) - start}, nil
		} else if len(moves) == 0 {
			return sched.Run{Kind: sched.LeftWaiting, Steps: r.steps}, nil
		}
		step := moves[max(0, slices.IndexFunc(moves, func(step sched.Step) bool { return step.Thread > last }))]
		visited[now], r.steps, last = len(r.steps), append(r.steps, step), step.Thread
		if err := w.Step(step); err != nil {
			return sched.Run{}, err
		}
	}
	return sched.Run{}, nil
}
