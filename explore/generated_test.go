package explore_test

import (
	"flag"
	"runtime/debug"
	"testing"

	"pepcheck/explore/gen"
)

var (
	programs  = flag.Uint64("programs", 300, "how many generated programs to check")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first generated program")
	maxStates = flag.Int("states", 4000, "skip generated programs with more states than this")
)

// TestGenerated holds each search to the oracle on random programs. A program that
// fails is printed in the form that testdata takes. For a long run:
//
//	go test ./explore -run Generated -programs 10000 -timeout 0
func TestGenerated(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // the live heap is tiny
	var skipped, covered uint64
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		p := gen.New(seed)
		t.Run(p.Name, func(t *testing.T) {
			defer func() {
				if t.Failed() {
					t.Logf("the program:\n%s", p.Source)
				} else if t.Skipped() {
					skipped++
				}
			}()
			s := compile(t, p)
			if s.crossCheck(t, s.enumerate(t, *maxStates)) {
				covered++
			}
		})
	}
	t.Logf("of %d programs, %d had too many states, and DPOR finished %d", *programs, skipped, covered)
	if skipped > 10+*programs/4 {
		t.Error("too many programs were skipped")
	}
}
