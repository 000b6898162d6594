package lower_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/compiler/internal/runtest"
	"pepcheck/internal/ir"
)

// What programs do is tested in compiler/testdata/run. These tests are about what
// no run shows: the work that lowering leaves out, and the names that it gives.

func lower(t *testing.T, text string) *ir.Program {
	t.Helper()
	return runtest.Case{Path: "test.pep", Text: "import async;\n" + text}.Compile(t)
}

func function(t *testing.T, program *ir.Program, name string) *ir.Func {
	t.Helper()
	i := slices.IndexFunc(program.Funcs, func(f *ir.Func) bool { return f.Name == name })
	if i < 0 {
		t.Fatalf("no function is called %s", name)
	}
	return program.Funcs[i]
}

func TestOnlyWhatReachesADestructorOrAWeakTargetIsCounted(t *testing.T) {
	program := lower(t, `
struct Loud { destruct {} }
struct Target {}
struct Plain { var text: String; var weak: Weak<Target>; }
struct Listed { var all: Loud[]; }
struct Calls { var f: () => void; }
struct Pure { var f: () => int; }
trait Erased {}
extend Loud with Erased;
struct Hides { var any: Erased; }
struct Locks { var mutex: async.Mutex<Loud>; }
main() {
    var loud = Loud();
    Hides().any = loud;
    Calls().f = () => { loud; };
    var n = 1;
    Pure().f = () => n;
    (Plain(), Listed(), Locks());
}`)
	var counted []string
	for _, typ := range program.Types {
		if typ.Counted && !typ.Library && typ.Kind == ir.Object && typ.Invoke == nil {
			counted = append(counted, typ.Name)
		}
	}
	slices.Sort(counted)
	if diff := cmp.Diff([]string{"Calls", "Hides", "Listed", "Locks", "Loud", "Target"}, counted); diff != "" {
		t.Error(diff)
	}
}

func TestLendingASharedObjectTakesNoStep(t *testing.T) {
	program := lower(t, `
[Shared] struct Badge { destruct {} }
[Shared] struct Wallet { const badge = Badge(); }
const kept = Badge();
show(badge: Badge) {}
lend(wallet: Wallet) {
    var badge = wallet.badge;
    show(badge);
    show(kept);
}
main() { lend(Wallet()); }`)
	if listing := function(t, program, "lend").String(); strings.Contains(listing, "retain") || strings.Contains(listing, "release") {
		t.Error(listing)
	}
}

func TestCodeIsTight(t *testing.T) {
	program := lower(t, `
const STEP = 2;
struct Node { var next: Node; var n: int; }
walk(node: Node, i: int) {
    while (i < 9) { i = i + STEP; }
    i = node.next.next.n;
    if (STEP > 2) { print("never"); }
    assert(i > 0, "positive");
}
main() { walk(Node(), 0); }`)
	_, got, _ := strings.Cut(function(t, program, "walk").String(), "\n")
	const want = `	b1: loop {
		%2: bool = i%1 >= 9
		if %2 {
			break b1
		}
		i%1: int = i%1 + 2
	}
	i%1: int = node%0.next.next.n
	%3: bool = i%1 <= 0
	if %3 {
		fail assertion "positive"
	}
	return
}
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if len(program.Globals) > 0 {
		t.Errorf("the program keeps %v", program.Globals)
	}
}

func TestAnAssertFormatsNumbersOnlyWhenItFails(t *testing.T) {
	check := function(t, lower(t, `check(n: int) { assert(n > 0, $"n is {n}"); } main() { check(1); }`), "check")
	if slices.ContainsFunc(check.Body, func(s ir.Stmt) bool { _, call := s.(*ir.Call); return call }) {
		t.Error(check)
	}
}

func TestKernelObjectsAreNamedAfterWhereTheyGo(t *testing.T) {
	program := lower(t, `
struct Fork {}
struct Table { var seats = async.Semaphore(2); }
const meals = async.Atomic<int>(0);
pass(inbox: async.Channel<int>): async.Latch { return async.Latch(1); }
main() {
    var forks = [async.Mutex<Fork>(Fork())];
    forks.append(async.Mutex<Fork>(Fork()));
    var free = forks[0].condition();
    pass(async.Channel<int>());
    Table();
}`)
	got := map[string][]ir.Kind{}
	for _, f := range program.Funcs {
		ir.Walk(f.Body, func(s ir.Stmt) {
			if label, ok := s.(*ir.Label); ok {
				got[label.Name] = append(got[label.Name], label.X.OperandType().Kind)
			}
		})
	}
	want := map[string]ir.Kind{"meals": ir.Atomic, "forks": ir.Lock, "free": ir.Condition, "inbox": ir.Cell, "Latch": ir.Cell, "seats": ir.Cell}
	for name, kind := range want {
		if !slices.Contains(got[name], kind) {
			t.Errorf("%q labels the kinds %v, want %v among them", name, got[name], kind)
		}
	}
	if len(got) != len(want) {
		t.Errorf("the labels are %v", got)
	}
}
