package plain

import (
	"context"
	"slices"

	"pepcheck/explore/search"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// Livelock returns a livelock that continues prefix, if the program can no longer end once it
// has taken those steps; otherwise the key is empty. It gives up with ErrTooLarge beyond
// maxStates, and returns how many steps it tried. The task is only read.
func Livelock(ctx context.Context, task *search.Task, prefix []sched.Step, maxStates int, staleReads bool) (key string, run sched.Run, tried int, err error) {
	w, err := vm.NewWorld(task.Program, task.Options(ctx))
	for i := 0; err == nil && i < len(prefix); i++ {
		err = w.Step(prefix[i])
	}
	if err != nil {
		return "", run, 0, err
	}
	own := task.Derive()
	own.All = true
	if !staleReads {
		w.ForgetViews()
	}
	s := &walk{task: own, world: w, known: map[identity]*state{}}
	start := s.reach(nil)
	queued := map[*state]bool{start: true}
	for queue := []*state{start}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		err = s.expand(at)
		if tried = int(own.Transitions.Load()); err != nil || at.wayOut {
			return "", run, tried, err
		} else if ctx.Err() != nil {
			return "", run, tried, context.Cause(ctx)
		} else if len(queued) > maxStates {
			return "", run, tried, ErrTooLarge
		}
		for _, e := range at.out {
			if !queued[e.to] {
				queued[e.to], e.to.via, queue = true, e, append(queue, e.to)
			}
		}
	}
	if err := s.reportTrap(bottom(start)); err != nil || len(own.Keys()) == 0 {
		return "", run, tried, err
	}
	key = own.Keys()[0]
	run = own.Run(key)
	run.Steps = slices.Concat(prefix, run.Steps)
	return key, run, tried, nil
}
