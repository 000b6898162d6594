package explore_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pepcheck/compiler"
	"pepcheck/explore/gen"
	"pepcheck/explore/plain"
	"pepcheck/explore/sample"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/trace"
)

// provers are the searches that must agree with plain enumeration.
var provers = []struct {
	name   string
	search search.Func
	modes  []mode
}{
	{"states", states.Search(states.Options{AuditAll: true}), everyMode},
	{"states without fusion", states.Search(states.Options{NoFusion: true}), everyMode[:2]},
	{"states without symmetry", states.Search(states.Options{NoSymmetry: true}), everyMode[:2]},
	{"states without the flow analysis", states.Search(states.Options{NoFlow: true}), everyMode[:2]},
	{"states without the monitor", states.Search(states.Options{NoMonitor: true}), everyMode[:2]},
	{"states with all views", states.Search(states.Options{AllViews: true}), everyMode[:2]},
	{"states with stubborn sets", states.Search(states.Options{EagerSets: true}), everyMode},
	{"states with only stubborn sets", states.Search(states.Options{EagerSets: true, NoFusion: true, NoSymmetry: true, AllViews: true}), everyMode[1:]},
	{"states with only fusion", states.Search(states.Options{NoSets: true, NoSymmetry: true, AllViews: true}), everyMode[:2]},
	{"states with only symmetry", states.Search(states.Options{NoSets: true, NoFusion: true, AllViews: true}), everyMode[:2]},
	{"states with cores and stubborn sets", states.Search(states.Options{AuditAll: true, EagerCores: true, EagerSets: true}), everyMode[1:]},
	{"states with cores", states.Search(states.Options{AuditAll: true, EagerCores: true}), everyMode},
	{"hasty states on two cores", states.Search(states.Options{AuditAll: true, Hasty: true, Jobs: 2}), everyMode},
	{"dpor", dpor, everyMode},
}

var errUnfinished = errors.New("the search gave up")

// patient lets a search give up: DPOR does not suit every program, and its executions
// can far outnumber the states. What it has found by then must still be real.
func patient(start func(states.Options) search.Func, options states.Options) search.Func {
	return func(ctx context.Context, task *search.Task) error {
		options := options
		options.Room = func(uint64) bool { return task.Transitions.Load() < *patience }
		err := start(options)(ctx, task)
		if errors.Is(err, states.ErrUnsuited) || errors.Is(err, states.ErrMemory) {
			return errUnfinished
		}
		return err
	}
}

var dpor = patient(states.DPOR, states.Options{AuditAll: true})

var patience = flag.Int64("patience", 1<<13, "how many transitions DPOR may take on one program")

func sampleBriefly(ctx context.Context, task *search.Task) error {
	sampler, err := sample.New(ctx, task, sample.Options{})
	if err != nil {
		return err
	}
	return sampler.Advance(1000)
}

// A mode is how much a search is asked to find.
type mode string

const (
	firstBug     mode = "first bug"
	allBugs      mode = "all bugs"
	withOutcomes mode = "outcomes"
)

var everyMode = []mode{withOutcomes, allBugs, firstBug}

// A subject is a compiled program.
type subject struct {
	program *vm.Program
	config  sched.Config
	mayRace bool
}

func compile(t *testing.T, p gen.Program) subject {
	t.Helper()
	lowered, diagnostics := compiler.CompileSource(p.Name, p.Source, compiler.Options{})
	if lowered == nil {
		t.Fatalf("%s: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
	program, err := vm.Compile(lowered)
	if err != nil {
		t.Fatal(err)
	}
	return subject{program, p.Config, p.MayRace()}
}

// findings is what all searches must agree on. Where threads wait or spin is not
// part of it, since a reduction may reach only some of the equivalent places.
type findings struct {
	Bugs     []string // the key of each failure, and the kind of each other bug
	Outcomes []string
}

// search runs one search, and checks that its witnesses show what they claim.
func (s subject) search(run search.Func, m mode) (found findings, err error) {
	// Only a search that has gone astray gets anywhere near this.
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	defer func() { // so that the program is still named
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	task := &search.Task{Program: s.program, Config: s.config, All: m == allBugs, Outcomes: m == withOutcomes}
	err = run(ctx, task)
	for _, key := range task.Keys() {
		run := task.Run(key)
		finding, err := trace.Explain(s.program, task.Options(ctx), run)
		if err != nil {
			return found, fmt.Errorf("the witness of %s, %v: %w", key, run, err)
		}
		shown := fmt.Sprintf("%s %s:%d:%d", finding.Kind, finding.File, finding.Line, finding.Column)
		if run.Kind == sched.Deadlock || run.Kind == sched.Livelock {
			shown = string(finding.Kind)
		} else if shown != key {
			return found, fmt.Errorf("the witness of %s shows %s", key, shown)
		}
		found.Bugs = append(found.Bugs, shown)
	}
	slices.Sort(found.Bugs)
	found.Bugs = slices.Compact(found.Bugs)
	for _, outcome := range task.Endings() {
		text := strings.Join(strings.Fields(outcome.Stdout), " ")
		if outcome.Exit != 0 {
			text += fmt.Sprintf("(exit %d)", outcome.Exit)
		}
		found.Outcomes = append(found.Outcomes, text)
	}
	return found, err
}

// within reports whether all that f has, all has too.
func (f findings) within(all findings) bool {
	subset := func(a, b []string) bool {
		return !slices.ContainsFunc(a, func(s string) bool { return !slices.Contains(b, s) })
	}
	return subset(f.Bugs, all.Bugs) && subset(f.Outcomes, all.Outcomes)
}

// races reports whether a search gave up at a data race that the program may well have.
func (s subject) races(err error) bool { return s.mayRace && errors.Is(err, vm.ErrRace) }

// consult returns what an oracle finds, or skips a program that is too large for it or races.
func (s subject) consult(t *testing.T, oracle search.Func) findings {
	t.Helper()
	truth, err := s.search(oracle, withOutcomes)
	if errors.Is(err, plain.ErrTooLarge) || s.races(err) {
		t.Skip(err)
	} else if err != nil {
		t.Fatalf("the oracle: %v", err)
	}
	return truth
}

// crossCheck holds every other search, or only those named, to what the oracle
// found. It returns those that gave up.
func (s subject) crossCheck(t *testing.T, truth findings, only ...string) (unfinished map[string]bool) {
	t.Helper()
	unfinished = map[string]bool{}
	for _, prover := range provers {
		if len(only) > 0 && !slices.Contains(only, prover.name) {
			continue
		}
		for _, m := range prover.modes {
			want := truth
			if m != withOutcomes {
				want.Outcomes = nil
			}
			got, err := s.search(prover.search, m)
			switch {
			case errors.Is(err, errUnfinished), errors.Is(err, search.ErrStopped) && len(got.Bugs) == 1:
				unfinished[prover.name] = unfinished[prover.name] || errors.Is(err, errUnfinished)
				if !got.within(want) {
					t.Errorf("%s, %s: found %v, but there is only %v", prover.name, m, got, want)
				}
			case s.races(err):
			case err != nil:
				t.Errorf("%s, %s: %v", prover.name, m, err)
			case !cmp.Equal(want, got):
				t.Errorf("%s, %s (-oracle +got):\n%s", prover.name, m, cmp.Diff(want, got))
			}
		}
	}
	got, err := s.search(sampleBriefly, withOutcomes)
	if err != nil {
		t.Errorf("sample: %v", err)
	} else if !got.within(truth) {
		t.Errorf("sample: found %v, but there is only %v", got, truth)
	}
	return unfinished
}
