package debug_test

import (
	"context"
	"testing"
	"time"

	"pepcheck/sched"
	"pepcheck/trace/debug"
	"pepcheck/trace/internal/tracetest"
)

func TestScheduleWithLongCodeIsFollowedAfterThePrompt(t *testing.T) {
	p := tracetest.Compile(t, "slow.pep", `main() {
		var sum: long = 0;
		for (var i in 0..3000000) { sum += i; }
		print("summed");
		assert(sum == 0, "late");
	}`)
	s, first := p.Debug(t, sched.Run{Kind: sched.Assertion, Steps: []sched.Step{{Op: sched.Print}, {Op: sched.Fail}}})
	if first.Reason != debug.Started || len(s.Steps()) != 0 {
		t.Fatalf("the session starts with %+v, and steps %v", first, s.Steps())
	}
	if stop := must(s.Continue(t.Context()))(t); stop.Reason != debug.Failed || stop.Output != "summed\n" {
		t.Errorf("got %+v", stop)
	}
}

// The first thread's loop is found to be endless, and the second's is not.
func TestEndlessCodeAfterASpin(t *testing.T) {
	s, _ := tracetest.Compile(t, "endless.pep", `import async;
	main() {
		async.Thread.spawn(() => { while (true) {} });
		print("go");
		var n: long = 0;
		while (true) { n++; }
	}`).Debug(t, sched.Run{})
	must(s.Break(s.Files()[0], 5, ""))(t)
	if stop := must(s.Continue(t.Context()))(t); stop.Reason != debug.Hit {
		t.Fatalf("got %+v", stop)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	if stop := must(s.Continue(ctx))(t); stop.Reason != debug.Paused || selectedLine(t, s) != 6 {
		t.Errorf("got %+v", stop)
	}
}
