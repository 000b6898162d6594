package trace

import (
	"context"
	"errors"
	"maps"
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/schedule"
	"pepcheck/sched/vm"
)

// A Story is a run, with or without a bug, told so that one can move about in it.
// It is not safe for concurrent use.
type Story struct {
	Run     sched.Run
	Steps   []result.Step   // as a report numbers them
	Kernel  []int           // for each of Steps, its index in Run.Steps
	Threads []string        // by ThreadID
	Finding *result.Finding // nil if the run shows no bug
	Exit    *int            // the status, if the program ends normally

	program *vm.Program
	config  sched.Config
	names   *names
}

// Tell takes the steps of a run, and finds out for itself what bug it shows.
func Tell(ctx context.Context, program *vm.Program, config sched.Config, run sched.Run) (*Story, error) {
	n, err := newNarrator(program, Options(ctx, config))
	if err != nil {
		return nil, err
	}
	s := &Story{Run: run, program: program, config: config}
	_, err = n.confirm(run, func(step sched.Step) error {
		if step.Op == sched.Exit {
			s.Exit = new(n.world.ExitStatus(step.Thread))
		}
		return n.take(step)
	})
	if err != nil && !errors.Is(err, errNoBug) {
		return nil, err
	}
	if found := n.bug(); found != nil {
		s.Finding, s.Run.Kind = new(n.finding(found)), found.kind
		s.names, s.Steps = n.names(), s.Finding.Steps
	} else {
		s.names, s.Run.Kind = n.names(), ""
		s.Steps = n.run(s.names).Steps
	}
	s.Threads = s.names.threads
	for _, e := range n.entries {
		s.Kernel = append(s.Kernel, e.kernel)
	}
	return s, nil
}

// A Standing is where a thread or task that has not finished is between two steps.
type Standing struct {
	result.Wait // its next operation, and its locks

	Blocked bool // at that operation, or parked
	Idle    bool // a worker with nothing to do
}

// Standings returns where the threads and tasks are, by name, after some of the
// run's kernel steps. A thread that is running a task has only the task's.
func (s *Story) Standings(ctx context.Context, taken int) (map[string]Standing, error) {
	n, err := newNarrator(s.program, Options(ctx, s.config))
	if err != nil {
		return nil, err
	}
	for _, step := range s.Run.Steps[:taken] {
		if err := n.take(step); err != nil {
			return nil, err
		}
		n.entries = n.entries[:0]
	}
	threads := slices.Clone(n.world.Threads())
	for _, t := range threads {
		n.blockedAt(t)
	}
	tasks := n.tasksOf(threads)
	for _, u := range tasks {
		n.mention(u.Object)
	}
	// The whole run may never come to an object that a thread waits for here.
	names := &names{threads: s.Threads, objects: n.objectNames()}
	maps.Copy(names.objects, s.names.objects)

	var waits []result.Wait
	for _, t := range threads {
		waits = append(waits, n.wait(t, n.world.Describe(t), names))
	}
	for _, u := range tasks {
		waits = append(waits, n.taskWait(u, names))
	}
	markCycle(waits)
	all := make(map[string]Standing, len(waits))
	for i, t := range threads {
		all[waits[i].Thread] = Standing{waits[i], !n.world.Ready(t), n.world.Idle(t)}
	}
	for i, w := range waits[len(threads):] {
		all[w.Thread] = Standing{Wait: w, Blocked: tasks[i].Parked}
	}
	return all, nil
}

// Record takes a run once more, even after Ctrl-C, for what its schedule must hold
// beside the steps: the hints, unless it is too long to be listed, and the settings,
// less the variables and the input that it does not read.
func Record(source *ir.Program, config sched.Config, run sched.Run) ([]schedule.Hint, sched.Config, error) {
	long := len(run.Steps) > MostListed
	if long && len(config.Env)+len(config.Stdin) == 0 {
		return nil, config, nil
	}
	program, err := vm.Compile(source) // which no other run has used
	if err != nil {
		return nil, config, err
	}
	hints, err := Hints(program, Options(context.Background(), config), run)
	if config.Env, config.Stdin = program.Disk.Reads.Needed(config.Env, config.Stdin); long {
		hints = nil
	}
	return hints, config, err
}

// Hints returns what a schedule records of each step of a run beside the step itself.
func Hints(program *vm.Program, options vm.Options, run sched.Run) ([]schedule.Hint, error) {
	w, err := vm.NewWorld(program, options)
	if err != nil {
		return nil, err
	}
	hints := make([]schedule.Hint, 0, len(run.Steps))
	x := witness{world: w}
	_, err = x.confirm(sched.Run{Steps: run.Steps}, func(step sched.Step) error {
		var op vm.Operation
		if step.Thread != sched.NoThread {
			op = w.Describe(step.Thread)
		}
		hints = append(hints, schedule.Hint{Line: int32(op.Span.Position().Line), Object: op.Object.Label})
		return w.Step(step)
	})
	if !errors.Is(err, errNoBug) {
		return nil, err
	}
	return hints, nil
}
