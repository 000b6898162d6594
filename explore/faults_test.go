package explore_test

import (
	"testing"

	"pepcheck/explore/gen"
	"pepcheck/explore/plain"
)

// TestGeneratedFaults is TestGenerated for programs with injected faults.
func TestGeneratedFaults(t *testing.T) {
	if skipped := checkGenerated(t, gen.NewFaults, *programs/10, plain.Capped(2**maxStates)); skipped > 3+*programs/25 {
		t.Error("too many programs were skipped")
	}
}

// TestFaultsHideNothing holds that to allow one more fault keeps every bug and every
// outcome. Above all, a fault must not count as a way out of a livelock.
func TestFaultsHideNothing(t *testing.T) {
	grew := 0
	for i := range *programs / 5 {
		p := gen.NewFaults(*firstSeed + i)
		t.Run(p.Name, func(t *testing.T) {
			s := compile(t, p)
			more := s.consult(t, plain.Capped(*maxStates))
			s.config.MaxFaults--
			fewer := s.consult(t, plain.Capped(*maxStates))
			if !fewer.within(more) {
				t.Errorf("%v becomes %v in\n%s", fewer, more, p.Source)
			} else if !more.within(fewer) {
				grew++
			}
		})
	}
	if grew < int(*programs/25) {
		t.Errorf("a fault made a difference to only %d programs", grew)
	}
}

func TestShardsWithFaults(t *testing.T) {
	tally := map[string]int{}
	for i := range *programs / 25 {
		p := gen.NewFaults(*firstSeed + i)
		t.Run(p.Name, func(t *testing.T) {
			s := compile(t, p)
			if s.checkShards(t, s.consult(t, plain.Capped(*maxStates)), 2+int(i%3), tally); t.Failed() {
				t.Logf("the program:\n%s", p.Source)
			}
		})
	}
	t.Log(tally)
}
