package debug_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pepcheck/compiler/native"
	"pepcheck/trace/debug"
	"pepcheck/trace/internal/tracetest"
)

// A long function is built in pieces, and waits in the library. Neither shows in its stack.
func TestAttachedStackHasOnlyTheUsersCalls(t *testing.T) {
	text := "import async;\nmain(args: String[]) { route(args.count); }\nroute(n: int) {\n" +
		strings.Repeat("if (n == 0) { print(n); }\n", 1000) + "print(n); async.Channel<int>(1).receive();\n}"
	binary := tracetest.Compile(t, "long.pep", text).Build(t, native.Release)
	if !strings.Contains(string(binary.Go.Source), "switch func() int {") {
		t.Fatal("the function is too short to be cut")
	}
	pid := start(t, exec.Command(binary.Path))
	awaitSleep(t, pid)
	s, _, err := debug.Attach(pid)
	tracetest.Own(t, s, err)
	var got []string
	for _, frame := range must(s.Threads())(t)[0].Frames {
		got = append(got, fmt.Sprint(frame.Function, ":", frame.Line))
	}
	if want := []string{"route:1004", "main:2"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
