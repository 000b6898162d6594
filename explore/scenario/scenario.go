// Package scenario checks a user's type for linearizability by making up the
// programs that call it, as Lincheck does (Koval et al., 2023), but all of them up
// to a bound and under every schedule.
//
// A harness is Pepper code that is compiled with the user's file. One harness
// covers all the scenarios of one shape, such as "two calls beside one": each call
// is picked by a Choose step, so that scenarios share their states. Shapes go from
// the fewest calls up, and each ends with an observation of what the threads left. The
// picks of a smallest failure are then written out as a harness of their own, and that
// is what the user sees.
package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"pepcheck/compiler"
	"pepcheck/compiler/watch"
	"pepcheck/explore"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/trace"
)

// Options say which scenarios to check, and how.
type Options struct {
	Type    string   // perhaps with type arguments, and with its constructor's
	Model   string   // "" for the type itself
	Methods []string // nil for all
	Threads int
	Calls   int // for each thread
	Values  int // for each parameter

	Compile compiler.Options
	Search  explore.Options // Time is for all scenarios together; Save is not used

	// Save stores a failing run, with what Compile needs to make its program again.
	Save func(program *ir.Program, linearizable, harness string, run sched.Run) (string, error)
}

type checker struct {
	Options
	path    string
	subject *subject
}

// Check explores the scenarios of a type in the program at path. An error from
// options.Save is returned beside the full report.
func Check(ctx context.Context, path string, options Options) (result.Report, error) {
	started, s := time.Now(), &checker{Options: options, path: path}
	whole, diagnostics := s.prepare()
	if whole == nil {
		return result.Report{Program: path, Verdict: result.Rejected, Diagnostics: diagnostics}, nil
	}
	searching, cancel := explore.WithBudget(ctx, s.Search.Time)
	defer cancel()
	var report result.Report
	var stats result.Stats
	var err error
	all := shapes(s.Threads, s.Calls)
	for i, shape := range all {
		p := s.subject.observed(shape)
		report, err = s.explore(searching, p, true)
		stats.States, stats.Transitions = stats.States+report.Stats.States, stats.Transitions+report.Stats.Transitions
		stats.Collision += report.Stats.Collision
		if report.Verdict == result.Bug && err == nil {
			report, err = s.present(ctx, s.smallest(searching, p, all[i:]))
		}
		if report.Verdict == result.Inconclusive {
			report.Advice = []string{fmt.Sprintf("the scenarios of fewer than %s pass; allow more --time, or lower --threads, --calls or --values, or name fewer --methods",
				english.Plural(sum(shape), "call", ""))}
		}
		if report.Verdict != result.Verified || err != nil {
			break
		}
	}
	stats.Strategy, stats.Seconds = report.Stats.Strategy, time.Since(started).Seconds()
	report.Program, report.Stats, report.Diagnostics = path, stats, diagnostics
	report.Assumptions = append(s.assumptions(), report.Assumptions...)
	return report, err
}

// smallest looks among the shapes for a scenario that fails without a last observation,
// in no more calls than one that has failed with it.
func (s *checker) smallest(ctx context.Context, failing *plan, shapes [][]int) *plan {
	for _, shape := range shapes {
		if sum(shape) > failing.calls {
			break
		}
		p := s.subject.plan(shape)
		if report, err := s.explore(ctx, p, true); report.Verdict == result.Bug && err == nil {
			return p
		}
	}
	return failing
}

// present explores one failing scenario, with a budget of its own.
func (s *checker) present(ctx context.Context, p *plan) (result.Report, error) {
	alone, cancel := explore.WithBudget(context.WithoutCancel(ctx), s.Search.Time)
	defer cancel()
	report, err := s.explore(alone, p, false)
	report.Complete = false
	for i := range report.Findings {
		if made := p.construct[0]; !strings.HasSuffix(made, "()") {
			report.Findings[i].Needs = append(report.Findings[i].Needs, "the object was made by "+made)
		}
	}
	return report, err
}

func (s *checker) linearizable() string { return strings.TrimSuffix(s.bareName()+"="+s.Model, "=") }

func (s *checker) bareName() string {
	name, _, _ := strings.Cut(s.subject.name, "<")
	return name
}

// prepare finds the type, and drops the methods whose calls cannot be judged. It
// returns a program that calls the rest, or nil.
func (s *checker) prepare() (*ir.Program, []source.Diagnostic) {
	declarations, diagnostics := compiler.Declarations(s.path, s.Compile)
	if source.HasErrors(diagnostics) {
		return nil, diagnostics
	}
	var err error
	if s.subject, err = newSubject(declarations, s.Type, s.Values); err == nil {
		err = s.subject.keep(s.Methods)
	}
	for err == nil {
		if s.subject.methods == nil {
			reasons := append([]string{fmt.Sprintf("'%s' has no method to call", s.subject.name)}, s.subject.skipped...)
			err = errors.New(strings.Join(reasons, "; "))
			break
		}
		var program *ir.Program
		harness, _ := s.subject.plan([]int{1}).harness()
		if program, diagnostics, err = Compile(s.path, s.Compile, s.linearizable(), harness); err == nil {
			return program, diagnostics
		}
		if unfit, ok := errors.AsType[*watch.Error](err); ok && s.Methods == nil && slices.Contains(s.subject.names(), unfit.Method) {
			s.subject.skip(unfit.Method, unfit.Message)
			err = nil
		}
	}
	return nil, append(diagnostics, Diagnostic(err))
}

// Diagnostic presents an error from Watch or Compile.
func Diagnostic(err error) source.Diagnostic {
	d := source.Diagnostic{Severity: source.Error, Code: "linearizable", Message: err.Error()}
	if unfit, ok := errors.AsType[*watch.Error](err); ok {
		d.Span = unfit.Span
	}
	return d
}

// explore searches a plan's scenarios. If one fails, it either narrows the plan
// to that scenario, or saves the run.
func (s *checker) explore(ctx context.Context, p *plan, narrow bool) (result.Report, error) {
	harness, picks := p.harness()
	program, diagnostics, err := Compile(s.path, s.Compile, s.linearizable(), harness)
	if program == nil {
		return result.Report{}, errors.Join(fmt.Errorf("a scenario no longer compiles: %v", diagnostics), err)
	}
	options := s.Search
	options.Save = func(run sched.Run, _ sched.Config) (string, error) {
		if narrow {
			return "", p.narrow(program, options.Config, run, picks)
		}
		return s.Save(program, s.linearizable(), harness, run)
	}
	report, err := explore.Explore(ctx, program, options)
	report.Files = program.Files
	return report, err
}

// narrow leaves in each slot what a run picked. A slot that it never came to
// follows a call that did not return, and keeps any one statement.
func (p *plan) narrow(program *ir.Program, config sched.Config, run sched.Run, picks map[int]*slot) error {
	machine, err := vm.Compile(program)
	if err != nil {
		return err
	}
	w, err := vm.NewWorld(machine, trace.Options(context.Background(), config))
	for i := 0; err == nil && i < len(run.Steps); i++ {
		step := run.Steps[i]
		if step.Op == sched.Choose {
			if at := w.Describe(step.Thread).Span.Position(); at.Path == harnessPath && picks[at.Line] != nil {
				*picks[at.Line] = (*picks[at.Line])[step.Choice:]
			}
		}
		err = w.Step(step)
	}
	if err != nil {
		return err
	}
	for _, line := range w.Log() {
		if line.Stream == sched.CallStream {
			p.calls++
		}
	}
	for _, s := range picks {
		*s = (*s)[:1]
	}
	return nil
}

// shapes returns the numbers of calls that up to this many threads can make, those
// with the fewest in all first. Threads are alike, so each shape is descending.
func shapes(threads, calls int) [][]int {
	all := [][]int{nil}
	for i := 0; i < len(all); i++ {
		for n := 1; len(all[i]) < threads && n <= slices.Min(append([]int{calls}, all[i]...)); n++ {
			all = append(all, append(slices.Clip(all[i]), n))
		}
	}
	slices.SortStableFunc(all, func(a, b []int) int { return cmp.Compare(sum(a), sum(b)) })
	return all[1:]
}

func sum(shape []int) (calls int) {
	for _, n := range shape {
		calls += n
	}
	return calls
}

func (s *checker) assumptions() []string {
	return append([]string{
		fmt.Sprintf("at most %s, with at most %s each, of %s",
			english.Plural(s.Threads, "thread", ""), english.Plural(s.Calls, "call", ""), english.WordSeries(s.subject.names(), "and")),
		fmt.Sprintf("each argument is one of %s", english.Plural(s.Values, "small value", "")),
		"the object is made by " + english.WordSeries(s.subject.construct, "or"),
		"after the joins, the object is observed by repeating one call",
	}, s.subject.skipped...)
}
