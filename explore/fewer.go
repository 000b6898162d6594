package explore

import (
	"context"

	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// fewerStates is the size of a search for a bug with fewer faults.
const fewerStates = 20_000

// A thrift looks for the bugs of a task with fewer faults than their runs have. To shrink
// a run does not always find those, as the steps that follow a fault are another program's.
type thrift struct {
	task     *search.Task
	searched []*search.Task // by the number of faults that each allowed
}

// witness returns a task that has the bug with as few faults as a short search finds it with.
func (t *thrift) witness(ctx context.Context, key string) *search.Task {
	if t.task.Config.Faults == 0 {
		return t.task
	}
	chosen, err := faultsChosen(t.task.Program, t.task.Options(ctx), t.task.Run(key))
	for allowed := 0; err == nil && ctx.Err() == nil && allowed < min(chosen, t.task.Config.MaxFaults); allowed++ {
		if allowed == len(t.searched) {
			t.searched = append(t.searched, t.search(ctx, allowed))
		}
		if t.searched[allowed].Known(key) {
			return t.searched[allowed]
		}
	}
	return t.task
}

func (t *thrift) search(ctx context.Context, allowed int) *search.Task {
	task := t.task.Derive()
	task.All, task.Monitor = true, t.task.Monitor
	if task.Config.MaxFaults = allowed; allowed == 0 {
		task.Config.Faults = 0
	}
	// However it ends, what it has found is real.
	_ = states.Search(search.Options{Room: func(uint64) bool { return task.States.Load() < fewerStates }})(ctx, task)
	return task
}

// faultsChosen returns how many times a run chooses a fault. That may be more than it has.
func faultsChosen(program *vm.Program, options vm.Options, run sched.Run) (count int, err error) {
	world, err := vm.NewWorld(program, options)
	for _, step := range run.Steps {
		if err != nil {
			break
		}
		if step.Choice != 0 && world.AtFault(step.Thread) {
			count++
		}
		err = world.Step(step)
	}
	return count, err
}
