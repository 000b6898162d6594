package trace_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pepcheck/reports"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/trace"
	"pepcheck/trace/internal/tracetest"
)

func load(t testing.TB, path string) tracetest.Program {
	return tracetest.Compile(t, filepath.Base(path), tracetest.Read(t, path))
}

// spell writes out all of a finding.
func spell(f *result.Finding) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s, at line %d\n", reports.Headline(f), f.Line)
	for i, s := range f.Steps {
		if i == len(f.Steps)-f.Cycle {
			b.WriteString("for ever:\n")
		}
		fmt.Fprintf(&b, "%d %s: %s", s.Line, s.Thread, reports.StepText(&s))
		if s.Takes {
			b.WriteString(strings.TrimRight("; takes "+s.Lock, " "))
		} else if s.Frees {
			b.WriteString(strings.TrimRight("; frees "+s.Lock, " "))
		}
		if s.State != "" {
			b.WriteString("; now " + s.State)
		}
		for _, g := range s.Guarded {
			b.WriteString("; " + g.Object + " holds " + g.State)
		}
		b.WriteString("\n")
	}
	for _, w := range f.Waits {
		for _, h := range w.Holds {
			fmt.Fprintln(&b, w.Thread, reports.HoldText(h))
		}
		if b.WriteString(w.Thread + " " + reports.WaitText(&w)); w.InCycle {
			b.WriteString(", in the cycle")
		}
		b.WriteString("\n")
	}
	for _, need := range f.Needs {
		fmt.Fprintln(&b, need)
	}
	return b.String() + f.Output
}

func TestExplain(t *testing.T) {
	tracetest.Each(t, "testdata/explain/*.pep", func(t *testing.T, path string) {
		p := load(t, path)
		finding, err := trace.Explain(p.Program, p.Options(), p.Witness(t))
		if err != nil {
			t.Fatal(err)
		}
		tracetest.Expect(t, path, spell(&finding))
	})
}

func TestExplainLastKeepsTheEndAndWhatTheBugNeeds(t *testing.T) {
	const listed = 2
	tracetest.Each(t, "testdata/explain/*.pep", func(t *testing.T, path string) {
		p := load(t, path)
		run := p.Witness(t)
		want, err := trace.Explain(p.Program, p.Options(), run)
		got, failure := trace.ExplainLast(listed, p.Program, p.Options(), run)
		if err != nil || failure != nil {
			t.Fatal(err, failure)
		}
		omitted := max(0, len(want.Steps)-listed)
		if got.Omitted != omitted || !reflect.DeepEqual(got.Steps, want.Steps[omitted:]) || got.Cycle != min(want.Cycle, listed) ||
			!slices.Equal(got.Needs[:len(want.Needs)], want.Needs) || omitted > 0 && len(got.Needs) == len(want.Needs) ||
			!strings.HasSuffix(want.Output, got.Output) {
			t.Errorf("got\n%s\nfor the end of\n%s", spell(&got), spell(&want))
		}
	})
}

func TestExplainRefusesWhatIsNoWitness(t *testing.T) {
	for _, name := range []string{"corpus/lease_name_index", "corpus/seat_check_then_book", "corpus/spin_lock_early_return", "explain/endless"} {
		p := load(t, "testdata/"+name+".pep")
		run := p.Witness(t)
		last := run.Steps[len(run.Steps)-1]
		last.Choice = 9
		for how, spoilt := range map[string]sched.Run{
			"no steps":         {Kind: run.Kind},
			"another kind":     {Kind: sched.Panic, Steps: run.Steps, Cycle: run.Cycle},
			"one step short":   {Kind: run.Kind, Steps: run.Steps[:len(run.Steps)-1], Cycle: max(run.Cycle-1, 0)},
			"no such choice":   {Kind: run.Kind, Steps: append(slices.Clone(run.Steps[:len(run.Steps)-1]), last), Cycle: run.Cycle},
			"all in the cycle": {Kind: run.Kind, Steps: run.Steps, Cycle: len(run.Steps)},
			"too long a cycle": {Kind: run.Kind, Steps: run.Steps, Cycle: len(run.Steps) + 1},
		} {
			if f, err := trace.Explain(p.Program, p.Options(), spoilt); err == nil {
				t.Errorf("%s, %s: got %s", name, how, reports.Headline(&f))
			}
		}
	}
}

func TestSpuriousWakeupsMakeNoLivelock(t *testing.T) {
	p := tracetest.Compile(t, "a.pep", `import async;
		struct S { var n: int; }
		const m = async.Mutex<S>(S());
		const c = m.condition();
		main(): int { with (var s = m.lock()) { while (s.n == 0) { c.wait(); } } return 0; }`)
	steps := []sched.Step{{Op: sched.Lock}, {Op: sched.Wait}, {Op: sched.Wake, Choice: sched.Spurious}, {Op: sched.Wait}}
	if _, err := trace.Explain(p.Program, p.Options(), sched.Run{Kind: sched.Deadlock, Steps: steps}); err != nil {
		t.Fatal(err)
	}
	if _, err := trace.Explain(p.Program, p.Options(), sched.Run{Kind: sched.Livelock, Steps: steps, Cycle: 2}); err == nil {
		t.Error("the cycle was taken for a livelock")
	}
}
