package watch

import (
	"slices"
	"testing"

	"pepcheck/compiler"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

const echo = `
enum Colour { Red, Green }
enum Shape { Dot, Box(side: int) }
struct Point { var x: short; var label: String; construct(x: short, label: String) { this.x = x; this.label = label; } }
[Shared] struct Echo {
    construct() {}
    same<T>(value: T): T { return value; }
}
main(): int {
    var e = Echo();
    e.same(-5000000000);
    e.same(18446744073709551615 as ulong);
    e.same(1.5 as float);
    e.same((true, Colour.Green));
    e.same(Shape.Box(3));
    e.same([Point(-2, "é\"")]);
    e.same(Optional<String>.Empty);
    e.same(Result<int>.Err(Error("no")));
    return 0;
}`

func start(t *testing.T, program *ir.Program) *vm.World {
	t.Helper()
	if err := ir.Verify(program); err != nil {
		t.Fatal(err)
	}
	compiled, err := vm.Compile(program)
	if err != nil {
		t.Fatal(err)
	}
	w, err := vm.NewWorld(compiled, vm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// feed takes main's Choose steps with these results, and its Print steps.
func feed(t *testing.T, w *vm.World, choices []int32) {
	t.Helper()
	for {
		step := sched.Step{}
		if step.Op, _ = w.Pending(sched.Main); step.Op == sched.Choose && len(choices) > 0 {
			step.Choice, choices = choices[0], choices[1:]
		} else if step.Op != sched.Print {
			return
		}
		if err := w.Step(step); err != nil {
			t.Fatal(err)
		}
	}
}

// Values are shown as they were written, and a driver that is given them logs the same lines.
func TestValuesMakeTheRoundTrip(t *testing.T) {
	program, diagnostics := compiler.CompileSource("echo.pep", echo, compiler.Options{})
	if program == nil {
		t.Fatal(diagnostics)
	}
	if err := Calls(program, &ir.CallLog{Type: "Echo"}); err != nil {
		t.Fatal(err)
	}
	w, driver := start(t, program), start(t, Driver(program))
	feed(t, w, nil)
	var shown []string
	for _, line := range w.Log() {
		request := Words(line.Text)
		if request.Next(); line.Stream == sched.CallStream {
			request.Next()
		}
		if line.Stream != sched.ReturnStream {
			feed(t, driver, request.Choices())
			shown = append(shown, request.Values(program.Log.Entries[request.Next()].Params)...)
		}
	}
	want := []string{"-5000000000", "18446744073709551615", "1.5", "(true, Green)", "Box(3)", `[Point(-2, "é\"")]`, "Empty", `Err("no")`}
	if !slices.Equal(shown, want) {
		t.Errorf("got %q", shown)
	}
	again := slices.DeleteFunc(slices.Clone(driver.Log()), func(line sched.Logged) bool { return line.Text == "" })
	if !slices.Equal(again, w.Log()) {
		t.Errorf("the driver logs %v, want %v", again, w.Log())
	}
}
