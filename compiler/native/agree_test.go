package native

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pepcheck/compiler/internal/runtest"
	"pepcheck/explore/gen"
	"pepcheck/sched"
	"pepcheck/sched/prim"
	"pepcheck/sched/schedule"
	"pepcheck/sched/vm"
)

// The tests here hold built programs against the checker's machine.

var configs = []sched.Config{
	{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2, Args: []string{"program"}},
	{Memory: sched.ReleaseAcquire, Clock: sched.IdleClock, CPUs: 2, Args: []string{"program"}},
	{Memory: sched.Sequential, Clock: sched.AnyClock, CPUs: 3, Args: []string{"program"}},
}

// An account is all that the two back ends must agree on.
type account struct {
	Steps []sched.Step
	Kind  sched.Kind
	Ended bool // normally
	ending
}

// interpret runs the program in the machine, with the steps that pick returns,
// until it has none.
func (s *subject) interpret(t *testing.T, config sched.Config, pick func(*vm.World) (sched.Step, bool)) (a account) {
	t.Helper()
	code, err := vm.Compile(s.program)
	if err != nil {
		t.Fatal(err)
	}
	w, err := vm.NewWorld(code, vm.Options{Config: config})
	panicked := ""
	for err == nil && !w.Ended() {
		step, ok := pick(w)
		if !ok || step.Op == sched.Exit {
			if w.Stalled() || w.WaitCycle() != nil {
				a.Kind = sched.Deadlock
			}
		}
		if !ok {
			break
		}
		if !w.Allows(step) {
			t.Fatalf("the machine does not allow step %d, %v", len(a.Steps)+1, step)
		}
		if step.Op == sched.Exit && a.Kind == "" {
			a.Ended, a.Status = true, w.ExitStatus(step.Thread)
		} else if step.Op == sched.Fail {
			failure, position := w.Failure(step.Thread), ""
			if failure.Span.IsValid() {
				position = failure.Span.Position().String()
			}
			a.Kind, a.Status, panicked = failure.Kind, prim.PanicStatus, prim.PanicLine(position, failure.Message)
		}
		a.Steps = append(a.Steps, step)
		err = w.Step(step)
	}
	if err != nil {
		t.Fatal(err)
	}
	a.Stdout, a.Stderr = string(w.Stdout()), string(w.Stderr())+panicked
	return a
}

// plainest picks the first step of the first thread that has one.
func plainest(w *vm.World) (sched.Step, bool) {
	moves := slices.DeleteFunc(w.AllMoves(nil), vm.IsSpurious)
	if len(moves) == 0 {
		return sched.Step{}, false
	}
	return moves[0], true
}

// wander picks any step, and stops at a deadlock or after many steps.
func wander(seed uint64) func(*vm.World) (sched.Step, bool) {
	random, left := rand.New(rand.NewPCG(seed, 0)), 2000
	return func(w *vm.World) (sched.Step, bool) {
		if left--; left < 0 || w.Stalled() {
			return sched.Step{}, false
		}
		moves := w.AllMoves(nil)
		return moves[random.IntN(len(moves))], true
	}
}

func follow(steps []sched.Step) func(*vm.World) (sched.Step, bool) {
	return func(*vm.World) (step sched.Step, ok bool) {
		if ok = len(steps) > 0; ok {
			step, steps = steps[0], steps[1:]
		}
		return step, ok
	}
}

func accountOf(t *testing.T, run *Run, err error) account {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if run.Divergence != nil {
		t.Fatal(run.Divergence)
	}
	a := account{Steps: run.Taken.Steps, Kind: run.Taken.Kind, ending: ending{Stdout: string(run.Stdout), Stderr: string(run.Stderr)}}
	if run.Exit != nil {
		a.Ended, a.Status = true, int(*run.Exit)
	} else if a.Kind == sched.Assertion || a.Kind == sched.Panic {
		a.Status = prim.PanicStatus
	}
	return a
}

func agree(t *testing.T, what string, want, got account) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(account{}), cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-machine +built):\n%s", what, diff)
	}
}

// replays checks that the built program takes the machine's steps to the same end.
func (s *subject) replays(t *testing.T, config sched.Config, want account) {
	t.Helper()
	run, err := s.binary.Replay(t.Context(), &schedule.Schedule{Program: s.name, Config: config, Run: sched.Run{Kind: want.Kind, Steps: want.Steps}})
	agree(t, fmt.Sprintf("replay with %+v", config), want, accountOf(t, run, err))
}

// crossCheck has each back end follow random schedules of the other, and returns
// the kinds of bug that the built program found by itself.
func (s *subject) crossCheck(t *testing.T, seeds uint64) (found []sched.Kind) {
	t.Helper()
	for seed := range seeds {
		config := configs[seed%uint64(len(configs))]
		s.replays(t, config, s.interpret(t, config, wander(seed)))
		run, err := s.binary.Random(t.Context(), seed, config)
		got := accountOf(t, run, err)
		agree(t, fmt.Sprint("random:", seed), s.interpret(t, run.Taken.Config, follow(got.Steps)), got)
		if got.Kind != "" && !slices.Contains(found, got.Kind) {
			found = append(found, got.Kind)
		}
	}
	return found
}

// TestLanguage takes a sixth of the programs that only panic, or all when CI=true.
func TestLanguage(t *testing.T) {
	t.Parallel()
	var subjects []*subject
	for i, c := range runtest.Load(t, "../testdata/run") {
		// Each program is a run of Go's compiler, and these are over a hundred small ones.
		if strings.Contains(c.Name, "panics") && i%6 != 0 && os.Getenv("CI") != "true" {
			continue
		}
		subjects = append(subjects, &subject{name: c.Name, program: c.Compile(t)})
	}
	buildAll(t, Quick, subjects...)
	each(t, subjects, func(t *testing.T, s *subject) {
		config := configs[1]
		config.Args = []string{s.binary.Path}
		want := s.interpret(t, config, plainest)
		s.replays(t, config, want)
		if diff := cmp.Diff(want.ending, s.onThreads(t)); diff != "" {
			t.Errorf("on OS threads (-machine +built):\n%s", diff)
		}
	})
}

var generated = flag.Uint64("generated", 12, "how many generated programs to replay")

func TestGeneratedPrograms(t *testing.T) {
	t.Parallel()
	subjects, settings := make([]*subject, *generated), map[*subject]sched.Config{}
	for seed := range *generated {
		program := gen.New(seed)
		if seed%4 == 3 {
			program = gen.NewTasks(seed)
		}
		subjects[seed] = compile(t, program.Name, program.Source)
		settings[subjects[seed]] = program.Config
	}
	for batch := range slices.Chunk(subjects, 100) {
		buildAll(t, Quick, batch...)
	}
	each(t, subjects, func(t *testing.T, s *subject) {
		for seed := range uint64(5) {
			s.replays(t, settings[s], s.interpret(t, settings[s], wander(seed)))
		}
	})
}

func TestCorrectPrograms(t *testing.T) {
	t.Parallel()
	for _, mode := range []Mode{Quick, Debug} {
		subjects := compileFiles(t, "testdata/correct/*.pep")
		buildAll(t, mode, subjects...)
		each(t, subjects, func(t *testing.T, s *subject) {
			if found := s.crossCheck(t, 6); found != nil {
				t.Errorf("random runs found %v", found)
			}
			for range 15 {
				if got := s.onThreads(t); got.Status != 0 {
					t.Fatalf("on OS threads: %+v", got)
				}
			}
		})
	}
}

func TestRacyPrograms(t *testing.T) {
	t.Parallel()
	want := map[string][]sched.Kind{
		"stale_reads.pep": {sched.Assertion},
		"lock_cycle.pep":  {sched.Deadlock}, "read_twice.pep": {sched.Deadlock}, "lost_wakeup.pep": {sched.Deadlock},
	}
	subjects := compileFiles(t, "testdata/racy/*.pep")
	buildAll(t, Quick, subjects...)
	each(t, subjects, func(t *testing.T, s *subject) {
		if found := s.crossCheck(t, 60); !slices.Equal(found, want[s.name]) {
			t.Errorf("random runs found %v, want %v", found, want[s.name])
		}
	})
}
