package compiler

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/compiler/internal/tree"
	"pepcheck/compiler/load"
	"pepcheck/compiler/types"
	"pepcheck/internal/source"
)

// elements declare a type T_N, and differ in each way that the library could tell.
var elements = []string{
	`struct T_N { var id: int; }`,
	`struct T_N { var name: String; var more: int[]; }`,
	`[Value] struct T_N { var id: int; }`,
	`[Value] struct T_N { var name: int[]; }`,
	`[Shared] struct T_N { const id: int; }`,
	`[Equatable] struct T_N { var id: int; }`,
	`[NotCopyable("no")] struct T_N { var id: int; }`,
	`enum T_N { A, B }`,
	`enum T_N { A(id: int), B }`,
	`trait T_N { id(): int; }`,
	`struct T_N { var run: () => void; }`,
	`struct T_N { var lock: async.Mutex<String>; }`,
	`struct T_N { destruct {} }`,
	`struct T_N { to_string(): String { relock_N(); return "t"; } }`,
	`struct T_N { ==(other: T_N): bool { relock_N(); return true; } }`,
	`struct T_N { ==(other: T_N): bool { return true; } } hash<T_N>(value: T_N): ulong { relock_N(); return 1; }`,
	`struct T_N {} extend T_N with Comparable { compare(other: T_N): int { relock_N(); return 0; } }`,
	`struct T_N {} extend T_N with Copyable<T_N> { copy(): T_N { return T_N(); } }`,
	`struct T_N {} extend Optional<T_N> { to_string(): String { relock_N(); return "t"; } }`,
	`struct T_N {} extend Optional<T_N> with Iterable<int> { iterate(): Iterator<int> { return [1].iterate(); } }`,
}

// uses hand an x, which is a T_N, and xs, an array of them, to the library.
var uses = []string{
	`xs.append(x); xs.insert(0, x); for (var y in xs) { x = y; }`,
	`xs.contains(x);`,
	`xs.sort();`,
	`var all = [xs]; all.sort();`,
	`xs.iterate().to_set();`,
	`print($"{(Optional<T_N>.Value(x), 1)}");`,
	`copy([xs]);`,
	`HashMap<T_N, int>().insert(x, 1);`,
	`HashMap<(T_N, int), T_N>().insert((x, 1), x);`,
	`Map<T_N, T_N>().insert(x, x);`,
	`xs.iterate().filter((y) => { relock_N(); return true; }).count();`,
	`var all: Iterator<T_N> = xs.iterate(); all.next();`,
	`async.Channel<T_N>(1).send(x);`,
	`async.Channel<T_N>(1).receive().value();`,
	`async.RwLock<T_N>(x);`,
	`with (var kept = async.Mutex<HashMap<int, T_N>>(HashMap<int, T_N>()).lock()) { kept.insert(1, x); }`,
	`var all = Array<(T_N, async.Mutex<String>)>(); all.append((x, lock_N)); with (all.iterate().current().1.lock()) { relock_N(); }`,
}

// The lock is held around the use, so lockorder warns if it sees that relock_N is reached.
const usingElement = `
%s
const lock_N = async.Mutex<String>("");
relock_N() { with (lock_N.lock()) {} }
use_N(given: T_N, xs: T_N[]) { var x = given; with (lock_N.lock()) { %s } }
`

// Each element comes after those that the use accepts, so that it would be taken to be
// like one of them, were their difference overlooked.
func TestAnOutlineTellsTypesApart(t *testing.T) {
	leftOut := 0
	for _, use := range uses {
		t.Run(use, func(t *testing.T) {
			var accepted, refused []string
			for i, element := range elements {
				unit := strings.ReplaceAll(fmt.Sprintf(usingElement, element, use), "_N", fmt.Sprint(i))
				if program, _ := types.Check(loadText(t, unit)); program != nil {
					accepted = append(accepted, unit)
				} else {
					refused = append(refused, unit)
				}
			}
			if len(accepted) == 0 {
				_, diagnostics := types.Check(loadText(t, refused[0]))
				t.Fatalf("no element is accepted: %s", diagnostics[0].Message)
			}
			for _, unit := range refused {
				compareOutline(t, loadText(t, strings.Join(accepted, "")+unit))
			}
			// With tasks, bodies that have already stood for others are checked again.
			for _, main := range []string{"", "main() { async.run(() => {}); }"} {
				leftOut += compareOutline(t, loadText(t, strings.Join(accepted, "")+main))
				slices.Reverse(accepted)
			}
		})
	}
	if leftOut == 0 {
		t.Error("no body was left out")
	}
}

func TestAnOutlineReportsWhatTheWholeCheckDoes(t *testing.T) {
	for _, pattern := range []string{"safety/testdata/*.pep", "lockorder/testdata/*.pep", "types/testdata/*.pep", "testdata/run/*.pep"} {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Errorf("no file matches %s", pattern)
		}
		for _, path := range paths {
			if loaded, _ := load.Load(path, Options{}.config()); loaded != nil {
				t.Run(path, func(t *testing.T) { compareOutline(t, loaded) })
			}
		}
	}
}

func loadText(t *testing.T, text string) *load.Program {
	t.Helper()
	config := Options{}.config()
	config.Sources = map[string]string{"like.pep": "import async;" + text}
	loaded, diagnostics := load.Load("like.pep", config)
	if loaded == nil {
		t.Fatalf("%s: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
	return loaded
}

// compareOutline holds a program's outline to its whole check, and returns how many bodies were left out.
func compareOutline(t *testing.T, loaded *load.Program) (leftOut int) {
	t.Helper()
	whole, want := checkWith(loaded, types.Check)
	brief, got := checkWith(loaded, outline)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the outline reports otherwise (-whole +outline):\n%s", diff)
	}
	if whole == nil || brief == nil {
		return 0
	}
	if diff := cmp.Diff(usersFuncs(whole), usersFuncs(brief)); diff != "" {
		t.Errorf("the outline reaches other functions of the user's (-whole +outline):\n%s", diff)
	}
	checked := map[string]*types.Func{}
	for _, f := range whole.Funcs {
		checked[identify(f)] = f
	}
	for _, f := range brief.Funcs {
		if f.Like == nil {
			continue
		}
		leftOut++
		if full := checked[identify(f)]; full.Mutates != f.Mutates || !slices.Equal(skeleton(full), skeleton(f.Like)) {
			t.Errorf("%s is not like %s", f, f.Like)
		}
	}
	return leftOut
}

func checkWith(loaded *load.Program, checkTypes typeCheck) (program *types.Program, reported []string) {
	_, diagnostics := checkLoaded(loaded, nil, func(loaded *load.Program) (_ *types.Program, diagnostics []source.Diagnostic) {
		program, diagnostics = checkTypes(loaded)
		return program, diagnostics
	})
	for _, d := range diagnostics {
		reported = append(reported, fmt.Sprintf("%s: %s", d.Span.Position(), d.Message))
		for _, note := range d.Notes {
			reported = append(reported, note.Message)
		}
	}
	return program, reported
}

func identify(f *types.Func) string { return fmt.Sprint(f, f.Span.Start, len(f.Params)) }

func usersFuncs(program *types.Program) (names []string) {
	for _, f := range program.Funcs {
		if !f.Library {
			names = append(names, identify(f))
		}
	}
	slices.Sort(names)
	return names
}

// A bone is a node of a body, without the names of types.
type bone struct {
	at, callee source.Span
	kind       types.Kind
	threadSafe bool
}

func skeleton(f *types.Func) (bones []bone) {
	tree.Walk(f.Body, func(n tree.Node) {
		b := bone{at: n.Pos()}
		if x, ok := n.(types.Expr); ok {
			b.kind, b.threadSafe = x.Type().Kind, x.Type().ThreadSafe()
		}
		if call, ok := n.(*types.Call); ok {
			b.callee = call.Func.Span
		}
		bones = append(bones, b)
	})
	return bones
}
