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
	"pepcheck/explore/dpor"
	"pepcheck/explore/gen"
	"pepcheck/explore/internal/reductions"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/plain"
	"pepcheck/explore/sample"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/machine"
	"pepcheck/trace"
)

// A prover is a search that must agree with plain enumeration.
type prover struct {
	name   string
	search search.Func
	modes  []mode
}

func tuned(t tuning.Tuning) search.Func { return states.Search(search.Options{Tuning: t}) }

// only turns every reduction off but some.
func only(names ...string) []string {
	return slices.DeleteFunc(slices.Clone(reductions.Names), func(name string) bool { return slices.Contains(names, name) })
}

var provers = func() []prover {
	list := []prover{
		{"states", tuned(tuning.Tuning{AuditAll: true}), everyMode},
		{"states with stubborn sets", tuned(tuning.Tuning{Eager: []string{"stubborn"}}), everyMode[1:]},
		{"states with projection", tuned(tuning.Tuning{Eager: []string{"projection"}, AuditAll: true}), everyMode[:2]},
		{"states with both", tuned(tuning.Tuning{Eager: []string{"stubborn", "projection"}}), everyMode[1:2]},
		{"hasty states on two cores", states.Search(search.Options{Jobs: 2, Tuning: tuning.Tuning{Hasty: true, AuditAll: true}}), everyMode},
		{"dpor", patientDPOR, everyMode},
	}
	for _, name := range reductions.Names {
		list = append(list, prover{"states without " + name, tuned(tuning.Tuning{Off: []string{name}}), everyMode[1:2]})
	}
	for _, name := range []string{"fusion", "symmetry", "stubborn"} {
		list = append(list, prover{"states with only " + name, tuned(tuning.Tuning{Off: only(name), Eager: []string{name}}), everyMode[:2]})
	}
	return list
}()

var errUnfinished = errors.New("the search gave up")

// patient lets a search give up: DPOR does not suit every program, and its executions
// can far outnumber the states. What it has found by then must still be real.
func patient(start func(search.Options) search.Func, options search.Options) search.Func {
	return func(ctx context.Context, task *search.Task) error {
		options := options
		options.Room = func(uint64) bool { return task.Transitions.Load() < *patience }
		err := start(options)(ctx, task)
		if errors.Is(err, dpor.ErrUnsuited) || errors.Is(err, search.ErrMemory) {
			return errUnfinished
		}
		return err
	}
}

var patientDPOR = patient(dpor.Search, search.Options{Tuning: tuning.Tuning{AuditAll: true}})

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
func (s subject) races(err error) bool { return s.mayRace && errors.Is(err, machine.ErrRace) }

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
func (s subject) crossCheck(t *testing.T, truth findings, named ...string) (unfinished map[string]bool) {
	t.Helper()
	unfinished = map[string]bool{}
	for _, prover := range provers {
		if len(named) > 0 && !slices.Contains(named, prover.name) {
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
			if t.Failed() && flag.Lookup("test.failfast").Value.String() == "true" {
				return unfinished // the same fault may send a later search astray for ever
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
