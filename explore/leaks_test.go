package explore_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"pepcheck/explore/dpor"
	"pepcheck/explore/gen"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
	"pepcheck/sched/vm/machine"
)

// TestLeaks checks that a program gets no proof if a thread races with another that
// it hands an object to, as those in the files named race_* do. Plain enumeration
// cannot see such a race.
func TestLeaks(t *testing.T) {
	forEachProgram(t, "testdata/leaks/*.pep", func(t *testing.T, path, text string) {
		s := compile(t, gen.Program{Name: path, Source: text, Config: sched.Config{
			Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2,
		}})
		races := strings.HasPrefix(filepath.Base(path), "race_")
		for name, run := range map[string]search.Func{"states": states.Search(search.Options{}), "dpor": dpor.Search(search.Options{})} {
			_, err := s.search(run, firstBug)
			if errors.Is(err, dpor.ErrUnsuited) {
				continue
			}
			if refused := errors.Is(err, machine.ErrRace); refused != races || !refused && err != nil {
				t.Errorf("%s: got %v, want a race: %t", name, err, races)
			}
		}
	})
}
