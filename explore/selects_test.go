package explore_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"pepcheck/explore/abstract"
	"pepcheck/explore/gen"
	"pepcheck/explore/internal/reductions"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/plain"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
)

// TestGeneratedSelects holds that a program keeps its bugs and warnings when each Select is one step, but
// for a livelock, which must leave a cycle.
func TestGeneratedSelects(t *testing.T) {
	var compared uint64
	for seed := *firstSeed; seed < *firstSeed+*programs/4; seed++ {
		p := gen.NewSelects(seed)
		t.Run(p.Name, func(t *testing.T) {
			s := compile(t, p)
			exact := &search.Task{Program: s.program, Config: s.config, All: true, Warnings: &search.Warnings{}}
			variant := takingAnyArm(t, s.program.Source)
			truth := s.consult(t, plain.Search)
			program, err := bytecode.Compile(s.program.Source, variant)
			if err := errors.Join(err, tuned(tuning.Tuning{})(t.Context(), exact)); err != nil {
				t.Fatal(err)
			}
			compared++
			for _, options := range []search.Options{{Tuning: tuning.Tuning{AuditAll: true}}, {Tuning: tuning.Tuning{Eager: reductions.Names}}, {Tuning: tuning.Tuning{Hasty: true}, Jobs: 2}} {
				task := &search.Task{Program: program, Config: s.config, All: true, Warnings: &search.Warnings{WantsCircles: true}}
				if err := states.Search(options)(t.Context(), task); err != nil {
					t.Fatalf("%v\n%s", err, p.Source)
				}
				found := append(task.Keys(), task.Warnings.Keys()...)
				for _, bug := range slices.Concat(truth.Bugs, exact.Warnings.Keys()) {
					kept := slices.ContainsFunc(found, func(key string) bool { return key == bug || strings.HasPrefix(key, bug+" ") })
					if !kept && (strings.HasPrefix(bug, string(sched.Assertion)) || bug == string(sched.Deadlock) || !task.Warnings.MayCircle.Load()) {
						t.Errorf("%+v loses the %s of:\n%s", options, bug, p.Source)
					}
				}
			}
		})
	}
	if t.Logf("%d programs were compared", compared); compared < *programs/16 {
		t.Error("that is too few")
	}
}

// takingAnyArm returns the variant that has whole Selects and leaves out nothing else.
func takingAnyArm(t *testing.T, p *ir.Program) vm.Variant {
	i := slices.IndexFunc(p.Funcs, func(f *ir.Func) bool { return f.Short == "_takes_any_arm" })
	if i < 0 {
		t.Skip("it has no Select")
	}
	yes := func(func(*ir.Type) *ir.Local) []ir.Stmt {
		return []ir.Stmt{&ir.Return{Value: &ir.Const{Type: p.Funcs[i].Result, Bits: 1}}}
	}
	return vm.Variant{Rewrites: map[ir.Stmt]bytecode.Rewrite{p.Funcs[i].Body[0]: yes}}
}

func TestWholeSelects(t *testing.T) {
	const frame = `import async;
		const a = async.Channel<int>(1);
		const b = async.Channel<int>(1);
		either(): int {
			var s = async.Select<int>();
			s.send(a, 0, (): int => 0);
			s.send(b, 0, (): int => 1);
			return s.wait().value();
		}
		`
	for name, c := range map[string]struct {
		main   string
		clock  sched.Clock
		proved bool
	}{
		"one arm is full":               {`main() { var t = async.Thread.spawn(() => { assert(either() == 1 || a.count == 1, "sent"); }); a.try_send(1); t.join(); }`, sched.AnyClock, true},
		"only the order of looks holds": {`main() { assert(either() == 0, "first"); }`, sched.AnyClock, false},
		"a livelock":                    {`main() { while (either() == 0) { a.receive(); } }`, sched.AnyClock, false},
		"time passes":                   {`main() { var t = async.Thread.spawn(() => { async.Thread.sleep(1); }); either(); t.join(); }`, sched.IdleClock, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := compile(t, gen.Program{Name: "selects.pep", Source: frame + c.main})
			var proof abstract.Proof
			run := func(ctx context.Context, task *search.Task, _ int64) error { return tuned(tuning.Tuning{})(ctx, task) }
			task := &search.Task{Program: s.program, Config: sched.Config{Memory: sched.ReleaseAcquire, Clock: c.clock}}
			if err := abstract.Search(abstract.Options{Search: run, Proof: &proof})(t.Context(), task); proof.Selects != c.proved {
				t.Errorf("got %v, %+v", err, proof)
			}
		})
	}
}
